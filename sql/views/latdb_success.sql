CREATE VIEW latdb_success AS
-- Internal. For each part, the times of the samples that did not fail. Only a limit on a series with
-- failures needs them. A stand-in has a table in its place.
SELECT series_id, (SELECT distribution(wall_us) FROM latdb_part_sample
                   WHERE part_id = part.id AND NOT failed) AS wall_dist
FROM latdb_part AS part;
