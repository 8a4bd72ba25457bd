-- Makes selections quick and samples small, in tables of any format version. All works without it.

ALTER TABLE {database}.latdb_sample{all}
  -- For a field with few values, its place in a list that the source's piece of fields has.
  ADD COLUMN IF NOT EXISTS code_1 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_2 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_3 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_4 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_5 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_6 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_7 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_8 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_9 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_10 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_11 UInt16 CODEC(T64, LZ4),
  ADD COLUMN IF NOT EXISTS code_12 UInt16 CODEC(T64, LZ4),
  MODIFY COLUMN position CODEC(Delta, LZ4),
  MODIFY COLUMN untimed CODEC(Delta, LZ4),
  MODIFY COLUMN wall_us CODEC(ZSTD),
  MODIFY COLUMN kernel_us CODEC(ZSTD),
  MODIFY COLUMN sample_id CODEC(Delta, ZSTD),
  MODIFY COLUMN ts CODEC(Delta, ZSTD),
  MODIFY COLUMN extra CODEC(ZSTD),
  MODIFY COLUMN flat CODEC(ZSTD);

-- Each merge compresses its rows again, so fewer and wider ones save a fifth of a push's work.
ALTER TABLE {database}.latdb_sample MODIFY SETTING min_parts_to_merge_at_once = 12;
