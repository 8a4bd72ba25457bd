CREATE VIEW job_report (
  -- One row per run and name: the summary of a column log. It works on other data too.
  run,                -- The run's name.
  name,               -- The benchmark.
  n,                  -- Samples with a time.
  jobs,               -- The jobs that each source declared on the name's first line, added up.
  mean_us,            -- The arithmetic mean.
  max_us,             -- The longest time.
  p99_us,             -- The 99th percentile, interpolated.
  mem_read_per_job,   -- Memory read, divided by jobs. A true mean only where n equals jobs.
  mem_write_per_job,  -- Memory written, likewise.
  mem_read_mean,      -- Memory read, divided by n.
  mem_write_mean,     -- Memory written, likewise.
  mean_ns,            -- The three times again, computed in nanoseconds, so that they round
  max_ns,             -- to whole ones exactly as the log's own
  p99_ns,             -- summary script does.
  first_seen          -- Orders the names as they first appeared.
) AS
SELECT run, name, n, jobs, summary_value(us, 'mean'), summary_value(us, 'max'), p99_us,
  mem_read / jobs, mem_write / jobs, mem_read / n, mem_write / n,
  summary_value(ns, 'mean'), summary_value(ns, 'max'), p99_ns, first_seen
FROM (
  SELECT run.name AS run, series.name, sum(piece.n) AS n, min(series.id) AS first_seen,
    (SELECT sum(part.jobs) FROM latdb_series AS named
     CROSS JOIN latdb_part AS part ON part.series_id = named.id
     WHERE named.run_id = run.id AND named.name = series.name) AS jobs,
    sum(piece.mem_read_sum) AS mem_read, sum(piece.mem_write_sum) AS mem_write,
    summarize(piece.wall_dist) AS us, quantile(piece.wall_dist, 0.99, 'linear') AS p99_us,
    summarize(dist_scale(piece.wall_dist, 3)) AS ns,
    quantile(dist_scale(piece.wall_dist, 3), 0.99, 'linear') AS p99_ns
  FROM latdb_run AS run
  JOIN latdb_series AS series ON series.run_id = run.id
  JOIN latdb_piece AS piece ON piece.series_id = series.id
  GROUP BY run.name, series.name
);
