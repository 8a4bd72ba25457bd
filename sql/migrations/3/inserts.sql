CREATE TABLE latdb_new_sample (
  -- Always empty. What is inserted into `samples` passes through it, so that the columns' types
  -- turn '128' and 128.0 into 128, and a run called 42 into '42'.
  run       TEXT,
  source    TEXT,
  name      TEXT,
  seq_len   NUMERIC,
  labels    TEXT,
  sample_id NUMERIC,
  ts        NUMERIC,
  wall_us   NUMERIC,
  kernel_us NUMERIC,
  mem_read  NUMERIC,
  mem_write NUMERIC,
  failed    NUMERIC,
  extra
);

-- For a source that INSERT INTO samples made in this database, the name by which inserts find it.
-- A copy has NULL, so that two databases never add to one source.
ALTER TABLE latdb_source ADD COLUMN inserted_as TEXT;
CREATE INDEX latdb_source_by_insert ON latdb_source (run_id, inserted_as) WHERE inserted_as NOT NULL;
