CREATE TABLE latdb_budget (
  -- How much slower a statistic of some series may get. The columns are those of `budgets`.
  id      INTEGER PRIMARY KEY,
  pattern TEXT NOT NULL,
  stat    TEXT NOT NULL,
  budget  TEXT NOT NULL,
  UNIQUE (stat, pattern)
);
