CREATE VIEW latdb_series_row AS
-- Internal. With a filter on series_id, the times of those of its samples that are not packed.
SELECT part.series_id, sample.wall_us, sample.failed
FROM latdb_part AS part
CROSS JOIN latdb_segment AS segment ON segment.part_id = part.id
CROSS JOIN latdb_sample AS sample ON sample.id BETWEEN segment.first_id AND segment.last_id;
