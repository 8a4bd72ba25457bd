CREATE TABLE latdb_series (
  -- One thing measured in one run.
  id      INTEGER PRIMARY KEY,
  run_id  INTEGER NOT NULL REFERENCES latdb_run,
  name    TEXT NOT NULL,
  seq_len INTEGER,
  labels  TEXT NOT NULL
);
-- Each usual GROUP BY over `samples`, with or without a filter on the run, walks one of these.
CREATE UNIQUE INDEX latdb_series_by_run ON latdb_series (run_id, name, seq_len, labels);
CREATE INDEX latdb_series_by_run_seq_len ON latdb_series (run_id, seq_len);
CREATE INDEX latdb_series_by_name ON latdb_series (name, seq_len, labels);
CREATE INDEX latdb_series_by_seq_len ON latdb_series (seq_len);

CREATE TABLE latdb_part (
  -- The samples of one series that came from one source.
  id        INTEGER PRIMARY KEY,
  series_id INTEGER NOT NULL REFERENCES latdb_series,
  source_id INTEGER NOT NULL REFERENCES latdb_source,
  jobs      INTEGER,  -- What a column log declared, on the first part of each name.
  UNIQUE (series_id, source_id)
);

CREATE TABLE latdb_segment (
  -- A range of latdb_sample that belongs to one part. Ranges never overlap.
  first_id INTEGER PRIMARY KEY,
  last_id  INTEGER NOT NULL,
  part_id  INTEGER NOT NULL REFERENCES latdb_part
);
CREATE INDEX latdb_segment_by_part ON latdb_segment (part_id, first_id, last_id);

CREATE TABLE latdb_sample (
  -- Within a part, ids rise in the file's order. The columns are those of `samples`.
  -- The usual ones come first, even before the id: SQLite inserts leading columns without a copy.
  wall_us   NUMERIC,
  kernel_us NUMERIC,
  sample_id,
  id        INTEGER PRIMARY KEY,
  ts,
  mem_read,
  mem_write,
  failed    DEFAULT 0,
  extra
);

CREATE TABLE latdb_distribution (
  -- A cache. A part's rows here cover all its samples, in order, or it has none.
  id            INTEGER PRIMARY KEY,
  part_id       INTEGER NOT NULL REFERENCES latdb_part,
  n_samples     INTEGER NOT NULL,  -- With or without a time.
  n             INTEGER NOT NULL,  -- With a time.
  n_failed      INTEGER NOT NULL,
  mem_read_sum  REAL,
  mem_write_sum REAL,
  wall_order    BLOB,              -- sample_order(wall_us).
  wall_dist     BLOB               -- distribution(wall_us). Last, so the others are cheap to reach.
);
CREATE INDEX latdb_distribution_by_part ON latdb_distribution (part_id);
