CREATE VIEW latdb_gate_pair AS
-- Internal. For every two runs, the confidence at which all their comparisons together have a 5%
-- chance of an error. With duets it is 1%, since their budgets are too small to keep out noise.
SELECT base, head, is_raced,
  (SELECT ifnull(group_concat(DISTINCT stat), 'p50') FROM latdb_gate_stat WHERE stat GLOB 'p*') AS stats,
  (SELECT 1 - iif(is_raced AND EXISTS (SELECT 1 FROM latdb_round WHERE run_id = head_id AND duet), 0.01, 0.05)
     / max(1, count(*) FILTER (WHERE stat <> 'slow')
     + is_raced * count(*) FILTER (WHERE stat = 'slow'))
   FROM latdb_series AS series INDEXED BY latdb_series_by_run
   CROSS JOIN latdb_series AS other INDEXED BY latdb_series_by_run
     ON other.run_id = head_id AND other.name = series.name
     AND other.seq_len IS series.seq_len AND other.labels = series.labels
   CROSS JOIN latdb_gate_budget AS gated ON gated.series_id = series.id
   WHERE series.run_id = base_id AND stat <> 'failed'
     AND (NOT needs_tail OR (SELECT length FROM latdb_series_length WHERE series_id = series.id) > 1
       OR (SELECT length FROM latdb_series_length WHERE series_id = other.id) > 1)) AS confidence,
  CASE WHEN EXISTS (SELECT 1 FROM latdb_gate_stat WHERE noise_pct NOT NULL) THEN
    (SELECT max(length) FROM latdb_series CROSS JOIN latdb_series_length ON series_id = id
     WHERE run_id IN (base_id, head_id)) END AS greatest_length,
  -- How far base's times usually scatter, which a series with few cannot tell of itself.
  CASE WHEN EXISTS (SELECT 1 FROM latdb_series CROSS JOIN latdb_series_length ON series_id = id
                    WHERE run_id IN (base_id, head_id) AND length < 20) THEN
    (SELECT quantile((SELECT 1.0 * quantile(wall_dist, 0.95) / quantile(wall_dist, 0.5)
                      FROM latdb_piece WHERE series_id = series.id), 0.5)
     FROM latdb_series AS series CROSS JOIN latdb_series_length ON series_id = id
     WHERE run_id = base_id AND length >= 20
       AND NOT EXISTS (SELECT 1 FROM latdb_metric WHERE series_id = series.id AND kind <> 'time'))
  END AS scatter
FROM latdb_run_pair
-- Groups of one row, so that the series are counted once for the pair.
GROUP BY base, head;
