CREATE VIEW latdb_round AS
-- Internal. The sources that are rounds of a race. `diff --paired` puts a table in its place.
SELECT id AS source_id, run_id, race, round, looks, duet FROM latdb_source WHERE race IS NOT NULL;
