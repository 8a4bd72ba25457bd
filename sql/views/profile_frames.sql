CREATE VIEW profile_frames (
  -- One row per frame of each stack in profile_stacks. Needs no extension.
  run,       -- The run's name.
  source,    -- The file that it came from.
  stack_id,  -- As in profile_stacks.
  weight,    -- The stack's weight.
  unit,      -- Of the weight.
  depth,     -- 0 for the root.
  method,    -- The function's name.
  file       -- Its source file or binary, or '' if the profile does not say.
) AS
SELECT run, source, stack.id, stack.weight, unit, step.key, frame.name, frame.file
FROM latdb_run_profile AS profile
CROSS JOIN latdb_stack AS stack ON stack.source_id = profile.source_id
CROSS JOIN json_each(stack.frame_ids) AS step
CROSS JOIN latdb_frame AS frame ON frame.id = step.value;
