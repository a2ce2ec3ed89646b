-- What each instance spent on each day, by the machine's time zone. A null `usd` is unknown, not zero.
CREATE TABLE spend (
    day TEXT NOT NULL,
    instance TEXT NOT NULL,
    workspace TEXT NOT NULL,
    profile TEXT NOT NULL,
    subscription INTEGER NOT NULL,
    estimated INTEGER NOT NULL,
    usd REAL,
    tokens REAL NOT NULL,
    time_ms REAL NOT NULL,
    PRIMARY KEY (day, instance)
) STRICT;

INSERT INTO spend
SELECT date((value ->> 'started_at') / 1000, 'unixepoch', 'localtime'), value ->> 'id', workspace, value ->> 'profile',
       coalesce(value ->> 'account' LIKE '% subscription (%', 0), 0, value ->> '$.usage.cost_usd',
       (value ->> '$.usage.input_tokens') + (value ->> '$.usage.output_tokens'),
       max(coalesce((value ->> 'ended_at') - (value ->> 'started_at'), 0), 0) * (value ->> 'status' != 'lost')
FROM operations, json_each(operations.body, '$.instances');

-- Limits that a person raised for one day. `workspace` is empty for the limit over all of them.
CREATE TABLE raises (
    day TEXT NOT NULL,
    workspace TEXT NOT NULL,
    measure TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (day, workspace, measure)
) STRICT;

CREATE TABLE accounts (id TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;

-- Names alone: the values are in the system's keyring.
CREATE TABLE secrets (name TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
