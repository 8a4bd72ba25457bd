-- A budget in percent may be for `slow` too. SQLite's manual allows loosening a constraint in place,
-- which, unlike making the table again, spares any trigger or index of the user's.
PRAGMA writable_schema = ON;
UPDATE sqlite_schema SET sql = replace(sql, 'rtrim(stat, ',
  'stat = ''slow'' AND budget GLOB ''*%'' OR rtrim(stat, ')
WHERE type = 'table' AND name = 'latdb_budget';
PRAGMA writable_schema = RESET;

-- For a source that is a round of a race: an identifier that the race's two runs share,
ALTER TABLE latdb_source ADD COLUMN race TEXT;
-- the round, from 1,
ALTER TABLE latdb_source ADD COLUMN round INTEGER;
-- and how many looks at the rounds the race planned. Otherwise all three are NULL.
ALTER TABLE latdb_source ADD COLUMN looks INTEGER;
