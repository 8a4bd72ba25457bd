CREATE TABLE latdb_block (
  -- All the samples of a part whose ids lie in a range, as columns. A part's ranges never overlap.
  id        INTEGER PRIMARY KEY,
  part_id   INTEGER NOT NULL REFERENCES latdb_part,
  first_id  INTEGER NOT NULL,
  last_id   INTEGER NOT NULL,
  n_samples INTEGER NOT NULL,
  packed    INTEGER NOT NULL,  -- 1 if it is all that holds them; 0 if it is a cache of their rows.
  n_dated   INTEGER NOT NULL,  -- Samples with a ts,
  min_ts    REAL,              -- and the earliest
  max_ts    REAL,              -- and latest of those.
  ids       BLOB,              -- NULL if they are consecutive.
  data      BLOB NOT NULL
);
-- With all that a selection needs to pass over a block, since each row fills a page.
CREATE INDEX latdb_block_by_part
ON latdb_block (part_id, first_id, last_id, n_samples, packed, n_dated, min_ts, max_ts);
CREATE INDEX latdb_block_packed ON latdb_block (last_id) WHERE packed;

CREATE TABLE latdb_summary (
  -- A cache of latency_report. A series has a row only while all its parts have distributions.
  series_id INTEGER PRIMARY KEY REFERENCES latdb_series,
  n         INTEGER NOT NULL,
  n_failed  INTEGER NOT NULL,
  -- Untyped, so that integers and reals stay as latency_report gives them.
  min_us,
  p50_us,
  p95_us,
  p99_us,
  max_us,
  mean_us,
  std_us
);

-- Of the views and triggers, which can change without a new format.
ALTER TABLE latdb_format ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
