CREATE VIEW latdb_gate_rule AS
-- Internal. The stored budgets for wall_us, without those for rates.
-- A command with budgets or metrics of its own puts a table in its place, and in that of
-- latdb_gate_stat. Of two rules, the higher rank wins. An empty budget asks for the figures alone.
SELECT id, 'wall_us' AS metric, figure AS stat, budget, pattern, as_glob, metric NOT NULL AS rank
FROM latdb_budget
WHERE ifnull(metric, 'wall_us') = 'wall_us' AND budget GLOB '*[%s]'
  AND stat <> 'met' AND stat NOT GLOB '*per_s';
