CREATE VIEW latdb_run_pair AS
-- Internal. Every two runs, and whether they share a race.
SELECT base.name AS base, head.name AS head, base.id AS base_id, head.id AS head_id,
  EXISTS (SELECT race FROM latdb_round WHERE run_id = base.id
          INTERSECT SELECT race FROM latdb_round WHERE run_id = head.id) AS is_raced
FROM latdb_run AS base JOIN latdb_run AS head;
