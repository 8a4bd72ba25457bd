CREATE TABLE latdb_route (
  -- The routes that later files follow. The columns are those of `routes`, but `kind` may also be
  -- 'removed': the route was learned wrongly, and is not learned again.
  route    TEXT PRIMARY KEY,
  kind     TEXT NOT NULL CHECK (kind IN ('seen', 'learned', 'removed', 'given')),
  requests INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
