CREATE VIEW latdb_metric (series_id, metric, kind) AS
-- Internal. What the series measure that are not simply wall_us, as no stored one is. The stand-in
-- for a --metric has a table in its place.
SELECT NULL, NULL, NULL WHERE 0;
