CREATE VIEW latency_trend (
  -- One row per series and run that has it, in time order; filter on name.
  run,            -- The run's name.
  created_at,     -- The run's time. UTC.
  name,           -- What was measured.
  seq_len,        -- The size of the input, or NULL.
  labels,         -- The series' other dimensions.
  position,       -- The run's place in the series' history, from 1.
  n,              -- Samples with a time. If 0, the statistics are NULL.
  n_failed,       -- Failed samples.
  min_us,         -- The shortest time.
  p50_us,         -- The median.
  p95_us,         -- The 95th percentile.
  p99_us,         -- The 99th percentile.
  max_us,         -- The longest time.
  mean_us,        -- The arithmetic mean.
  std_us,         -- The population standard deviation.
  p50_delta_pct,  -- The median's change since the run before, in percent.
  p95_delta_pct,  -- The same for the 95th percentile.
  p99_delta_pct,  -- For the 99th.
  mean_delta_pct, -- For the mean.
  p50_step_pct,   -- Where the median begins a lasting new level, the change of level; else NULL.
  p99_step_pct    -- The same for the 99th percentile.
) AS
SELECT run, created_at, name, seq_len, labels, row_number() OVER history, n, n_failed,
  min_us, p50_us, p95_us, p99_us, max_us, mean_us, std_us,
  change_pct(lag(p50_us) OVER history, p50_us), change_pct(lag(p95_us) OVER history, p95_us),
  change_pct(lag(p99_us) OVER history, p99_us), change_pct(lag(mean_us) OVER history, mean_us),
  step_pct(lasting_steps(p50_us, 5) OVER history, row_number() OVER history),
  step_pct(lasting_steps(p99_us, 10) OVER history, row_number() OVER history)
FROM (
  SELECT report.*, stored.created_at, stored.id AS run_id
  FROM latency_report AS report CROSS JOIN latdb_run AS stored ON stored.name = report.run
)
WINDOW history AS (PARTITION BY name, seq_len, labels ORDER BY created_at, run_id
                   ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING);
