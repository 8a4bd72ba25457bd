CREATE VIEW routes (
  -- One row per route that the database knows. Needs no extension.
  route,    -- The name that its requests get.
  kind,     -- 'given' by --route, 'learned' from the many names in the place of its :id, or 'seen'.
  requests  -- How many were read that got another answer than 404, in all runs.
) AS
SELECT route, iif(kind = 'removed', 'seen', kind), requests FROM latdb_route
WHERE kind <> 'removed' OR requests > 0;
