CREATE VIEW profile_diff (
  -- One row per pair of runs that have a profile, and method in the profile_report of either;
  -- filter on base and head. A side that lacks the method has zeros. Needs no extension.
  base,              -- The run compared against.
  head,              -- The run in question.
  method,            -- The function's name.
  self_pct_base,     -- Its self_pct in base.
  self_pct_head,     -- And in head.
  delta_pt,          -- Head minus base, in points, after each was rounded.
  self_ms_base,      -- Its self_ms in base; NULL if the weights are not time.
  self_ms_head,      -- And in head.
  self_weight_base,  -- Its self_weight in base.
  self_weight_head,  -- And in head.
  weight_delta_pct   -- The change of that, in percent of base. NULL from zero, or between events.
) AS
-- Rounded as in profile_methods, over which a filter on base and head would not reach the index.
SELECT base, head, method, hundredths_base / 100, hundredths_head / 100,
  (hundredths_head - hundredths_base) / 100,
  CASE unit_base WHEN 'ns' THEN (weight_base + 50000) / 100000 / 10.0 END,
  CASE unit_head WHEN 'ns' THEN (weight_head + 50000) / 100000 / 10.0 END,
  weight_base, weight_head,
  CASE WHEN is_alike THEN (weight_head - weight_base) * 100.0 / weight_base END
FROM (
  SELECT *, round(x * 100) + ((round(x * 100) + 0.5) / 100 <= x) AS hundredths_base,
    round(y * 100) + ((round(y * 100) + 0.5) / 100 <= y) AS hundredths_head
  FROM (
    SELECT b.run AS base, h.run AS head, frame.name AS method,
      b.unit AS unit_base, h.unit AS unit_head, b.event = h.event AND b.unit = h.unit AS is_alike,
      sum(self_weight * (either.run = b.run)) AS weight_base,
      sum(self_weight * (either.run = h.run)) AS weight_head,
      sum(self_weight * (either.run = b.run)) * 100.0 / max(b.run_weight, 1) AS x,
      sum(self_weight * (either.run = h.run)) * 100.0 / max(h.run_weight, 1) AS y
    FROM latdb_run_profile AS b
    CROSS JOIN latdb_run_profile AS h
    CROSS JOIN latdb_run_profile AS either ON either.run IN (b.run, h.run)
    CROSS JOIN latdb_frame_weight AS used ON used.source_id = either.source_id
    CROSS JOIN latdb_frame AS frame ON frame.id = used.frame_id
    WHERE b.is_first AND h.is_first AND self_weight IS NOT NULL
    GROUP BY b.run, h.run, frame.name));
