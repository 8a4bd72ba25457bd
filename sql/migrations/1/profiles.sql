CREATE TABLE latdb_profile (
  -- The profile that a source holds. Those of one run all have the same event and unit.
  source_id         INTEGER PRIMARY KEY REFERENCES latdb_source,
  event             TEXT NOT NULL,     -- What was sampled: cpu, wall, cycles, alloc_space.
  unit              TEXT NOT NULL,     -- Of the weights. Time is always 'ns'.
  weight            INTEGER NOT NULL,  -- The sum over its stacks.
  -- What the profiler says of the whole execution, or NULL. Untyped, so that 100.0 stays a real.
  total_ms,
  cpu_ms,
  allocated_objects,
  gc_count_minor,
  gc_count_major
);

CREATE TABLE latdb_frame (
  -- Shared by all profiles.
  id        INTEGER PRIMARY KEY,
  name      TEXT NOT NULL,
  file      TEXT NOT NULL,  -- The source file or binary, or ''.
  name_json TEXT NOT NULL,  -- json_quote(name), which SQLite 3.40 refuses in an untrusted view.
  UNIQUE (name, file)
);

CREATE TABLE latdb_stack (
  -- A distinct stack of a profile. Ids rise in order of first appearance.
  id        INTEGER PRIMARY KEY,
  source_id INTEGER NOT NULL REFERENCES latdb_profile,
  weight    INTEGER NOT NULL,
  frame_ids TEXT NOT NULL  -- A JSON array of latdb_frame's ids, root first.
);
CREATE INDEX latdb_stack_by_source ON latdb_stack (source_id);

CREATE TABLE latdb_frame_weight (
  -- Each frame that a profile uses, with sums over its stacks, so that reports read no stack.
  source_id    INTEGER NOT NULL REFERENCES latdb_profile,
  frame_id     INTEGER NOT NULL REFERENCES latdb_frame,
  self_weight  INTEGER,           -- Of the stacks that end in it; NULL if none does.
  total_weight INTEGER NOT NULL,  -- Of the stacks in which it is the outermost frame of its name.
  PRIMARY KEY (source_id, frame_id)
) WITHOUT ROWID;
CREATE INDEX latdb_frame_weight_by_frame ON latdb_frame_weight (frame_id);
