CREATE VIEW latdb_series_length AS
-- Internal. How many times an execution of each series has, on average.
SELECT id AS series_id, (SELECT total(n) FROM latdb_piece WHERE series_id = series.id)
  / (SELECT count(DISTINCT execution) FROM latdb_part CROSS JOIN latdb_execution USING (source_id)
     WHERE series_id = series.id) AS length
FROM latdb_series AS series;
