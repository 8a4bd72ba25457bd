SELECT block.part_id, wall_us, kernel_us, sample_id, sample.id, ts, mem_read, mem_write, failed, extra
FROM latdb_block AS block
CROSS JOIN packed_runs_need_latdb_extension(block.data, block.first_id, block.ids) AS sample
WHERE block.packed
UNION ALL
SELECT segment.part_id, sample.*
FROM latdb_segment AS segment
CROSS JOIN latdb_sample AS sample ON sample.id BETWEEN segment.first_id AND segment.last_id;
