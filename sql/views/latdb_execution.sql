CREATE VIEW latdb_execution AS
-- Internal. The execution that each source is to the gate. A run's appended logs are together one.
SELECT id AS source_id, iif(log IS NULL, id, 0) AS execution FROM latdb_source;
