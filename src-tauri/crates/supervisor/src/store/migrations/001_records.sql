-- Each `body` is a record of the contracts, as JSON. The other columns exist to find it by.

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    git_dir TEXT NOT NULL UNIQUE,
    removed INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

CREATE TABLE profiles (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

CREATE TABLE operations (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    profile TEXT NOT NULL,
    status TEXT NOT NULL,
    ended INTEGER NOT NULL,
    status_at INTEGER NOT NULL,
    search TEXT NOT NULL,
    body TEXT NOT NULL
) STRICT;
CREATE INDEX operations_by_ended ON operations (ended, status_at);
CREATE INDEX operations_by_workspace ON operations (workspace, position);

-- Every approval that was ever opened, so that a late answer can be told from a wrong id.
CREATE TABLE approvals (id TEXT PRIMARY KEY, operation TEXT NOT NULL, answer TEXT) STRICT;

CREATE TABLE reviews (operation TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- Effects with an intent in the journal and no outcome yet.
CREATE TABLE open_effects (id TEXT PRIMARY KEY, operation TEXT NOT NULL, body TEXT NOT NULL) STRICT;

-- Replies to mutations, by idempotency key.
CREATE TABLE requests (key TEXT PRIMARY KEY, at INTEGER NOT NULL, digest TEXT NOT NULL, reply TEXT NOT NULL) STRICT;
CREATE INDEX requests_by_age ON requests (at);

CREATE TABLE journal (
    seq INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    operation TEXT,
    privacy TEXT NOT NULL,
    digest TEXT NOT NULL,
    hash TEXT NOT NULL,
    -- The chain covers only its digest, so the content can be dropped without breaking the chain.
    event TEXT
) STRICT;
CREATE INDEX journal_by_operation ON journal (operation, seq);
