SELECT part.id AS part_id, coalesce(sample.wall_us, packed.wall_us) AS wall_us,
  coalesce(sample.kernel_us, packed.kernel_us) AS kernel_us,
  coalesce(sample.sample_id, packed.sample_id) AS sample_id, coalesce(sample.id, packed.id) AS id,
  coalesce(sample.ts, packed.ts) AS ts, coalesce(sample.mem_read, packed.mem_read) AS mem_read,
  coalesce(sample.mem_write, packed.mem_write) AS mem_write,
  coalesce(sample.failed, packed.failed) AS failed, coalesce(sample.extra, packed.extra) AS extra
-- As in `samples`. Over a UNION, SQLite would read every part to find one, and might index the
-- rows, which loses their order.
FROM latdb_part AS part
CROSS JOIN json_each('[1, 0]') AS is_packed
LEFT JOIN latdb_block AS block ON block.part_id = iif(is_packed.value, part.id, NULL) AND block.packed
LEFT JOIN latdb_segment AS segment ON segment.part_id = iif(is_packed.value, NULL, part.id)
LEFT JOIN packed_runs_need_latdb_extension(block.data, block.first_id, block.ids) AS packed
LEFT JOIN latdb_sample AS sample ON sample.id BETWEEN segment.first_id AND segment.last_id
WHERE coalesce(sample.id, packed.id) NOT NULL;
