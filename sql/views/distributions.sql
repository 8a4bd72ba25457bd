CREATE VIEW distributions (
  -- One row per series and source, or several for a large file. Every aggregate of the extension
  -- takes wall_dist in place of wall_us, and gives the same answer without reading the samples.
  run,        -- The run's name.
  source,     -- The file that the samples came from.
  name,       -- What was measured.
  seq_len,    -- The size of the input, or NULL.
  labels,     -- The series' other dimensions.
  n,          -- Samples with a time.
  n_failed,   -- Failed samples, with or without a time.
  wall_dist,  -- distribution(wall_us). NULL if n is 0.
  wall_order  -- sample_order(wall_us): how the slow samples cluster in time. NULL for a histogram.
) AS
SELECT run.name, source.name, series.name, series.seq_len, series.labels, piece.n, piece.n_failed,
  piece.wall_dist, piece.wall_order
FROM latdb_series AS series
JOIN latdb_run AS run ON run.id = series.run_id
JOIN latdb_piece AS piece ON piece.series_id = series.id
CROSS JOIN latdb_source AS source ON source.id = piece.source_id;
