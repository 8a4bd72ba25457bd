CREATE TABLE latdb_acceptance (
  -- The level that some series have in a run is accepted. The columns are those of `acceptances`.
  run_id      INTEGER NOT NULL REFERENCES latdb_run,
  pattern     TEXT NOT NULL,
  note        TEXT NOT NULL DEFAULT '',
  accepted_at TEXT NOT NULL,
  as_glob     TEXT AS (replace(replace(pattern, '[', '[[]'), '?', '[?]')) STORED,
  UNIQUE (run_id, pattern)
);

-- Every run, since any tag may choose the history in which one of them is the latest.
INSERT INTO latdb_acceptance (run_id, pattern, note, accepted_at)
SELECT id, '*', 'stored before format 3', strftime('%Y-%m-%dT%H:%M:%fZ') FROM latdb_run;
