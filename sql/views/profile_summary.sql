CREATE VIEW profile_summary (
  -- One row per run that has a profile. Needs no extension. The profiler's figures for the whole
  -- execution add up over the run's profiles, and are NULL unless each of them gives one.
  run,                -- The run's name.
  total_ms,           -- Elapsed time.
  cpu_ms,             -- The process's user and system time.
  allocated_objects,  -- Objects allocated.
  gc_count_minor,     -- Minor garbage collections.
  gc_count_major,     -- Major ones.
  profiles,           -- How many profiles the run holds.
  event,              -- What was sampled: cpu, wall, cycles, alloc_space.
  unit,               -- Of the weights: 'ns' for time, else 'samples', 'bytes' and so on.
  weight,             -- The weight of all stacks: 100%.
  sampled_ms          -- The weight to 1 decimal; NULL if it is not time.
) AS
-- Times are added as whole nanoseconds, since sums of reals differ between SQLite versions.
SELECT run,
  CASE WHEN count(*) = 1 THEN total_ms
       WHEN count(total_ms) = count(*) THEN sum(round(total_ms * 1e6)) / 1e6 END,
  CASE WHEN count(*) = 1 THEN cpu_ms
       WHEN count(cpu_ms) = count(*) THEN sum(round(cpu_ms * 1e6)) / 1e6 END,
  CASE count(allocated_objects) WHEN count(*) THEN sum(allocated_objects) END,
  CASE count(gc_count_minor) WHEN count(*) THEN sum(gc_count_minor) END,
  CASE count(gc_count_major) WHEN count(*) THEN sum(gc_count_major) END,
  count(*), event, unit, run_weight,
  CASE unit WHEN 'ns' THEN (run_weight + 50000) / 100000 / 10.0 END
FROM latdb_run_profile
GROUP BY run;
