-- How the file was read. docs/format.md describes the JSON.
ALTER TABLE latdb_source ADD COLUMN plan TEXT NOT NULL DEFAULT '{}';
-- A JSON object: how many samples had each status that no rule covers.
ALTER TABLE latdb_source ADD COLUMN unknown_statuses TEXT NOT NULL DEFAULT '{}';

-- 1 if the samples came from a histogram, so that the order of their ids says nothing.
ALTER TABLE latdb_part ADD COLUMN unordered INTEGER NOT NULL DEFAULT 0;
-- Version 1 read no histograms but those of JMH.
UPDATE latdb_part SET unordered = 1
WHERE source_id IN (SELECT id FROM latdb_source WHERE format = 'jmh')
  AND series_id IN (SELECT id FROM latdb_series WHERE instr(labels, '"mode":"sample"'));
UPDATE latdb_distribution SET wall_order = NULL
WHERE part_id IN (SELECT id FROM latdb_part WHERE unordered);

CREATE INDEX latdb_part_by_source ON latdb_part (source_id);
