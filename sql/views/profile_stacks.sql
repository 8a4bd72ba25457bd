CREATE VIEW profile_stacks (
  -- One row per distinct stack of each profile. Needs no extension.
  run,       -- The run's name.
  source,    -- The file that it came from.
  stack_id,  -- Rises in order of first appearance.
  weight,    -- What was sampled in exactly this stack.
  unit,      -- Of the weight: 'ns' for time, else 'samples', 'bytes' and so on.
  frames     -- A JSON array of the methods' names, root first. It may be empty.
) AS
SELECT run, source, stack.id, stack.weight, unit,
  (SELECT '[' || coalesce(group_concat(name_json, ','), '') || ']'
   FROM json_each(stack.frame_ids) AS step CROSS JOIN latdb_frame AS frame ON frame.id = step.value)
FROM latdb_run_profile AS profile
CROSS JOIN latdb_stack AS stack ON stack.source_id = profile.source_id;
