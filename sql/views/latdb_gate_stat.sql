CREATE VIEW latdb_gate_stat (metric, stat, default_budget, is_central, noise_pct) AS
-- Internal. The statistics that latency_gate judges. One of each metric is central: it stands for
-- them all where an execution has one sample. Only a command states the noise.
VALUES ('wall_us', 'p50', '5%', 1, NULL), ('wall_us', 'p99', '10%', 0, NULL),
  ('wall_us', 'slow', '10%', 0, NULL)
UNION ALL
SELECT DISTINCT metric, stat, NULL, 0, NULL FROM latdb_gate_rule
WHERE stat NOT IN ('p50', 'p99', 'slow');
