CREATE VIEW latdb_series_length AS
-- Internal. How many times an execution of each series has, on average. 0 if none has any.
SELECT id AS series_id, (SELECT total(n) / max(1, count(DISTINCT source_id)) FROM latdb_piece
                         WHERE series_id = series.id AND n > 0) AS length
FROM latdb_series AS series;
