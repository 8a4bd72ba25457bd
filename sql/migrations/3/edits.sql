-- A new random number whenever SQL changes the source's samples, so that a copy can be told apart.
ALTER TABLE latdb_source ADD COLUMN edit INTEGER;
