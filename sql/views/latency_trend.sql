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
  p99_step_pct,   -- The same for the 99th percentile.
  p50_level_us,   -- The accepted level of the median. NULL before the twentieth run.
  p50_limit_us,   -- What two runs must pass to raise an alert; during one, what a run must be within.
  p50_alert,      -- 1 from when the median has left its level until it is back, or is accepted.
  alert_since,    -- For an alert, the position of the first run at the new level.
  suite_alert,    -- 1 if the series of an alert slowed together with its whole suite.
  p50_relative_step_pct, -- As p50_step_pct, of the median divided by the other series' level.
  p99_relative_step_pct, -- The same for the 99th percentile.
  accepted        -- 1 if the level of this run has been accepted.
) AS
SELECT run, created_at, name, seq_len, labels, position, n, n_failed,
  min_us, p50_us, p95_us, p99_us, max_us, mean_us, std_us,
  p50_delta_pct, p95_delta_pct, p99_delta_pct, mean_delta_pct, p50_step_pct, p99_step_pct,
  history_value(h, 'level'), history_value(h, 'limit'), history_value(h, 'alert'),
  history_value(h, 'since'), history_value(h, 'by_suite'),
  history_value(h, 'p50_step_pct'), history_value(h, 'p99_step_pct'), accepted
FROM (
  -- Only the first row's budget, suites and kind are read, and the suites are too large to give to
  -- each. A median of mostly failures is no level, so any budget will do for (not found).
  SELECT *, history_row(iif(n_failed * 2 > n, NULL, p50_us), p99_us, run_id,
      iif(position = 1, ifnull((SELECT budget FROM latdb_gate_budget
                                WHERE stat = 'p50' AND series_id = own.series_id), '5%'), NULL),
      iif(position = 1, (SELECT levels FROM latdb_suite), NULL),
      iif(position = 1, (SELECT kind FROM latdb_metric WHERE series_id = own.series_id), NULL),
      accepted)
    OVER (PARTITION BY name, seq_len, labels ORDER BY position
          ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS h
  FROM (
    SELECT *, row_number() OVER history AS position,
      change_pct(lag(p50_us) OVER history, p50_us) AS p50_delta_pct,
      change_pct(lag(p95_us) OVER history, p95_us) AS p95_delta_pct,
      change_pct(lag(p99_us) OVER history, p99_us) AS p99_delta_pct,
      change_pct(lag(mean_us) OVER history, mean_us) AS mean_delta_pct,
      step_pct(lasting_steps(p50_us, 5) OVER history, row_number() OVER history) AS p50_step_pct,
      step_pct(lasting_steps(p99_us, 10) OVER history, row_number() OVER history) AS p99_step_pct
    FROM (
      SELECT report.*, stored.created_at, stored.id AS run_id,
        (SELECT id FROM latdb_series INDEXED BY latdb_series_by_run WHERE run_id = stored.id
         AND name = report.name AND seq_len IS report.seq_len AND labels = report.labels) AS series_id,
        EXISTS (SELECT 1 FROM latdb_acceptance
                WHERE run_id = stored.id AND report.name GLOB as_glob) AS accepted
      FROM latency_report AS report CROSS JOIN latdb_run AS stored ON stored.name = report.run
    )
    WINDOW history AS (PARTITION BY name, seq_len, labels ORDER BY created_at, run_id
                       ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
  ) AS own
);
