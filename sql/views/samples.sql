CREATE VIEW samples (
  -- One row per measurement. Needs the extension only while some run is packed.
  run,        -- The run's name.
  source,     -- The file that it came from.
  name,       -- What was measured.
  seq_len,    -- The size of the input, or NULL.
  labels,     -- The series' other dimensions: a JSON object with sorted keys.
  sample_id,  -- The file's own number for the sample, or NULL.
  ts,         -- When, in seconds since 1970, or since the tool's start if it records only that.
  wall_us,    -- The time taken: an integer when whole. NULL if none was recorded.
  kernel_us,  -- The part of it spent in the kernel, or NULL.
  mem_read,   -- Memory read, in the file's own unit, or NULL.
  mem_write,  -- Memory written, likewise.
  failed,     -- 1 if the operation failed, else 0.
  extra,      -- The record's other fields as a JSON object, or NULL.
  id          -- Unique. Rises in the file's order within one series and source.
) AS
SELECT run.name, source.name, series.name, series.seq_len, series.labels, sample.sample_id,
  sample.ts, sample.wall_us, sample.kernel_us, sample.mem_read, sample.mem_write, sample.failed,
  sample.extra, sample.id
-- CROSS JOIN fixes the order: the small tables first, then the rows by ranges of ids.
FROM latdb_series AS series
JOIN latdb_run AS run ON run.id = series.run_id
CROSS JOIN latdb_part AS part ON part.series_id = series.id
CROSS JOIN latdb_source AS source ON source.id = part.source_id
CROSS JOIN latdb_segment AS segment ON segment.part_id = part.id
CROSS JOIN latdb_sample AS sample ON sample.id BETWEEN segment.first_id AND segment.last_id;
