-- The bytes that the fingerprint is of, or NULL.
ALTER TABLE latdb_source ADD COLUMN size INTEGER;

CREATE TABLE latdb_mark (
  -- How far `ingest --append` has read one file of a log. Offsets count decompressed bytes.
  id                   INTEGER PRIMARY KEY,
  source_id            INTEGER NOT NULL REFERENCES latdb_source,
  end_offset           INTEGER NOT NULL,  -- After the last line that was read,
  n_lines              INTEGER NOT NULL,  -- and the lines up to there.
  -- To know the file by, three runs of up to 256 lines. Each has its offset, and four bytes of hash
  -- for each line. They are the file's first, as far as they come before its first record,
  head_offset          INTEGER NOT NULL,
  head                 BLOB NOT NULL,
  records_offset       INTEGER NOT NULL,  -- those from that record on,
  records              BLOB NOT NULL,
  tail_offset          INTEGER NOT NULL,  -- and the last that were read.
  tail                 BLOB NOT NULL,
  -- The lines that are read again before any new ones, since they show how to read the file.
  opening_start        INTEGER NOT NULL,
  opening_end          INTEGER NOT NULL,
  lines_before_opening INTEGER NOT NULL,
  archive_bytes        INTEGER            -- The size of a compressed copy that holds no more, or NULL.
);
CREATE INDEX latdb_mark_by_source ON latdb_mark (source_id);
