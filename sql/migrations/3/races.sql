-- 1 for a round of a race in which both sides ran at once, on one core. Otherwise NULL.
ALTER TABLE latdb_source ADD COLUMN duet INTEGER;
