CREATE TABLE latdb_budget (
  -- How much slower a statistic of some series may get. The columns are those of `budgets`.
  id      INTEGER PRIMARY KEY,
  pattern TEXT NOT NULL,
  stat    TEXT NOT NULL,
  budget  TEXT NOT NULL,
  -- Only the star is special in a pattern, since names hold brackets and question marks.
  as_glob TEXT AS (replace(replace(pattern, '[', '[[]'), '?', '[?]')) STORED,
  UNIQUE (stat, pattern),
  CONSTRAINT "a stat is written as p50 or p99.9" CHECK (
    rtrim(stat, '0123456789.') = 'p' AND stat NOT GLOB '*.*[.0]' AND stat NOT GLOB '*.*.*'
    AND (stat GLOB 'p[1-9]' OR stat GLOB 'p[1-9][0-9]' OR stat GLOB 'p[0-9].?*'
      OR stat GLOB 'p[1-9][0-9].?*')),
  CONSTRAINT "a budget is written as 10%, +5ms or 250ms" CHECK (
    ltrim(budget, '+0123456789.') IN ('%', 'ns', 'us', 'ms', 's')
    AND ltrim(budget, '+') GLOB '[0-9]*' AND budget NOT GLOB '?*+*' AND budget NOT GLOB '*.*.*')
);
