CREATE VIEW latency_gate (
  -- One row per pair of runs, series of either and statistic; filter on base and head.
  base,          -- The run compared against.
  head,          -- The run in question.
  name,          -- What was measured.
  seq_len,       -- The size of the input, or NULL.
  labels,        -- The series' other dimensions.
  stat,          -- p50, p99, another percentile or failed if it has a budget, or for paired runs slow.
  base_us,       -- Its value in base: that of a typical source, if there are several.
  head_us,       -- And in head. Both are NULL for slow and failed, which are no times.
  delta_pct,     -- The change between them, in percent of base. A change from zero has none.
  low_pct,       -- The lower end of the change's interval; NULL if unbounded.
  high_pct,      -- The upper end.
  evidence,      -- 'sources', or 'samples' if noise between executions is unmeasured, or 'exact'.
  verdict,       -- ok, improved, faster, regressed, slower, now_failing, inconclusive,
                 -- too_few_samples, added or removed.
  note,          -- The reason for the verdict, or what would settle it; often NULL.
  budget,        -- The budget that applies, as in `budgets`.
  over_budget,   -- 1 if the estimate is over budget, whether or not that is proven.
  method,        -- faster_halves, pair_differences, hodges_lehmann, welch, prediction,
                 -- order_statistics or exact.
  confidence,    -- Of this interval: 1 - 0.05 / the comparisons between the two runs; with duets 0.01.
  n_base,        -- Samples with a time in base.
  n_head,        -- And in head.
  sources_base,  -- Sources with such samples in base. Appended logs count together as one.
  sources_head,  -- And in head.
  rounds,        -- If the series is paired, the rounds on which the verdict rests; else NULL.
  base_slow,     -- For slow: how many samples of a typical source of base took over 1.5 times its
  head_slow,     -- median. And of head.
  base_failed_pct, -- For failed: the share of base's samples that failed.
  head_failed_pct, -- And of head's.
  proven         -- 'worse' or 'better' if head is proven to differ, by however little; else NULL.
) AS
SELECT base, head, name, seq_len, labels, stat,
  iif(stat GLOB 'p*', change_value(c, 'base'), NULL), iif(stat GLOB 'p*', change_value(c, 'head'), NULL),
  change_value(c, 'delta_pct'), iif(doubt IS NULL, change_value(c, 'low_pct'), NULL),
  iif(doubt IS NULL, change_value(c, 'high_pct'), NULL),
  change_value(c, 'evidence'),
  -- Readers give this name to a failure that belongs to no one series, so base never has it sound.
  iif(name = '(execution failed)' AND change_value(c, 'verdict') IN ('added', 'regressed'), 'now_failing',
      iif(doubt IS NULL, change_value(c, 'verdict'), 'inconclusive')),
  iif(name = '(execution failed)', 'the tool failed outside any benchmark', ifnull(doubt, change_value(c, 'note'))),
  budget,
  change_value(c, 'over_budget'), change_value(c, 'method'), confidence,
  change_value(c, 'n_base'), change_value(c, 'n_head'),
  change_value(c, 'sources_base'), change_value(c, 'sources_head'), change_value(c, 'rounds'),
  iif(stat = 'slow', change_value(c, 'base'), NULL), iif(stat = 'slow', change_value(c, 'head'), NULL),
  iif(stat = 'failed', change_value(c, 'base'), NULL), iif(stat = 'failed', change_value(c, 'head'), NULL),
  iif(doubt IS NULL, change_value(c, 'proven'), NULL)
-- No two rows are alike. DISTINCT stops SQLite from computing a blob again for each use, and unlike
-- GROUP BY lets a filter through to the subqueries below it.
FROM (
  SELECT *, CASE WHEN new_status NOT NULL
    AND change_value(c, 'verdict') IN ('ok', 'faster', 'improved', 'inconclusive')
    THEN 'only head has ' || new_status || ', which may be a failure; --failed says which are' END AS doubt
FROM (
  SELECT DISTINCT base, head, name, seq_len, labels, stat, budget, confidence, new_status,
    percentile_change(b, h, stat, iif(budget = '', '5%', budget), kind,
      -- Stated noise is that of the usual series, and not of a rare one with a sample or two.
      iif(length < 6 AND greatest_length >= 6, 0, noise_pct),
      has_failure_budget,
      CASE WHEN budget GLOB '[0-9]*[^%]' OR budget GLOB '[0-9]' THEN
        CASE WHEN NOT has_failure_budget AND EXISTS (
            SELECT 1 FROM latdb_piece WHERE series_id = head_series_id AND n_failed > 0) THEN
          (SELECT distribution(wall_dist) FROM latdb_success WHERE series_id = head_series_id)
        END
      END, scatter) AS c
  FROM (
    SELECT DISTINCT runs.base, runs.head, name, seq_len, labels, confidence, is_raced, greatest_length,
      scatter, head_series_id, coalesce(head_series_id, base_series_id) AS series_id,
      max(ifnull((SELECT length FROM latdb_series_length WHERE series_id = base_series_id), 0),
          ifnull((SELECT length FROM latdb_series_length WHERE series_id = head_series_id), 0)) AS length,
      CASE WHEN EXISTS (SELECT 1 FROM latdb_gate_rule WHERE stat = 'failed')
        THEN EXISTS (SELECT 1 FROM latdb_gate_budget WHERE series_id = head_series_id AND stat = 'failed')
        ELSE 0 END AS has_failure_budget,
      (SELECT min(status) FROM latdb_unknown_status WHERE series_id = head_series_id AND status NOT IN (
         SELECT key FROM sources, json_each(unknown_statuses) WHERE run = runs.base)) AS new_status,
      (SELECT evidence(wall_dist, execution, stats, confidence, wall_order, n_samples,
                       n_failed, race, round, looks, duet)
       FROM latdb_piece AS piece CROSS JOIN latdb_execution USING (source_id)
       LEFT JOIN latdb_round AS raced ON raced.source_id = iif(is_raced, piece.source_id, NULL)
       WHERE series_id = base_series_id) AS b,
      (SELECT evidence(wall_dist, execution, stats, confidence, wall_order, n_samples,
                       n_failed, race, round, looks, duet)
       FROM latdb_piece AS piece CROSS JOIN latdb_execution USING (source_id)
       LEFT JOIN latdb_round AS raced ON raced.source_id = iif(is_raced, piece.source_id, NULL)
       WHERE series_id = head_series_id) AS h
    FROM latdb_gate_pair AS runs
    CROSS JOIN latdb_series_pair AS pair ON pair.base = runs.base AND pair.head = runs.head
  ) AS side
  CROSS JOIN latdb_gate_budget AS gated ON gated.series_id = side.series_id
  WHERE (stat <> 'slow' OR is_raced) AND (NOT needs_tail OR length > 1)
))
-- A series that is not paired, or has a median of 0, has no slow.
WHERE stat <> 'slow' OR c IS NOT NULL;
