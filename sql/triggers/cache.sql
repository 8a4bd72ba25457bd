-- These keep the caches honest when samples are changed with plain SQL.
-- They use no function of the extension.

CREATE TRIGGER latdb_sample_inserted BEFORE INSERT ON latdb_sample BEGIN
  SELECT RAISE(ABORT, 'samples are added with INSERT INTO samples, or latdb ingest')
  WHERE NEW.wall_us NOT NULL
    OR NEW.id > coalesce((SELECT last_id FROM latdb_segment WHERE first_id <= NEW.id ORDER BY first_id DESC), -9e18);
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

CREATE TRIGGER latdb_distribution_deleted AFTER DELETE ON latdb_distribution BEGIN
  DELETE FROM latdb_summary WHERE series_id = (SELECT series_id FROM latdb_part WHERE id = OLD.part_id);
  DELETE FROM latdb_cover WHERE run_id = (
    SELECT run_id FROM latdb_part AS part JOIN latdb_series AS series ON series.id = series_id
    WHERE part.id = OLD.part_id);
  -- Only a part with distributions has blocks as a cache.
  DELETE FROM latdb_block WHERE part_id = OLD.part_id AND NOT packed;
END;

CREATE TRIGGER latdb_part_moved AFTER UPDATE OF series_id ON latdb_part BEGIN
  DELETE FROM latdb_summary WHERE series_id IN (OLD.series_id, NEW.series_id);
  DELETE FROM latdb_cover WHERE run_id = (SELECT run_id FROM latdb_source WHERE id = OLD.source_id);
END;

CREATE TRIGGER latdb_series_relabelled AFTER UPDATE ON latdb_series BEGIN
  DELETE FROM latdb_cover WHERE run_id = OLD.run_id;
END;

CREATE TRIGGER latdb_block_inserted BEFORE INSERT ON latdb_block BEGIN
  SELECT RAISE(ABORT, 'blocks are made by latdb ingest, pack and check --repair');
END;

CREATE TRIGGER latdb_block_updated BEFORE UPDATE ON latdb_block BEGIN
  SELECT RAISE(ABORT, 'a block cannot be edited; edit samples, after latdb unpack RUN if it is packed');
END;

CREATE TRIGGER latdb_block_deleted BEFORE DELETE ON latdb_block BEGIN
  SELECT RAISE(ABORT, 'the run is packed; run latdb unpack RUN first, or delete the whole run or source')
  FROM latdb_part WHERE OLD.packed AND id = OLD.part_id;
END;
