CREATE VIEW latdb_run_profile AS
-- Internal. Each profile, with its run and source and the weight of all the run's profiles.
SELECT run.name AS run, source.name AS source, profile.*,
  (SELECT sum(weight) FROM latdb_source CROSS JOIN latdb_profile ON source_id = id
   WHERE run_id = run.id) AS run_weight,
  source.id = (SELECT min(id) FROM latdb_source CROSS JOIN latdb_profile ON source_id = id
               WHERE run_id = run.id) AS is_first
FROM latdb_run AS run
CROSS JOIN latdb_source AS source ON source.run_id = run.id
CROSS JOIN latdb_profile AS profile ON profile.source_id = source.id;
