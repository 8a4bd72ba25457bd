CREATE VIEW runs (
  -- One row per run. Needs no extension.
  name,        -- The run's name.
  created_at,  -- When it was first ingested, or the time given with --at. UTC.
  tags,        -- A JSON object of strings.
  sources,     -- How many files it holds.
  series,      -- How many series.
  samples,     -- How many samples, with or without a time.
  profiles,    -- How many of its files are profiles.
  packed       -- How many of its samples are packed.
) AS
SELECT run.name, run.created_at, run.tags,
  (SELECT count(*) FROM latdb_source WHERE run_id = run.id),
  (SELECT count(*) FROM latdb_series WHERE run_id = run.id),
  (SELECT coalesce(sum(coalesce(
            (SELECT sum(n_samples) FROM latdb_distribution WHERE part_id = part.id),
            (SELECT coalesce(sum(n_samples), 0) FROM latdb_block WHERE part_id = part.id AND packed)
            + (SELECT count(*) FROM latdb_segment AS segment CROSS JOIN latdb_sample AS sample
               ON sample.id BETWEEN first_id AND last_id WHERE part_id = part.id))), 0)
   FROM latdb_series AS series CROSS JOIN latdb_part AS part ON part.series_id = series.id
   WHERE series.run_id = run.id),
  (SELECT count(*) FROM latdb_source CROSS JOIN latdb_profile ON source_id = id
   WHERE run_id = run.id),
  (SELECT coalesce(sum(n_samples), 0) FROM latdb_series AS series
   CROSS JOIN latdb_part AS part ON part.series_id = series.id
   CROSS JOIN latdb_block ON part_id = part.id
   WHERE series.run_id = run.id AND packed AND EXISTS (SELECT 1 FROM latdb_block WHERE packed))
FROM latdb_run AS run;
