CREATE VIEW latency_summary (
  -- latency_report from stored numbers. Needs no extension. After a change to a series' samples by
  -- SQL, all its figures are NULL until `latdb check --repair`.
  run,       -- The run's name.
  name,      -- What was measured.
  seq_len,   -- The size of the input, or NULL.
  labels,    -- The series' other dimensions.
  n,         -- Samples with a time. If 0, the statistics are NULL.
  n_failed,  -- Failed samples. Those with a time count in n and in the statistics.
  min_us,    -- The shortest time.
  p50_us,    -- The median.
  p95_us,    -- The 95th percentile.
  p99_us,    -- The 99th percentile.
  max_us,    -- The longest time.
  mean_us,   -- The arithmetic mean.
  std_us     -- The population standard deviation.
) AS
SELECT run.name, series.name, series.seq_len, series.labels, n, n_failed, min_us, p50_us, p95_us,
  p99_us, max_us, mean_us, std_us
FROM latdb_run AS run
JOIN latdb_series AS series ON series.run_id = run.id
LEFT JOIN latdb_summary ON series_id = series.id;
