-- These refuse values that ingest would never store. With trusted_schema off, SQLite 3.40 lets a
-- trigger read JSON only through json_each() and json_tree(), which fail on what is not JSON.

CREATE TRIGGER latdb_sample_checked BEFORE UPDATE ON latdb_sample BEGIN
  -- Text and blobs sort above every number.
  SELECT RAISE(ABORT, 'wall_us and kernel_us must be NULL or finite numbers, not negative')
  WHERE NEW.wall_us NOT BETWEEN 0 AND 1.7e308 OR NEW.kernel_us NOT BETWEEN 0 AND 1.7e308;
  SELECT RAISE(ABORT, 'ts, mem_read and mem_write must be NULL or finite numbers')
  WHERE NEW.ts NOT BETWEEN -1.7e308 AND 1.7e308 OR NEW.mem_read NOT BETWEEN -1.7e308 AND 1.7e308
    OR NEW.mem_write NOT BETWEEN -1.7e308 AND 1.7e308;
  SELECT RAISE(ABORT, 'sample_id must be NULL or an integer')
  WHERE typeof(NEW.sample_id) NOT IN ('null', 'integer');
  SELECT RAISE(ABORT, 'failed must be 0 or 1')
  WHERE typeof(NEW.failed) <> 'integer' OR NEW.failed NOT IN (0, 1);
  SELECT RAISE(ABORT, 'extra must be NULL or a JSON object')
  WHERE NEW.extra NOT NULL AND NEW.extra IS NOT OLD.extra AND (typeof(NEW.extra) <> 'text'
    OR (SELECT type FROM json_tree(NEW.extra)) IS NOT 'object');
  SELECT RAISE(ABORT, 'extra must not hold an infinity, or half of a surrogate pair')
  WHERE NEW.extra NOT NULL AND NEW.extra IS NOT OLD.extra AND (lower(NEW.extra) GLOB '*\ud[89ab]??[^\]*'
    OR EXISTS (SELECT 1 FROM json_tree(NEW.extra) WHERE type = 'real' AND abs(atom) > 1.7e308));
END;

CREATE TRIGGER latdb_run_checked BEFORE UPDATE OF name, tags ON latdb_run BEGIN
  SELECT RAISE(ABORT, 'the name of a run must be text, and not empty')
  WHERE typeof(NEW.name) <> 'text' OR NEW.name = '';
  SELECT RAISE(ABORT, 'tags must be a JSON object of strings, such as {"build":"42"}')
  WHERE typeof(NEW.tags) <> 'text' OR (SELECT type FROM json_tree(NEW.tags)) IS NOT 'object'
    OR EXISTS (SELECT 1 FROM json_each(NEW.tags) WHERE type <> 'text');
END;

CREATE TRIGGER latdb_series_checked BEFORE UPDATE ON latdb_series BEGIN
  SELECT RAISE(ABORT, 'the name of a series must be text, and its seq_len NULL or an integer')
  WHERE typeof(NEW.name) <> 'text' OR typeof(NEW.seq_len) NOT IN ('null', 'integer');
  -- Series are paired on this text. One with escapes cannot be rebuilt here; latdb check judges it.
  SELECT RAISE(ABORT, 'labels must be a JSON object of strings, with sorted keys and no white space')
  WHERE (SELECT type FROM json_tree(NEW.labels)) IS NOT 'object'
    OR instr(NEW.labels, '\') = 0 AND NEW.labels <> (
      SELECT '{' || coalesce(group_concat('"' || key || '":"' || value || '"'), '') || '}'
      FROM (SELECT key, value FROM json_each(NEW.labels) GROUP BY key ORDER BY key));
END;
