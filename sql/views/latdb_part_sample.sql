CREATE VIEW latdb_part_sample AS
-- Internal. With a filter on part_id, that part's samples in order.
SELECT segment.part_id, sample.*
FROM latdb_segment AS segment
CROSS JOIN latdb_sample AS sample ON sample.id BETWEEN segment.first_id AND segment.last_id;
