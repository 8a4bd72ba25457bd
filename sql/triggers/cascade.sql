-- Deleting a row deletes what it holds, and whatever that leaves empty up to the series.
-- Foreign keys cannot do this: they are off by default in every client.

CREATE TRIGGER latdb_run_deleted AFTER DELETE ON latdb_run BEGIN
  DELETE FROM latdb_series WHERE run_id = OLD.id;
  DELETE FROM latdb_source WHERE run_id = OLD.id;
  DELETE FROM latdb_acceptance WHERE run_id = OLD.id;
END;

CREATE TRIGGER latdb_source_deleted AFTER DELETE ON latdb_source BEGIN
  DELETE FROM latdb_part WHERE source_id = OLD.id
    AND series_id IN (SELECT id FROM latdb_series WHERE run_id = OLD.run_id);
  DELETE FROM latdb_mark WHERE source_id = OLD.id;
END;

CREATE TRIGGER latdb_series_deleted AFTER DELETE ON latdb_series BEGIN
  DELETE FROM latdb_part WHERE series_id = OLD.id;
  DELETE FROM latdb_cover WHERE run_id = OLD.run_id;
END;

CREATE TRIGGER latdb_part_deleted AFTER DELETE ON latdb_part BEGIN
  DELETE FROM latdb_segment WHERE part_id = OLD.id;
  DELETE FROM latdb_distribution WHERE part_id = OLD.id;
  DELETE FROM latdb_block WHERE part_id = OLD.id;
  DELETE FROM latdb_summary WHERE series_id = OLD.series_id;
  DELETE FROM latdb_cover WHERE run_id = (SELECT run_id FROM latdb_series WHERE id = OLD.series_id);
  DELETE FROM latdb_series WHERE id = OLD.series_id
    AND NOT EXISTS (SELECT 1 FROM latdb_part WHERE series_id = OLD.series_id);
  -- So that samples which are inserted afterwards are never taken for those that were deleted.
  DELETE FROM latdb_source WHERE id = OLD.source_id AND format = 'sql'
    AND NOT EXISTS (SELECT 1 FROM latdb_part WHERE source_id = OLD.source_id);
END;

CREATE TRIGGER latdb_segment_deleted AFTER DELETE ON latdb_segment BEGIN
  DELETE FROM latdb_sample WHERE id BETWEEN OLD.first_id AND OLD.last_id;
  DELETE FROM latdb_distribution WHERE part_id = OLD.part_id;
  DELETE FROM latdb_part WHERE id = OLD.part_id
    AND NOT EXISTS (SELECT 1 FROM latdb_segment WHERE part_id = OLD.part_id)
    AND NOT EXISTS (SELECT 1 FROM latdb_block WHERE part_id = OLD.part_id AND packed);
END;
