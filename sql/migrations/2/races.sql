-- For a source that is a round of a race: an identifier that the race's two runs share,
ALTER TABLE latdb_source ADD COLUMN race TEXT;
-- the round, from 1,
ALTER TABLE latdb_source ADD COLUMN round INTEGER;
-- and how many looks at the rounds the race planned. Otherwise all three are NULL.
ALTER TABLE latdb_source ADD COLUMN looks INTEGER;

-- A budget may now be for `slow`, and SQLite changes a constraint only by making the table again.
CREATE TEMP TABLE latdb_kept_budget AS SELECT id, pattern, stat, budget FROM latdb_budget;
DROP TABLE latdb_budget;
CREATE TABLE latdb_budget (
  -- How much slower a statistic of some series may get. The columns are those of `budgets`.
  id      INTEGER PRIMARY KEY,
  pattern TEXT NOT NULL,
  stat    TEXT NOT NULL,
  budget  TEXT NOT NULL,
  -- Only the star is special in a pattern, since names hold brackets and question marks.
  as_glob TEXT AS (replace(replace(pattern, '[', '[[]'), '?', '[?]')) STORED,
  UNIQUE (stat, pattern),
  CONSTRAINT "a stat is written as p50 or p99.9, or is slow with a budget in percent" CHECK (
    stat = 'slow' AND budget GLOB '*%' OR
    rtrim(stat, '0123456789.') = 'p' AND stat NOT GLOB '*.*[.0]' AND stat NOT GLOB '*.*.*'
    AND (stat GLOB 'p[1-9]' OR stat GLOB 'p[1-9][0-9]' OR stat GLOB 'p[0-9].?*'
      OR stat GLOB 'p[1-9][0-9].?*')),
  CONSTRAINT "a budget is written as 10%, +5ms or 250ms" CHECK (
    ltrim(budget, '+0123456789.') IN ('%', 'ns', 'us', 'ms', 's')
    AND ltrim(budget, '+') GLOB '[0-9]*' AND budget NOT GLOB '?*+*' AND budget NOT GLOB '*.*.*')
);
INSERT INTO latdb_budget (id, pattern, stat, budget) SELECT * FROM latdb_kept_budget;
DROP TABLE latdb_kept_budget;
