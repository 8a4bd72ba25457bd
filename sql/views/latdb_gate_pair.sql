CREATE VIEW latdb_gate_pair AS
-- Internal. For every two runs, whether they share a race, and the confidence at which all their
-- comparisons together have a 5% chance of an error.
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
FROM (
  SELECT base.name AS base, head.name AS head, base.id AS base_id, head.id AS head_id,
    EXISTS (SELECT race FROM latdb_round WHERE run_id = base.id
            INTERSECT SELECT race FROM latdb_round WHERE run_id = head.id) AS is_raced
  FROM latdb_run AS base JOIN latdb_run AS head
)
-- Groups of one row, so that the series are counted once for the pair.
GROUP BY base, head;
