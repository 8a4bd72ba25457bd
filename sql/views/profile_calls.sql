CREATE VIEW profile_calls (
  -- One row per run, method and method that it calls directly. Needs no extension. Unlike the
  -- other reports, this reads every stack of the run.
  run,     -- The run's name.
  caller,  -- The calling method; NULL where the callee is the root of the stack.
  callee,  -- The method called.
  pct,     -- The share of the stacks that hold this call, to 2 decimals; recursion counts once.
  ms,      -- The weight to 1 decimal; NULL if it is not time.
  weight,  -- The weight of those stacks.
  unit     -- Of the weight: 'ns' for time, else 'samples', 'bytes' and so on.
) AS
-- Rounded as in profile_methods.
SELECT run, caller, callee, (round(pct * 100) + ((round(pct * 100) + 0.5) / 100 <= pct)) / 100,
  CASE unit WHEN 'ns' THEN (weight + 50000) / 100000 / 10.0 END, weight, unit
FROM (
  SELECT *, weight * 100.0 / max(1, (SELECT run_weight FROM latdb_run_profile WHERE run = call.run))
    AS pct
  FROM (
    -- A filter on run passes through windows and DISTINCT, but would stop at a GROUP BY.
    SELECT DISTINCT run, caller, callee, unit,
      sum(weight) OVER (PARTITION BY run, caller, callee) AS weight
    FROM (
      SELECT DISTINCT *
      FROM (
        SELECT run, stack_id, weight, unit, method AS callee,
          lag(method) OVER (PARTITION BY run, stack_id ORDER BY depth) AS caller
        FROM profile_frames))) AS call);
