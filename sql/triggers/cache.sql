-- These keep the cached distributions honest when samples are changed with plain SQL.
-- They use no function of the extension.

CREATE TRIGGER latdb_sample_inserted BEFORE INSERT ON latdb_sample BEGIN
  SELECT RAISE(ABORT, 'samples are added with latdb ingest');
END;

CREATE TRIGGER latdb_sample_updated AFTER UPDATE ON latdb_sample BEGIN
  SELECT RAISE(ABORT, 'the id of a sample cannot change') WHERE NEW.id <> OLD.id;
  DELETE FROM latdb_distribution WHERE part_id = (
    SELECT part_id FROM latdb_segment WHERE first_id <= OLD.id ORDER BY first_id DESC LIMIT 1);
END;

CREATE TRIGGER latdb_sample_deleted AFTER DELETE ON latdb_sample BEGIN
  DELETE FROM latdb_distribution WHERE part_id = (
    SELECT CASE WHEN last_id >= OLD.id THEN part_id END FROM latdb_segment
    WHERE first_id <= OLD.id ORDER BY first_id DESC LIMIT 1);
  DELETE FROM latdb_segment
  WHERE first_id = (SELECT max(first_id) FROM latdb_segment WHERE first_id <= OLD.id)
    AND NOT EXISTS (SELECT 1 FROM latdb_sample WHERE id BETWEEN first_id AND last_id);
END;
