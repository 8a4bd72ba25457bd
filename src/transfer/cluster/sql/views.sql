-- On every node, for users' own SQL. latdb reads neither.

CREATE VIEW IF NOT EXISTS {database}.counted_samples AS
SELECT run, source, name, seq_len, labels,
  if(isNaN(raw_id), NULL, raw_id) AS sample_id,
  if(isNaN(raw_ts), NULL, raw_ts) AS ts,
  if(isNaN(raw_wall), NULL, raw_wall) AS wall_us,
  if(isNaN(raw_kernel), NULL, raw_kernel) AS kernel_us,
  if(isNaN(raw_read), NULL, raw_read) AS mem_read,
  if(isNaN(raw_write), NULL, raw_write) AS mem_write,
  failed,
  if(raw_extra = '', NULL, raw_extra) AS extra,
  id, copies
FROM (
  SELECT push, run, name, seq_len, labels, sample_id AS raw_id, ts AS raw_ts, wall_us AS raw_wall,
    kernel_us AS raw_kernel, mem_read AS raw_read, mem_write AS raw_write, failed,
    extra AS raw_extra, intDiv(intHash64(source + part), 4) + position AS id, copies
  FROM {database}.latdb_sample{all}
) AS stored
ALL INNER JOIN (
  SELECT arrayJoin(live_pushes) AS push, source
  FROM (
    SELECT run, max(epoch) AS live_epoch,
      argMax(pushes, (epoch, progress, version, id)) AS live_pushes,
      argMax(value, (epoch, progress, version, id, value)) AS source
    FROM {database}.latdb_commit{all} WHERE kind = 3 GROUP BY run, key
  ) AS latest
  ALL LEFT JOIN (
    SELECT run, max(epoch) AS removal FROM {database}.latdb_commit{all} WHERE kind = 0 GROUP BY run
  ) AS removed USING run
  WHERE live_epoch >= ifNull(removal, 0)
) AS live USING push;

CREATE VIEW IF NOT EXISTS {database}.samples AS
SELECT run, source, name, seq_len, labels, sample_id, ts, wall_us, kernel_us, mem_read, mem_write,
  failed, extra, first_id + arrayJoin(range(copies)) AS id
FROM (
  SELECT run, source, name, seq_len, labels, sample_id, ts, wall_us, kernel_us, mem_read, mem_write,
    failed, extra, id AS first_id, copies
  FROM {database}.counted_samples
);
