CREATE VIEW latdb_next_id AS
-- Internal. For each part whose last segment has room, the id of its next row.
SELECT part_id, id FROM (
  SELECT part.id AS part_id, last_id, coalesce(
    (SELECT id + 1 FROM latdb_sample WHERE id BETWEEN first_id AND last_id ORDER BY id DESC), first_id) AS id
  FROM latdb_part AS part
  CROSS JOIN latdb_segment ON first_id = (SELECT max(first_id) FROM latdb_segment WHERE part_id = part.id))
WHERE id <= last_id;
