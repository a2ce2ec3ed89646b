CREATE TABLE teams (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- Each factory that a run has started with, by its digest.
CREATE TABLE pinned_factories (digest TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

ALTER TABLE spend ADD COLUMN team TEXT;

-- Every content that a factory in the library has had. No row is ever changed.
CREATE TABLE factory_versions (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    body TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;

CREATE TABLE factory_drafts (operation TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
