CREATE TABLE teams (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- Each factory that a run has started with, by its digest.
CREATE TABLE pinned_factories (digest TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

ALTER TABLE spend ADD COLUMN team TEXT;
