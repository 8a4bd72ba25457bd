CREATE VIEW latdb_suite AS
-- Internal. One row: how the times of every run stand against their usual levels.
SELECT suite_levels(
  iif(cache.series_id, cache.p50_us, (SELECT summary_value(summarize(wall_dist, 0.5), 0.5)
                                      FROM latdb_piece WHERE series_id = series.id)),
  iif(cache.series_id, cache.p99_us, (SELECT summary_value(summarize(wall_dist, 0.99), 0.99)
                                      FROM latdb_piece WHERE series_id = series.id)),
  run.id, run.created_at, ifnull(series.seq_len, '') || series.labels || series.name) AS levels
FROM latdb_series AS series NOT INDEXED
CROSS JOIN latdb_run AS run ON run.id = series.run_id
LEFT JOIN latdb_summary AS cache ON cache.series_id = series.id
WHERE NOT EXISTS (SELECT 1 FROM latdb_metric WHERE series_id = series.id AND kind <> 'time');
