-- While some run is packed, the view of this name begins with this.
SELECT run.name, source.name, series.name, series.seq_len, series.labels, sample.sample_id,
  sample.ts, sample.wall_us, sample.kernel_us, sample.mem_read, sample.mem_write, sample.failed,
  sample.extra, sample.id
FROM latdb_series AS series
JOIN latdb_run AS run ON run.id = series.run_id
CROSS JOIN latdb_part AS part ON part.series_id = series.id
CROSS JOIN latdb_source AS source ON source.id = part.source_id
CROSS JOIN latdb_block AS block ON block.part_id = part.id AND block.packed
CROSS JOIN packed_runs_need_latdb_extension(block.data, block.first_id, block.ids) AS sample;
