CREATE TABLE teams (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- Each factory that a run has started with, by its digest.
CREATE TABLE pinned_factories (digest TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

ALTER TABLE spend ADD COLUMN team TEXT;

CREATE TABLE schedules (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- Their URLs are secrets, and are in files of their own.
CREATE TABLE webhooks (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- What is still to be sent. A row that is `sending` when a supervisor starts may have arrived.
CREATE TABLE letters (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook TEXT NOT NULL,
    sending INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

-- Those that a person has labelled.
CREATE TABLE cases (id TEXT PRIMARY KEY, workspace TEXT NOT NULL, body TEXT NOT NULL) STRICT;

-- `unwritten` is set from a promotion or a rollback until the private settings have the text.
CREATE TABLE improvements (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    unwritten INTEGER NOT NULL,
    body TEXT NOT NULL
) STRICT;

-- Every content that a factory in the library has had. No row is ever changed.
CREATE TABLE factory_versions (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;

CREATE TABLE factory_drafts (operation TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
