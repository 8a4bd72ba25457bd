CREATE VIEW latdb_gate_pair AS
-- Internal. For every two runs, the confidence at which all their comparisons together have a 5%
-- chance of an error.
SELECT base.name AS base, head.name AS head,
  (SELECT group_concat(stat) FROM latdb_gate_stat) AS stats,
  (SELECT 1 - 0.05 / max(count(*), 1)
   FROM latdb_gate_stat AS gated
   CROSS JOIN latdb_series AS series INDEXED BY latdb_series_by_run ON series.run_id = base.id
   CROSS JOIN latdb_series AS other INDEXED BY latdb_series_by_run
     ON other.run_id = head.id AND other.name = series.name
     AND other.seq_len IS series.seq_len AND other.labels = series.labels
   WHERE coalesce(forced_budget, default_budget) IS NOT NULL OR EXISTS (
     SELECT 1 FROM latdb_budget WHERE stat = gated.stat AND series.name GLOB as_glob)) AS confidence
FROM latdb_run AS base JOIN latdb_run AS head
-- Groups of one row, so that the series are counted once for the pair.
GROUP BY base.name, head.name;
