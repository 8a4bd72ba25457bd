CREATE VIEW latdb_stored_report AS
-- Internal. latency_report from stored numbers alone, which is quick to prepare. All the figures of
-- a series without a summary are NULL.
SELECT run.name AS run, series.name, series.seq_len, series.labels, n, n_failed, min_us, p50_us, p95_us,
  p99_us, max_us, mean_us, std_us, total_us,
  n_samples / (SELECT seconds FROM latdb_cover WHERE run_id = run.id AND series_id <= series.id
               ORDER BY series_id DESC) AS per_s,
  100.0 * n_failed / n_samples AS failed_pct, series.id
FROM latdb_run AS run
JOIN latdb_series AS series ON series.run_id = run.id
LEFT JOIN latdb_summary ON series_id = series.id;
