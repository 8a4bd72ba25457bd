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
