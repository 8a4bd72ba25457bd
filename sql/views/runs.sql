CREATE VIEW runs (
  -- One row per run. Needs no extension.
  name,        -- The run's name.
  created_at,  -- When it was first ingested, or the time given with --at. UTC.
  tags,        -- A JSON object of strings.
  sources,     -- How many files it holds.
  series,      -- How many series.
  samples,     -- How many samples, with or without a time.
  profiles     -- How many of its files are profiles.
) AS
SELECT run.name, run.created_at, run.tags,
  (SELECT count(*) FROM latdb_source WHERE run_id = run.id),
  (SELECT count(*) FROM latdb_series WHERE run_id = run.id),
  (SELECT coalesce(sum(coalesce(
            (SELECT sum(n_samples) FROM latdb_distribution WHERE part_id = part.id),
            (SELECT count(*) FROM latdb_part_sample WHERE part_id = part.id))), 0)
   FROM latdb_series AS series CROSS JOIN latdb_part AS part ON part.series_id = series.id
   WHERE series.run_id = run.id),
  (SELECT count(*) FROM latdb_source CROSS JOIN latdb_profile ON source_id = id
   WHERE run_id = run.id)
FROM latdb_run AS run;
