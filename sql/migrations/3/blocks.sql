-- Every block is now complete. A cache of format 2 that has an `extra` at all has an empty column
-- of one of these names, each of which follows its length.
DELETE FROM latdb_block
WHERE NOT packed AND (instr(data, x'066c61796f757400') OR instr(data, x'05657874726100'));
