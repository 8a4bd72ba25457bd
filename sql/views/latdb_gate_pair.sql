CREATE VIEW latdb_gate_pair AS
-- Internal. For every two runs, the confidence at which all their comparisons together have a 5%
-- chance of an error.
SELECT base, head, is_raced,
  (SELECT group_concat(stat) FROM latdb_gate_stat WHERE stat <> 'slow') AS stats,
  (SELECT 1 - 0.05 / max(1, count(*) FILTER (WHERE stat <> 'slow' AND budget IS NOT NULL)
     + is_raced * count(*) FILTER (WHERE stat = 'slow' AND budget GLOB '*%'))
   FROM latdb_series AS series INDEXED BY latdb_series_by_run
   CROSS JOIN latdb_series AS other INDEXED BY latdb_series_by_run
     ON other.run_id = head_id AND other.name = series.name
     AND other.seq_len IS series.seq_len AND other.labels = series.labels
   CROSS JOIN latdb_gate_budget AS gated ON gated.series_id = series.id
   WHERE series.run_id = base_id) AS confidence
FROM latdb_run_pair
-- Groups of one row, so that the series are counted once for the pair.
GROUP BY base, head;
