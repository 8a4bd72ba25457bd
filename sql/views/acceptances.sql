CREATE VIEW acceptances (
  -- One row per level accepted with `latdb accept`. Needs no extension.
  run,         -- The run whose level it is.
  pattern,     -- The name of some series, in which * stands for any text.
  note,        -- Why it was accepted; may be empty.
  accepted_at  -- UTC.
) AS
SELECT run.name, pattern, note, accepted_at
FROM latdb_acceptance JOIN latdb_run AS run ON run.id = run_id;
