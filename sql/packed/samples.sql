SELECT run.name, source.name, series.name, series.seq_len, series.labels,
  coalesce(sample.sample_id, packed.sample_id), coalesce(sample.ts, packed.ts),
  CAST(coalesce(sample.wall_us, packed.wall_us) AS NUMERIC),
  CAST(coalesce(sample.kernel_us, packed.kernel_us) AS NUMERIC),
  coalesce(sample.mem_read, packed.mem_read), coalesce(sample.mem_write, packed.mem_write),
  coalesce(sample.failed, packed.failed), coalesce(sample.extra, packed.extra),
  CAST(coalesce(sample.id, packed.id) AS INTEGER)
-- Every series has a run. The RIGHT JOIN makes SQLite gather and index these rows when a query joins
-- them to an earlier table, where it would otherwise read them all again for each row of that.
FROM latdb_run AS run
RIGHT JOIN latdb_series AS series ON run.id = series.run_id
CROSS JOIN latdb_part AS part ON part.series_id = series.id
CROSS JOIN latdb_source AS source ON source.id = part.source_id
-- Each part is gone through twice: for its packed blocks, and for its rows. Over a UNION of those,
-- SQLite would work out every column of every sample, and sort them all for a GROUP BY.
CROSS JOIN json_each('[1, 0]') AS is_packed
LEFT JOIN latdb_block AS block ON block.part_id = iif(is_packed.value, part.id, NULL) AND block.packed
LEFT JOIN latdb_segment AS segment ON segment.part_id = iif(is_packed.value, NULL, part.id)
  AND EXISTS (SELECT 1 FROM latdb_sample WHERE id BETWEEN segment.first_id AND segment.last_id)
LEFT JOIN packed_runs_need_latdb_extension(block.data, block.first_id, block.ids) AS packed
LEFT JOIN latdb_sample AS sample ON sample.id BETWEEN segment.first_id AND segment.last_id
-- Repeating the condition lets newer SQLite make that an inner join again, which needs no sort.
WHERE run.id = series.run_id AND coalesce(block.part_id, segment.part_id) NOT NULL;
