-- A row with no operation is the gate's, or was given up before its teardown had passed.
CREATE TABLE slots (number INTEGER PRIMARY KEY, workspace TEXT NOT NULL, operation TEXT) STRICT;

-- How long the gate's commands took when they passed.
CREATE TABLE timings (position INTEGER PRIMARY KEY, command TEXT NOT NULL, ms INTEGER NOT NULL) STRICT;
CREATE INDEX timings_by_command ON timings (command);
