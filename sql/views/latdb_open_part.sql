CREATE VIEW latdb_open_part AS
-- Internal. The parts that INSERT INTO samples may add to. Inserting one makes what it lacks.
SELECT run.name AS run, source.inserted_as AS source, series.name, series.seq_len, series.labels,
  part.id AS part_id
FROM latdb_run AS run
CROSS JOIN latdb_source AS source ON source.run_id = run.id AND source.inserted_as NOT NULL
CROSS JOIN latdb_series AS series ON series.run_id = run.id
CROSS JOIN latdb_part AS part ON part.series_id = series.id AND part.source_id = source.id;
