CREATE VIEW profile_report (
  -- One row per run and method in which some stack ends. Needs no extension.
  -- The top N are the rows with rank <= N, and their "(other)" is the rest_* of rank N + 1.
  run,          -- The run's name.
  method,       -- The function's name.
  self_pct,     -- The share of the stacks that end in it, to 2 decimals.
  total_pct,    -- The share of the stacks that hold it; recursion counts once.
  self_ms,      -- self_weight to 1 decimal; NULL if the weights are not time.
  self_weight,  -- The weight of the stacks that end in it.
  unit,         -- Of the weights: 'ns' for time, else 'samples', 'bytes' and so on.
  rank,         -- From 1: by self_weight, descending, then by name.
  rest_pct,     -- self_pct of this row and all after it together, from their raw weights.
  rest_ms,      -- self_ms likewise.
  rest_weight   -- self_weight likewise.
) AS
-- Rounded as in profile_methods.
SELECT run, method, self_pct, total_pct, self_ms, self_weight, unit, rank,
  (round(rest * 100) + ((round(rest * 100) + 0.5) / 100 <= rest)) / 100,
  CASE unit WHEN 'ns' THEN (rest_weight + 50000) / 100000 / 10.0 END,
  rest_weight
FROM (
  SELECT *, rest_weight * 100.0 / max(run_weight, 1) AS rest
  FROM (
    SELECT *, row_number() OVER onwards AS rank,
      sum(self_weight) OVER onwards AS rest_weight
    FROM profile_methods WHERE is_leaf
    WINDOW onwards AS (PARTITION BY run ORDER BY self_weight DESC, method
                       ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)));
