-- On every node. docs/format.md says how they work together.

CREATE DATABASE IF NOT EXISTS {database};

CREATE TABLE IF NOT EXISTS {database}.latdb_sample (
  -- A row counts only while a live commit lists its push.
  run       String,
  source    UInt64,   -- The first push of the source.
  push      UInt64,
  part      UInt32,   -- Its place in the source's manifest.
  name      String,
  seq_len   Nullable(Int64),
  labels    String,
  position  UInt64,   -- How many samples of the part come before it,
  untimed   UInt64,   -- and how many of those have no wall_us.
  copies    UInt64,   -- The samples that it stands for: more than 1 only for a histogram's bucket.
  wall_us   Float64,  -- In these six, NaN stands for NULL.
  kernel_us Float64,
  sample_id Float64,
  ts        Float64,
  mem_read  Float64,
  mem_write Float64,
  failed    UInt8,
  exact     String,   -- What those six lose of integers from 2^53, and of whole reals. Mostly empty.
  extra     String,
  flat      String    -- `extra` as one level, where visitParamExtractRaw could not read it as it is.
) ENGINE = MergeTree() ORDER BY (run, source, part, position);

CREATE TABLE IF NOT EXISTS {database}.latdb_piece (
  run    String,
  kind   UInt8,  -- 0 marks that a push began. Then manifest, distribution, fields and profile.
  id     UInt64,
  push   UInt64,
  bytes  String,
  pushed DateTime DEFAULT now()
) ENGINE = MergeTree() ORDER BY (run, kind, id) SETTINGS index_granularity = 32;

CREATE TABLE IF NOT EXISTS {database}.latdb_commit (
  -- Of those with one kind, run and key, the highest (epoch, progress, version, id) counts.
  kind     UInt8,          -- 0 a run's removal, 1 its time, 2 a tag, 3 a source, 4 a budget, 5 an acceptance.
  run      String,
  key      String,
  epoch    UInt64,         -- Void if that of the run's removal is higher.
  progress UInt64,         -- The bytes of a log that have been read.
  version  UInt64,
  id       UInt64,         -- Of a source: its latest push, and its manifest.
  place    UInt64,         -- Puts runs and sources in order.
  value    String,         -- The time, the tag's value, the source's name, the budget, or when and why it was accepted.
  pushes   Array(UInt64),  -- Those whose samples the source holds. Of a removal, hashes of its sources.
  slot     UInt32,         -- A row for each slot reaches every shard.
  pushed   DateTime DEFAULT now()
) ENGINE = MergeTree() ORDER BY (kind, run, key);

CREATE TABLE IF NOT EXISTS {database}.latdb_format (
  -- The latest setup counts. A shard without its rows has lost its data.
  version UInt32,
  setup   UInt64,
  cluster String,         -- Empty for a single server.
  nodes   Array(String),
  slots   UInt32,         -- The sum of the shards' weights.
  slot    UInt32
) ENGINE = MergeTree() ORDER BY slot;
