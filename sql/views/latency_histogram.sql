CREATE VIEW latency_histogram (
  -- One row per run, series and occupied bucket. A power of ten has 40 buckets, each about 6% wide,
  -- with the same round bounds in every series. Zero counts in a bucket that ends at 1 picosecond.
  run,             -- The run's name.
  name,            -- What was measured.
  seq_len,         -- The size of the input, or NULL.
  labels,          -- The series' other dimensions.
  lower_us,        -- The bucket holds times from this one,
  upper_us,        -- up to but not including this one.
  n,               -- Samples in the bucket.
  cumulative_pct,  -- The share of the series' times below upper_us, in percent.
  bucket           -- The bucket's index. Neighbours differ by one.
) AS
SELECT run, name, seq_len, labels, decade_bound(bucket), decade_bound(bucket + 1), n,
  100.0 * sum(n) OVER (series ORDER BY bucket) / sum(n) OVER series, bucket
FROM (
  SELECT run.name AS run, series.name, series.seq_len, series.labels,
    CAST(counts.key AS INTEGER) AS bucket, counts.value AS n
  FROM latdb_run AS run
  JOIN latdb_series AS series ON series.run_id = run.id
  CROSS JOIN json_each(
    (SELECT decade_counts(wall_dist) FROM latdb_piece WHERE series_id = series.id)) AS counts
)
WINDOW series AS (PARTITION BY run, name, seq_len, labels);
