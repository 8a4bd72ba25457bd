CREATE VIEW latency_summary (
  -- latency_report from stored numbers. Needs no extension. A series that SQL has changed is worked
  -- out from its rows, or is NULL if some are packed, until `latdb check --repair`. Its sums may then
  -- differ in their last digits, and its run's rates are NULL.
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
  std_us,    -- The population standard deviation.
  total_us,  -- The sum of the times.
  per_s,     -- Samples a second, failed ones too. NULL without dates or a duration from the tool.
  failed_pct -- The share of all samples that failed.
) AS
SELECT run, series.name, series.seq_len, series.labels,
  iif(changed.id, (SELECT count(wall_us) FROM latdb_series_row WHERE series_id = series.id), n),
  iif(changed.id, (SELECT sum(failed) FROM latdb_series_row WHERE series_id = series.id), n_failed),
  iif(changed.id, (SELECT min(wall_us) FROM latdb_series_row WHERE series_id = series.id), min_us),
  iif(changed.id, (SELECT max(wall_us) FROM (
    SELECT wall_us, row_number() OVER (ORDER BY wall_us) AS rank, count(*) OVER () AS n
    FROM latdb_series_row WHERE series_id = series.id AND wall_us NOT NULL)
    WHERE 100 * (rank - 1) < 50 * n), p50_us),
  iif(changed.id, (SELECT max(wall_us) FROM (
    SELECT wall_us, row_number() OVER (ORDER BY wall_us) AS rank, count(*) OVER () AS n
    FROM latdb_series_row WHERE series_id = series.id AND wall_us NOT NULL)
    WHERE 100 * (rank - 1) < 95 * n), p95_us),
  iif(changed.id, (SELECT max(wall_us) FROM (
    SELECT wall_us, row_number() OVER (ORDER BY wall_us) AS rank, count(*) OVER () AS n
    FROM latdb_series_row WHERE series_id = series.id AND wall_us NOT NULL)
    WHERE 100 * (rank - 1) < 99 * n), p99_us),
  iif(changed.id, (SELECT max(wall_us) FROM latdb_series_row WHERE series_id = series.id), max_us),
  iif(changed.id, (SELECT avg(wall_us) FROM latdb_series_row WHERE series_id = series.id), mean_us),
  -- Newton's method, since some builds of SQLite have no sqrt().
  iif(changed.id, (
    WITH RECURSIVE step (root, square) AS (
      SELECT iif(square > 0, max(square, 1.0), square), square FROM (
        SELECT avg((wall_us - mean) * (wall_us - mean)) AS square FROM (
          SELECT wall_us, avg(wall_us) OVER () AS mean FROM latdb_series_row WHERE series_id = series.id))
      UNION ALL SELECT (root + square / root) / 2, square FROM step WHERE (root + square / root) / 2 < root)
    SELECT min(root) FROM step), std_us),
  iif(changed.id, (SELECT sum(wall_us) FROM latdb_series_row WHERE series_id = series.id), total_us),
  per_s,
  iif(changed.id, (SELECT 100.0 * sum(failed) / count(*) FROM latdb_series_row WHERE series_id = series.id),
      failed_pct)
FROM latdb_stored_report AS series
LEFT JOIN latdb_series AS changed ON changed.id = iif(n IS NULL, series.id, NULL)
  AND NOT EXISTS (SELECT 1 FROM latdb_part AS part CROSS JOIN latdb_block ON part_id = part.id
                  WHERE part.series_id = series.id AND packed);
