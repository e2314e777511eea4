-- What the results of every study have.
CREATE TABLE setting(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE failure(part TEXT PRIMARY KEY, message TEXT NOT NULL) WITHOUT ROWID;
