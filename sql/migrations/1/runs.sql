CREATE TABLE latdb_format (
  -- The format version again, since a `.dump` does not carry the file's header.
  version INTEGER NOT NULL
);

CREATE TABLE latdb_object (
  -- The views and triggers that latdb made. An upgrade replaces these, and no others.
  type TEXT NOT NULL,
  name TEXT NOT NULL
);

CREATE TABLE latdb_run (
  id         INTEGER PRIMARY KEY,
  name       TEXT NOT NULL UNIQUE,
  created_at TEXT NOT NULL,              -- UTC, as 2026-03-01T09:30:00.250Z.
  tags       TEXT NOT NULL DEFAULT '{}'  -- A JSON object of strings.
);
CREATE INDEX latdb_run_by_time ON latdb_run (created_at);

CREATE TABLE latdb_source (
  -- One ingested file.
  id          INTEGER PRIMARY KEY,
  run_id      INTEGER NOT NULL REFERENCES latdb_run,
  name        TEXT NOT NULL,              -- The file's name, made unique within the run.
  fingerprint TEXT NOT NULL DEFAULT '',   -- XXH3-128 of the decompressed content.
  format      TEXT NOT NULL DEFAULT '',
  value_field TEXT NOT NULL DEFAULT '',   -- The field that was read as wall_us.
  ingested_at TEXT NOT NULL,
  context     TEXT NOT NULL DEFAULT '{}', -- What the tool recorded: host, commit, date.
  UNIQUE (run_id, name)
);
CREATE INDEX latdb_source_by_fingerprint ON latdb_source (fingerprint);
