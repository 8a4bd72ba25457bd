CREATE VIEW latdb_suite AS
-- Internal. For each run, how its series stand against their usual levels: see suite_level().
SELECT run_id, suite_middle(p50_us / usual_p50) AS p50_middle,
  suite_middle(p99_us / usual_p99) AS p99_middle
FROM (
  SELECT run_id, p50_us, p99_us, usual_level(p50_us) OVER history AS usual_p50,
    usual_level(p99_us) OVER history AS usual_p99
  FROM (
    SELECT series.run_id, run.created_at, series.name, series.seq_len, series.labels,
      iif(cache.series_id, cache.p50_us, (SELECT summary_value(summarize(wall_dist, 0.5), 0.5)
        FROM latdb_piece WHERE series_id = series.id)) AS p50_us,
      iif(cache.series_id, cache.p99_us, (SELECT summary_value(summarize(wall_dist, 0.99), 0.99)
        FROM latdb_piece WHERE series_id = series.id)) AS p99_us
    FROM latdb_run AS run JOIN latdb_series AS series ON series.run_id = run.id
    LEFT JOIN latdb_summary AS cache ON cache.series_id = series.id
  )
  WINDOW history AS (PARTITION BY name, seq_len, labels ORDER BY created_at, run_id
                     ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
GROUP BY run_id;
