-- INSERT INTO samples. A trigger has no variables, so each step hands its results to the next by an
-- insert of its own. The triggers in values.sql then refuse what is wrong, as they do for an update.

CREATE TRIGGER latdb_samples_insert INSTEAD OF INSERT ON samples BEGIN
  SELECT RAISE(ABORT, 'latdb gives each sample its id; put a number of your own into sample_id')
  WHERE nullif(NEW.id, '') NOT NULL;
  SELECT RAISE(ABORT, 'a sample needs the name of its run') WHERE coalesce(NEW.run, '') = '';
  -- Empty text is how a CSV file says NULL, and 7.0 how JavaScript says 7.
  INSERT INTO latdb_new_sample VALUES (
    iif(typeof(NEW.run) = 'real' AND NEW.run = CAST(NEW.run AS INTEGER), CAST(NEW.run AS INTEGER), nullif(NEW.run, '')),
    iif(typeof(NEW.source) = 'real' AND NEW.source = CAST(NEW.source AS INTEGER), CAST(NEW.source AS INTEGER),
        coalesce(nullif(NEW.source, ''), 'sql')),
    iif(typeof(NEW.name) = 'real' AND NEW.name = CAST(NEW.name AS INTEGER), CAST(NEW.name AS INTEGER),
        coalesce(nullif(NEW.name, ''), 'latency')),
    nullif(NEW.seq_len, ''),
    CASE
      WHEN coalesce(NEW.labels, '') IN ('', '{}') THEN '{}'
      WHEN EXISTS (SELECT 1 FROM latdb_series WHERE name = NEW.name AND seq_len IS NEW.seq_len
                   AND labels = NEW.labels) THEN NEW.labels
      WHEN typeof(NEW.labels) <> 'text' OR NEW.labels NOT GLOB '*{*' OR instr(NEW.labels, '\u0000')
        OR lower(NEW.labels) GLOB '*\ud[89ab]??[^\]*'
        THEN RAISE(ABORT, 'labels must be a JSON object, such as {"gpu":"a100"}')
      -- Series are paired on this text, so it is written as ingest writes it. Until the escaping is
      -- done, char(1) stands for a quotation mark.
      ELSE (SELECT '{' || replace(replace(replace(coalesce(group_concat(member), ''),
                                                  '\', '\\'), '"', '\"'), char(1), '"') || '}'
            FROM (SELECT CASE
                WHEN count(*) > 1 OR typeof(key) <> 'text' OR type IN ('object', 'array')
                  OR key || value GLOB '*[' || char(1) || '-' || char(31) || ']*'
                THEN RAISE(ABORT, 'labels must be a flat JSON object, without repeated keys or control characters')
                ELSE char(1) || key || char(1, 58, 1) || CASE
                  WHEN type IN ('true', 'false') THEN type
                  -- A decimal keeps its spelling, since each SQLite prints it differently.
                  WHEN type = 'real' AND CAST(rest AS REAL) / value BETWEEN 0.999 AND 1.001
                    THEN substr(rest, 1, length(rest) - length(ltrim(rest, '0123456789.eE+-')))
                  ELSE value END || char(1)
              END AS member
              FROM (SELECT key, type, value, ltrim(substr(NEW.labels, instr(NEW.labels, '"' || key || '":')
                                                          + length(key) + 3)) AS rest
                    FROM json_each(NEW.labels) WHERE value <> '')
              GROUP BY key ORDER BY key))
    END,
    nullif(NEW.sample_id, ''),
    CASE
      WHEN typeof(NEW.ts) <> 'text' OR NEW.ts NOT GLOB '[0-9][0-9][0-9][0-9]-*' THEN nullif(NEW.ts, '')
      -- SQLite's own dates keep only milliseconds, and take a zone only as +01:00.
      ELSE (SELECT CASE
          WHEN strftime('%s', whole) IS NULL OR date(substr(whole, 1, 10), '+0 days') IS NOT substr(whole, 1, 10)
            THEN RAISE(ABORT, 'a date in ts must exist, and be written as 2026-03-01 09:30:00.25+01:00')
          WHEN substr(NEW.ts, 20, 1) = '.' THEN strftime('%s', whole) + CAST(substr(NEW.ts, 20) AS REAL)
          ELSE strftime('%s', whole) END
        FROM (SELECT CASE WHEN text GLOB '*:*[+-][0-9][0-9]' THEN text || ':00'
                WHEN text GLOB '*:*[+-][0-9][0-9][0-9][0-9]'
                  THEN substr(text, 1, length(text) - 2) || ':' || substr(text, -2)
                ELSE text END AS whole
              FROM (SELECT iif(substr(NEW.ts, 20, 1) = '.',
                               substr(NEW.ts, 1, 19) || ltrim(substr(NEW.ts, 20), '.0123456789'), NEW.ts) AS text)))
    END,
    nullif(NEW.wall_us, ''), nullif(NEW.kernel_us, ''), nullif(NEW.mem_read, ''), nullif(NEW.mem_write, ''),
    CASE lower(coalesce(NEW.failed, '')) WHEN '' THEN 0 WHEN 'false' THEN 0 WHEN 'true' THEN 1 ELSE NEW.failed END,
    -- Printed again, it is plain JSON even where newer SQLite has read JSON5.
    CASE
      WHEN coalesce(NEW.extra, '') IN ('', '{}') THEN NULL
      WHEN typeof(NEW.extra) <> 'text' OR NEW.extra NOT GLOB '*{*'
        THEN RAISE(ABORT, 'extra must be NULL or a JSON object')
      ELSE (SELECT iif(type = 'object', value, '[]') FROM json_tree(NEW.extra))
    END);
END;

CREATE TRIGGER latdb_new_sample_typed BEFORE INSERT ON latdb_new_sample BEGIN
  SELECT RAISE(ABORT, 'ts must be in seconds since 1970, or a date such as 2026-03-01 09:30:00')
  WHERE NEW.ts >= 1e11;  -- That is the year 5138. Text sorts above every number.
  INSERT INTO latdb_open_part VALUES (NEW.run, NEW.source, NEW.name, NEW.seq_len, NEW.labels, NULL);
  INSERT INTO latdb_part_sample (part_id, sample_id, ts, wall_us, kernel_us, mem_read, mem_write, failed, extra)
  VALUES (
    (SELECT part_id FROM latdb_open_part WHERE run = NEW.run AND source = NEW.source
     AND name = NEW.name AND seq_len IS NEW.seq_len AND labels = NEW.labels),
    NEW.sample_id, NEW.ts, NEW.wall_us, NEW.kernel_us, NEW.mem_read, NEW.mem_write, NEW.failed, NEW.extra);
  SELECT RAISE(IGNORE);
END;

CREATE TRIGGER latdb_open_part_insert INSTEAD OF INSERT ON latdb_open_part
WHEN NOT EXISTS (SELECT 1 FROM latdb_open_part WHERE run = NEW.run AND source = NEW.source
                 AND name = NEW.name AND seq_len IS NEW.seq_len AND labels = NEW.labels)
BEGIN
  SELECT RAISE(ABORT, 'run, source and name must be text')
  WHERE 'blob' IN (typeof(NEW.run), typeof(NEW.source), typeof(NEW.name));
  SELECT RAISE(ABORT, 'seq_len must be NULL or an integer') WHERE typeof(NEW.seq_len) NOT IN ('null', 'integer');
  INSERT INTO latdb_run (name, created_at) SELECT NEW.run, strftime('%Y-%m-%dT%H:%M:%fZ')
  WHERE NOT EXISTS (SELECT 1 FROM latdb_run WHERE name = NEW.run);
  SELECT RAISE(ABORT, 'that source was read from a file; give another source, or leave it out')
  FROM latdb_source
  WHERE run_id = (SELECT id FROM latdb_run WHERE name = NEW.run) AND name = NEW.source AND format <> 'sql';
  -- The name gets a number if a source that was merged in has it.
  INSERT INTO latdb_source (run_id, inserted_as, name, fingerprint, format, value_field, ingested_at)
  SELECT id, NEW.source, (
      WITH RECURSIVE tried (n, name) AS (
        SELECT 1, NEW.source UNION ALL SELECT n + 1, NEW.source || '.' || (n + 1) FROM tried
        WHERE EXISTS (SELECT 1 FROM latdb_source WHERE run_id = run.id AND name = tried.name))
      SELECT name FROM tried ORDER BY n DESC),
    lower(hex(randomblob(16))), 'sql', 'wall_us', strftime('%Y-%m-%dT%H:%M:%fZ')
  FROM latdb_run AS run
  WHERE name = NEW.run
    AND NOT EXISTS (SELECT 1 FROM latdb_source WHERE run_id = run.id AND inserted_as = NEW.source);
  INSERT INTO latdb_series (run_id, name, seq_len, labels) SELECT id, NEW.name, NEW.seq_len, NEW.labels
  FROM latdb_run AS run
  WHERE name = NEW.run AND NOT EXISTS (SELECT 1 FROM latdb_series WHERE run_id = run.id
    AND name = NEW.name AND seq_len IS NEW.seq_len AND labels = NEW.labels);
  INSERT INTO latdb_part (series_id, source_id) SELECT series.id, source.id
  FROM latdb_run AS run
  CROSS JOIN latdb_source AS source ON source.run_id = run.id AND source.inserted_as = NEW.source
  CROSS JOIN latdb_series AS series ON series.run_id = run.id
  WHERE run.name = NEW.run AND series.name = NEW.name AND seq_len IS NEW.seq_len AND labels = NEW.labels;
  DELETE FROM latdb_summary WHERE series_id = (SELECT series_id FROM latdb_part WHERE id = last_insert_rowid());
  DELETE FROM latdb_cover WHERE run_id = (SELECT id FROM latdb_run WHERE name = NEW.run);
END;

CREATE TRIGGER latdb_part_sample_insert INSTEAD OF INSERT ON latdb_part_sample BEGIN
  -- A segment is made with room for many rows, so series that come in turns still get long ones.
  INSERT INTO latdb_segment (first_id, last_id, part_id) SELECT top + 1, top + 4096, NEW.part_id
  FROM (SELECT max(coalesce((SELECT last_id FROM latdb_segment ORDER BY first_id DESC), 0),
                   coalesce((SELECT max(last_id) FROM latdb_block WHERE packed), 0)) AS top)
  WHERE NOT EXISTS (SELECT 1 FROM latdb_next_id WHERE part_id = NEW.part_id);
  INSERT INTO latdb_sample (id) VALUES ((SELECT id FROM latdb_next_id WHERE part_id = NEW.part_id));
  -- The triggers of an update check the values, and drop the part's caches.
  UPDATE latdb_sample
  SET sample_id = NEW.sample_id, ts = NEW.ts, wall_us = NEW.wall_us, kernel_us = NEW.kernel_us,
      mem_read = NEW.mem_read, mem_write = NEW.mem_write, failed = NEW.failed, extra = NEW.extra
  WHERE id = last_insert_rowid();
  -- The fingerprint ends in the number of inserts, which tells merge and push how many samples are
  -- new. The random digits before it tell apart two copies of the file that have both grown.
  UPDATE latdb_source SET fingerprint = substr(fingerprint, 1, 32) || '-' || lower(hex(randomblob(8)))
    || '+' || (CAST(substr(fingerprint, 51) AS INTEGER) + 1)
  WHERE id = (SELECT source_id FROM latdb_part WHERE id = NEW.part_id);
END;
