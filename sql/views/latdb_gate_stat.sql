CREATE VIEW latdb_gate_stat (stat, forced_budget, default_budget) AS
-- Internal. The statistics that latency_gate judges. latdb_gate_budget says how the budgets rank.
VALUES ('p50', NULL, '5%'), ('p99', NULL, '10%'), ('slow', NULL, '10%')
UNION ALL
SELECT DISTINCT stat, NULL, NULL FROM latdb_budget WHERE stat NOT IN ('p50', 'p99', 'slow');
