-- DELETE and UPDATE on the views of raw data.

CREATE TRIGGER latdb_samples_delete INSTEAD OF DELETE ON samples BEGIN
  SELECT RAISE(ABORT, 'the run is packed; run latdb unpack RUN first, or delete the whole run or source')
  WHERE EXISTS (SELECT 1 FROM latdb_block WHERE packed AND last_id >= OLD.id)
    AND NOT EXISTS (SELECT 1 FROM latdb_sample WHERE id = OLD.id);
  UPDATE latdb_source SET edit = random()
  WHERE run_id = (SELECT id FROM latdb_run WHERE name = OLD.run) AND name = OLD.source;
  DELETE FROM latdb_sample WHERE id = OLD.id;
END;

CREATE TRIGGER latdb_samples_update INSTEAD OF UPDATE ON samples BEGIN
  SELECT RAISE(ABORT, 'the run is packed; run latdb unpack RUN first')
  WHERE NOT EXISTS (SELECT 1 FROM latdb_sample WHERE id = OLD.id);
  SELECT RAISE(ABORT, 'a sample cannot move to another run, source or series; rename a run in runs, or a series in latdb_series')
  WHERE (NEW.run, NEW.source, NEW.name, NEW.seq_len, NEW.labels)
    IS NOT (OLD.run, OLD.source, OLD.name, OLD.seq_len, OLD.labels);
  UPDATE latdb_source SET edit = random()
  WHERE run_id = (SELECT id FROM latdb_run WHERE name = OLD.run) AND name = OLD.source;
  UPDATE latdb_sample
  SET id = NEW.id, sample_id = NEW.sample_id, ts = NEW.ts, wall_us = NEW.wall_us,
      kernel_us = NEW.kernel_us, mem_read = NEW.mem_read, mem_write = NEW.mem_write,
      failed = NEW.failed,
      -- Printed again, it is plain JSON even where newer SQLite has read JSON5.
      extra = iif(NEW.extra IS OLD.extra OR typeof(NEW.extra) <> 'text', NEW.extra,
                  (SELECT iif(type = 'object', value, NEW.extra) FROM json_tree(NEW.extra)))
  WHERE id = OLD.id;
END;

CREATE TRIGGER latdb_series_renamed AFTER UPDATE ON latdb_series BEGIN
  -- The unique index lets duplicates through where seq_len is NULL.
  SELECT RAISE(ABORT, 'the run already has that series')
  FROM latdb_series WHERE run_id = NEW.run_id AND name = NEW.name AND seq_len IS NEW.seq_len
    AND labels = NEW.labels AND id <> NEW.id;
  UPDATE latdb_source SET edit = random()
  WHERE id IN (SELECT source_id FROM latdb_part WHERE series_id = NEW.id);
END;

CREATE TRIGGER latdb_sources_delete INSTEAD OF DELETE ON sources BEGIN
  DELETE FROM latdb_source
  WHERE run_id = (SELECT id FROM latdb_run WHERE name = OLD.run) AND name = OLD.source;
END;

CREATE TRIGGER latdb_runs_delete INSTEAD OF DELETE ON runs BEGIN
  DELETE FROM latdb_run WHERE name = OLD.name;
END;

CREATE TRIGGER latdb_runs_update INSTEAD OF UPDATE OF name, created_at, tags ON runs BEGIN
  UPDATE latdb_run
  SET name = NEW.name, created_at = strftime('%Y-%m-%dT%H:%M:%fZ', NEW.created_at),
      tags = iif(typeof(NEW.tags) <> 'text', NEW.tags,
                 (SELECT iif(type = 'object', value, NEW.tags) FROM json_tree(NEW.tags)))
  WHERE name = OLD.name;
END;
