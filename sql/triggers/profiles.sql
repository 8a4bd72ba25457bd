-- A profile goes with its source, and takes along the frames that no other profile uses.

CREATE TRIGGER latdb_profile_source_deleted AFTER DELETE ON latdb_source BEGIN
  DELETE FROM latdb_profile WHERE source_id = OLD.id;
END;

CREATE TRIGGER latdb_profile_deleted AFTER DELETE ON latdb_profile BEGIN
  DELETE FROM latdb_stack WHERE source_id = OLD.source_id;
  DELETE FROM latdb_frame_weight WHERE source_id = OLD.source_id;
END;

CREATE TRIGGER latdb_frame_weight_deleted AFTER DELETE ON latdb_frame_weight BEGIN
  DELETE FROM latdb_frame WHERE id = OLD.frame_id
    AND NOT EXISTS (SELECT 1 FROM latdb_frame_weight WHERE frame_id = OLD.frame_id);
END;

-- A change to part of a profile would leave the sums in latdb_frame_weight wrong.

CREATE TRIGGER latdb_stack_inserted BEFORE INSERT ON latdb_stack BEGIN
  SELECT RAISE(ABORT, 'profiles are added with latdb ingest');
END;

CREATE TRIGGER latdb_stack_updated BEFORE UPDATE ON latdb_stack BEGIN
  SELECT RAISE(ABORT, 'a profile cannot be edited; delete it whole, from sources');
END;

CREATE TRIGGER latdb_stack_deleted BEFORE DELETE ON latdb_stack BEGIN
  SELECT RAISE(ABORT, 'a profile cannot be edited; delete it whole, from sources')
  FROM latdb_profile WHERE source_id = OLD.source_id;
END;

CREATE TRIGGER latdb_frame_updated BEFORE UPDATE ON latdb_frame BEGIN
  SELECT RAISE(ABORT, 'a profile cannot be edited; delete it whole, from sources');
END;

CREATE TRIGGER latdb_frame_deleted BEFORE DELETE ON latdb_frame BEGIN
  SELECT RAISE(ABORT, 'a profile cannot be edited; delete it whole, from sources')
  FROM latdb_frame_weight WHERE frame_id = OLD.id;
END;
