CREATE VIEW latency_report (
  -- One row per run and series. Percentiles are nearest-rank: always one of the samples.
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
SELECT run, name, seq_len, labels, summary_value(wall, 'n'), n_failed, summary_value(wall, 'min'),
  summary_value(wall, 0.5), summary_value(wall, 0.95), summary_value(wall, 0.99),
  summary_value(wall, 'max'), summary_value(wall, 'mean'), summary_value(wall, 'std')
FROM (
  SELECT run.name AS run, series.name, series.seq_len, series.labels,
    (SELECT sum(n_failed) FROM latdb_piece WHERE series_id = series.id) AS n_failed,
    (SELECT summarize(wall_dist, 0.5, 0.95, 0.99) FROM latdb_piece
     WHERE series_id = series.id) AS wall
  FROM latdb_run AS run JOIN latdb_series AS series ON series.run_id = run.id
  -- Every group is one row. Grouping stops SQLite from computing `wall` again for each use, and
  -- still lets a filter reach the indexes.
  GROUP BY run.name, series.name, series.seq_len, series.labels
);
