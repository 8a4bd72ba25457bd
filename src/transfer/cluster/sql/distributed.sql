-- On every node of a cluster.

CREATE TABLE IF NOT EXISTS {database}.latdb_sample_all AS {database}.latdb_sample
ENGINE = Distributed({cluster}, {name}, latdb_sample, intHash32(source + part) + intDiv(position, 65536));

CREATE TABLE IF NOT EXISTS {database}.latdb_piece_all AS {database}.latdb_piece
ENGINE = Distributed({cluster}, {name}, latdb_piece, id);

CREATE TABLE IF NOT EXISTS {database}.latdb_commit_all AS {database}.latdb_commit
ENGINE = Distributed({cluster}, {name}, latdb_commit, slot);

CREATE TABLE IF NOT EXISTS {database}.latdb_format_all AS {database}.latdb_format
ENGINE = Distributed({cluster}, {name}, latdb_format, slot);
