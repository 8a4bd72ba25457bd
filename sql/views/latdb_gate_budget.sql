CREATE VIEW latdb_gate_budget AS
-- Internal. The budget of each series for each statistic, or NULL if it is not judged on that one.
-- A forced budget beats the stored ones, which beat the default.
SELECT series.id AS series_id, gated.stat, coalesce(forced_budget,
    -- The first test is made once, and saves setting up a sort for each row.
    CASE WHEN EXISTS (SELECT 1 FROM latdb_budget) THEN
      -- Without one of its own, `slow` has that of p99. The pattern with the most plain characters
      -- wins, then the fewest stars, then the latest.
      (SELECT budget FROM latdb_budget AS stored
       WHERE stat IN (gated.stat, replace(gated.stat, 'slow', 'p99')) AND series.name GLOB as_glob
       ORDER BY stat = 'slow' DESC, length(replace(pattern, '*', '')) DESC, length(pattern),
         stored.id DESC) END,
    default_budget) AS budget
FROM latdb_series AS series CROSS JOIN latdb_gate_stat AS gated;
