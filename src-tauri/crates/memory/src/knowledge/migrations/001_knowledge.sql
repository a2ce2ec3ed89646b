-- `identity` ties an index to this file. `removals` counts documents that have gone, so that it knows when to look.
CREATE TABLE state (identity TEXT NOT NULL, removals INTEGER NOT NULL) STRICT;
INSERT INTO state VALUES (hex(randomblob(8)), 0);

-- Never updated. One goes when no document, checkpoint or citation has it.
CREATE TABLE snapshots (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, text TEXT NOT NULL) STRICT;
CREATE TABLE cited (snapshot INTEGER PRIMARY KEY) STRICT;

-- What is searched. A key is a file's absolute path, `runs/ID.md` or `page:NAME`. A change makes a new row.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    snapshot INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX documents_by_snapshot ON documents (snapshot);

CREATE TABLE pages (name TEXT PRIMARY KEY, used_at INTEGER, body TEXT NOT NULL) STRICT;

CREATE TABLE changesets (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, status TEXT NOT NULL, body TEXT NOT NULL) STRICT;
CREATE INDEX changesets_by_status ON changesets (status);

CREATE TABLE checkpoints (name TEXT PRIMARY KEY, at INTEGER NOT NULL, pages TEXT NOT NULL) STRICT;
CREATE TABLE checkpointed (checkpoint TEXT NOT NULL, path TEXT NOT NULL, snapshot INTEGER NOT NULL) STRICT;
CREATE INDEX checkpointed_by_snapshot ON checkpointed (snapshot);

-- What Reeve measured: each a line of a run's report.
CREATE TABLE observations (report TEXT NOT NULL, line INTEGER NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL, at INTEGER NOT NULL) STRICT;

CREATE TABLE packs (position INTEGER PRIMARY KEY, operation TEXT NOT NULL, body TEXT NOT NULL) STRICT;
CREATE TABLE jobs (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, body TEXT NOT NULL) STRICT;
CREATE TABLE watched (path TEXT PRIMARY KEY) STRICT;
