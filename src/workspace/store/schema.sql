-- Format 1. `value` is JSON, and `versions` holds the line hashes that its anchors refer to.

-- The result of one unit, under a hash of all that it rests on.
CREATE TABLE records (key TEXT PRIMARY KEY, used INTEGER NOT NULL, value TEXT NOT NULL, versions BLOB NOT NULL);
CREATE INDEX records_by_use ON records (used);

-- The latest review of each branch in each work tree.
CREATE TABLE reviews (
    work_tree TEXT NOT NULL,
    branch TEXT NOT NULL,
    used INTEGER NOT NULL,
    value TEXT NOT NULL,
    versions BLOB NOT NULL,
    PRIMARY KEY (work_tree, branch)
);

-- Never evicted.
CREATE TABLE dismissals (id TEXT PRIMARY KEY, value TEXT NOT NULL, versions BLOB NOT NULL);

PRAGMA user_version = 1;
