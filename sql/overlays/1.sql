-- Makes the tables of format 1 look like the current ones to one connection, and leaves the file
-- as it is. What sql/migrations would add is made up here.

CREATE TEMP VIEW latdb_source AS
SELECT *, '{}' AS plan, '{}' AS unknown_statuses, NULL AS race, NULL AS round, NULL AS looks,
  NULL AS size
FROM main.latdb_source;

CREATE TEMP VIEW latdb_part AS
SELECT *, EXISTS (
  SELECT 1 FROM main.latdb_source AS source, main.latdb_series AS series
  WHERE source.id = source_id AND format = 'jmh'
    AND series.id = series_id AND instr(labels, '"mode":"sample"')) AS unordered
FROM main.latdb_part;

CREATE TEMP TABLE latdb_block (id, part_id, first_id, last_id, n_samples, packed, ids, data);
CREATE TEMP TABLE latdb_mark (
  id, source_id, end_offset, n_lines, head_offset, head, records_offset, records, tail_offset, tail,
  opening_start, opening_end, lines_before_opening, archive_bytes);
CREATE TEMP TABLE latdb_summary (
  series_id, n, n_failed, min_us, p50_us, p95_us, p99_us, max_us, mean_us, std_us);
