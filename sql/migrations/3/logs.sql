-- Tells this database's logs from others' at the same path: MACHINE/NUMBER, set by the first append.
ALTER TABLE latdb_format ADD COLUMN origin TEXT;

-- For an appended log, ORIGIN:PATH, where a pipe's path is '-'. Empty if that is unknown.
ALTER TABLE latdb_source ADD COLUMN log TEXT;
-- A JSON object of what --set gave each record.
ALTER TABLE latdb_source ADD COLUMN fixed_fields TEXT NOT NULL DEFAULT '{}';
-- The ts before which rm --until has removed samples, or NULL.
ALTER TABLE latdb_source ADD COLUMN removed_before REAL;
-- 1 if --append has found records of this log in another, or another's in this.
ALTER TABLE latdb_source ADD COLUMN shares_records INTEGER NOT NULL DEFAULT 0;
UPDATE latdb_source SET log = '' WHERE id IN (SELECT source_id FROM latdb_mark);
CREATE INDEX latdb_source_by_run ON latdb_source (run_id);
CREATE INDEX latdb_source_by_log ON latdb_source (run_id, log) WHERE log NOT NULL;

-- The log that the file belongs to, as above.
ALTER TABLE latdb_mark ADD COLUMN log TEXT NOT NULL DEFAULT '';
-- How many samples the file has given, or NULL if that is unknown.
ALTER TABLE latdb_mark ADD COLUMN n_samples INTEGER;
-- The hashes of up to 128 evenly spaced lines.
ALTER TABLE latdb_mark ADD COLUMN spread BLOB NOT NULL DEFAULT x'';
-- 0 if the file has ended, 1 if it may still grow, and 2 if it was lost while it might.
ALTER TABLE latdb_mark ADD COLUMN state INTEGER NOT NULL DEFAULT 0;
UPDATE latdb_mark SET state = 1 WHERE archive_bytes IS NULL AND id IN (
  SELECT max(mark.id) FROM latdb_mark AS mark JOIN latdb_source AS source ON source.id = source_id
  WHERE source.name <> 'stdin' GROUP BY source_id);
-- Format 2 left out an archive's last line if it had no line break, so each is read once more.
UPDATE latdb_mark SET archive_bytes = NULL;
CREATE INDEX latdb_mark_by_opening
ON latdb_mark (head_offset, records_offset, substr(records, 1, 4), log, source_id);
CREATE INDEX latdb_mark_by_state ON latdb_mark (state, source_id, log) WHERE state > 0;
