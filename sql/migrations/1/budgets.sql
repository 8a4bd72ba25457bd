CREATE TABLE latdb_budget (
  -- How much slower a statistic of some series may get. The columns are those of `budgets`.
  id      INTEGER PRIMARY KEY,
  pattern TEXT NOT NULL,
  stat    TEXT NOT NULL,
  budget  TEXT NOT NULL,
  -- Only the star is special in a pattern, since names hold brackets and question marks.
  as_glob TEXT AS (replace(replace(pattern, '[', '[[]'), '?', '[?]')) STORED,
  UNIQUE (stat, pattern)
);
