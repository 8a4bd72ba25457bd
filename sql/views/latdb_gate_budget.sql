CREATE VIEW latdb_gate_budget AS
-- Internal. The statistics that each series is judged on, with their budgets. Those that need a tail
-- would only repeat the central one where an execution has one sample.
SELECT *, NOT is_central AND stat <> 'failed' AND (budget GLOB '*%' OR budget GLOB '[+-]*') AS needs_tail
FROM (
  SELECT series.id AS series_id, gated.stat, is_central, noise_pct, ifnull(kind, 'time') AS kind,
    coalesce(
      -- The first test is made once, and saves setting up a sort for each row.
      CASE WHEN EXISTS (SELECT 1 FROM latdb_gate_rule) THEN
        -- Without one of its own, `slow` has that of p99. The pattern with the most plain characters
        -- wins, then the fewest stars, then the latest.
        (SELECT budget FROM latdb_gate_rule AS rule
         WHERE rule.metric = gated.metric AND series.name GLOB as_glob
           AND stat IN (gated.stat, replace(gated.stat, 'slow', 'p99'))
         ORDER BY rank / 2 DESC, stat = 'slow' DESC, rank DESC, length(replace(pattern, '*', '')) DESC,
           length(pattern), rule.id DESC) END,
      default_budget) AS budget
  FROM latdb_series AS series
  LEFT JOIN latdb_metric AS measured ON measured.series_id = series.id
  CROSS JOIN latdb_gate_stat AS gated
  WHERE gated.metric = ifnull(measured.metric, 'wall_us') AND series.name <> '(not found)'
)
WHERE iif(stat = 'slow', budget GLOB '*%', budget <> '' OR is_central AND budget = '');
