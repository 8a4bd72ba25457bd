CREATE VIEW sources (
  -- One row per ingested file or appended log. Needs no extension.
  run,              -- The run's name.
  source,           -- The file's name, made unique within the run.
  format,           -- As --from names it.
  value_field,      -- The field that was read as wall_us.
  ingested_at,      -- UTC.
  context,          -- A JSON object of what the tool recorded, such as host and commit.
  fingerprint,      -- A hash of the decompressed content.
  plan,             -- A JSON object of how the file was read: each field's use, type and unit.
  unknown_statuses, -- A JSON object: how many samples had each status that no rule covers.
  race,             -- For a round of `latdb race`, an identifier that its two runs share,
  round,            -- and its number, from 1. Otherwise NULL.
  log,              -- The path of an appended log: '-' for pipes, '' if unknown. NULL for a file.
  gaps,             -- How many of the log's files went away before latdb saw their end.
  fixed_fields,     -- A JSON object of what --set gave each record.
  duet              -- 1 for a round in which both sides ran at once, and so has no wall times.
) AS
SELECT run.name, source.name, source.format, source.value_field, source.ingested_at,
  source.context, source.fingerprint, source.plan, source.unknown_statuses, source.race,
  source.round, substr(source.log, instr(source.log, ':') + 1),
  (SELECT count(*) FROM latdb_mark WHERE source_id = source.id AND state = 2), source.fixed_fields,
  source.duet
FROM latdb_run AS run JOIN latdb_source AS source ON source.run_id = run.id;
