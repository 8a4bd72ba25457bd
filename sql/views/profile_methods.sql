CREATE VIEW profile_methods (
  -- One row per run and method, those that only call others included. Needs no extension.
  run,           -- The run's name.
  method,        -- The function's name. The same name in two files is one method.
  self_pct,      -- The share of the stacks that end in it, to 2 decimals.
  total_pct,     -- The share of the stacks that hold it; recursion counts once.
  self_ms,       -- self_weight to 1 decimal; NULL if the weights are not time.
  total_ms,      -- total_weight likewise.
  self_weight,   -- The weight of the stacks that end in it.
  total_weight,  -- The weight of the stacks that hold it.
  run_weight,    -- The weight of all stacks.
  event,         -- What was sampled: cpu, wall, cycles, alloc_space.
  unit,          -- Of the weights: 'ns' for time, else 'samples', 'bytes' and so on.
  is_leaf        -- 1 if some stack ends in it, even one of weight 0.
) AS
-- round(x, 2) differs between SQLite versions. This is Ruby's rounding, in steps that do not:
-- halves go up, also where x * 100 falls just short of one.
SELECT run, method,
  (round(self * 100) + ((round(self * 100) + 0.5) / 100 <= self)) / 100,
  (round(total * 100) + ((round(total * 100) + 0.5) / 100 <= total)) / 100,
  CASE unit WHEN 'ns' THEN (self_weight + 50000) / 100000 / 10.0 END,
  CASE unit WHEN 'ns' THEN (total_weight + 50000) / 100000 / 10.0 END,
  self_weight, total_weight, run_weight, event, unit, is_leaf
FROM (
  SELECT *, self_weight * 100.0 / max(run_weight, 1) AS self,
    total_weight * 100.0 / max(run_weight, 1) AS total
  FROM (
    SELECT run, frame.name AS method, run_weight, event, unit,
      count(self_weight) > 0 AS is_leaf,
      coalesce(sum(self_weight), 0) AS self_weight, sum(total_weight) AS total_weight
    FROM latdb_run_profile AS profile
    CROSS JOIN latdb_frame_weight AS used ON used.source_id = profile.source_id
    CROSS JOIN latdb_frame AS frame ON frame.id = used.frame_id
    GROUP BY run, frame.name));
