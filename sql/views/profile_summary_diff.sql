CREATE VIEW profile_summary_diff (
  -- One row per pair of runs that have a profile; filter on base and head. Needs no extension.
  base,                     -- The run compared against.
  head,                     -- The run in question.
  total_ms_base,            -- Elapsed time in base.
  total_ms_head,            -- And in head.
  total_ms_delta,           -- Head minus base, to 1 decimal.
  allocated_objects_base,   -- Objects allocated in base.
  allocated_objects_head,   -- And in head.
  allocated_objects_delta,  -- Head minus base.
  gc_count_minor_base,      -- Minor garbage collections in base.
  gc_count_minor_head,      -- And in head.
  gc_count_minor_delta,     -- Head minus base.
  gc_count_major_base,      -- Major garbage collections in base.
  gc_count_major_head,      -- And in head.
  gc_count_major_delta      -- Head minus base.
) AS
SELECT b.run, h.run, b.total_ms, h.total_ms,
  -- Rounded as in profile_methods, and mirrored below zero.
  (SELECT CASE typeof(x) WHEN 'integer' THEN x
          ELSE sign(x) * (round(abs(x) * 10) + ((round(abs(x) * 10) + 0.5) / 10 <= abs(x))) / 10 END
   FROM (SELECT h.total_ms - b.total_ms AS x)),
  b.allocated_objects, h.allocated_objects, h.allocated_objects - b.allocated_objects,
  b.gc_count_minor, h.gc_count_minor, h.gc_count_minor - b.gc_count_minor,
  b.gc_count_major, h.gc_count_major, h.gc_count_major - b.gc_count_major
FROM profile_summary AS b, profile_summary AS h;
