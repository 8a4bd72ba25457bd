CREATE VIEW latency_gate (
  -- One row per pair of runs, series of either and statistic; filter on base and head.
  base,          -- The run compared against.
  head,          -- The run in question.
  name,          -- What was measured.
  seq_len,       -- The size of the input, or NULL.
  labels,        -- The series' other dimensions.
  stat,          -- p50, p99, another percentile that has a stored budget, or for paired runs slow.
  base_us,       -- Its value in base: the median over the sources, if there are several.
  head_us,       -- And in head. Both are NULL for slow, which is a count.
  delta_pct,     -- The estimated change, in percent of base. A change from zero has none.
  low_pct,       -- The lower end of the change's interval; NULL if unbounded.
  high_pct,      -- The upper end.
  evidence,      -- 'sources', or 'samples' if noise between executions is unmeasured.
  verdict,       -- ok, improved, regressed, now_failing, inconclusive, too_few_samples, added
                 -- or removed.
  note,          -- The reason for the verdict, or what would settle it; often NULL.
  budget,        -- The budget that applies, as in `budgets`.
  over_budget,   -- 1 if the estimate is over budget, whether or not that is proven.
  method,        -- faster_halves, hodges_lehmann, welch, prediction or order_statistics.
  confidence,    -- Of this interval: 1 - 0.05 / the comparisons between the two runs.
  n_base,        -- Samples with a time in base.
  n_head,        -- And in head.
  sources_base,  -- Sources with such samples in base.
  sources_head,  -- And in head.
  rounds,        -- If the series is paired, the rounds on which the verdict rests; else NULL.
  base_slow,     -- For slow: the median count, over base's sources, of samples that took over 1.5
  head_slow      -- times their source's median. And over head's.
) AS
SELECT base, head, name, seq_len, labels, stat,
  iif(stat = 'slow', NULL, change_value(c, 'base')), iif(stat = 'slow', NULL, change_value(c, 'head')),
  change_value(c, 'delta_pct'), change_value(c, 'low_pct'), change_value(c, 'high_pct'),
  change_value(c, 'evidence'),
  -- Readers give this name to a failure that belongs to no one series, so base never has it sound.
  iif(name = '(execution failed)' AND change_value(c, 'verdict') = 'added', 'now_failing',
      change_value(c, 'verdict')),
  iif(name = '(execution failed)', 'the tool failed outside any benchmark', change_value(c, 'note')),
  budget,
  change_value(c, 'over_budget'), change_value(c, 'method'), confidence,
  change_value(c, 'n_base'), change_value(c, 'n_head'),
  change_value(c, 'sources_base'), change_value(c, 'sources_head'), change_value(c, 'rounds'),
  iif(stat = 'slow', change_value(c, 'base'), NULL), iif(stat = 'slow', change_value(c, 'head'), NULL)
-- No two rows are alike. DISTINCT stops SQLite from computing a blob again for each use, and unlike
-- GROUP BY lets a filter through to the subqueries below it.
FROM (
  SELECT DISTINCT base, head, name, seq_len, labels, stat, budget, confidence,
    percentile_change(b, h, stat, budget) AS c
  FROM (
    SELECT DISTINCT runs.base, runs.head, name, seq_len, labels, confidence, is_raced,
      coalesce(head_series_id, base_series_id) AS series_id,
      (SELECT evidence(wall_dist, piece.source_id, stats, confidence, wall_order, n_samples,
                       n_failed, race, round, looks)
       FROM latdb_piece AS piece
       LEFT JOIN latdb_round AS raced ON raced.source_id = iif(is_raced, piece.source_id, NULL)
       WHERE series_id = base_series_id) AS b,
      (SELECT evidence(wall_dist, piece.source_id, stats, confidence, wall_order, n_samples,
                       n_failed, race, round, looks)
       FROM latdb_piece AS piece
       LEFT JOIN latdb_round AS raced ON raced.source_id = iif(is_raced, piece.source_id, NULL)
       WHERE series_id = head_series_id) AS h
    FROM latdb_gate_pair AS runs
    CROSS JOIN latdb_series_pair AS pair ON pair.base = runs.base AND pair.head = runs.head
  ) AS side
  CROSS JOIN latdb_gate_budget AS gated ON gated.series_id = side.series_id
  WHERE iif(stat = 'slow', is_raced AND budget GLOB '*%', budget IS NOT NULL)
)
-- A series that is not paired, or has a median of 0, has no slow.
WHERE stat <> 'slow' OR c IS NOT NULL;
