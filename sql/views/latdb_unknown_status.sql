CREATE VIEW latdb_unknown_status AS
-- Internal. The statuses that no rule covers and that a series may have. They are counted by source,
-- so every series of a source is taken to have all of that source's.
SELECT series_id, key AS status
FROM latdb_part CROSS JOIN latdb_source AS source ON source.id = source_id
CROSS JOIN json_each(source.unknown_statuses)
WHERE source.unknown_statuses <> '{}';
