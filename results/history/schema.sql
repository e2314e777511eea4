-- The results of a history experiment; docs/history.md describes them.

CREATE TABLE history(synthetic INTEGER, tests_read INTEGER, sessions_read INTEGER, patching TEXT, forwarding INTEGER,
    budget TEXT, share REAL, seeds INTEGER);
CREATE TABLE history_session(position INTEGER PRIMARY KEY, session TEXT, alive INTEGER, nulls INTEGER, fails INTEGER,
    patched_fails INTEGER, statuses TEXT);
CREATE TABLE history_test(position INTEGER PRIMARY KEY, test TEXT, alive INTEGER, runs INTEGER, fails INTEGER, flips
    INTEGER);
CREATE TABLE history_technique(position INTEGER PRIMARY KEY, technique TEXT, oracle INTEGER);
CREATE TABLE history_scenario(position INTEGER PRIMARY KEY, scenario TEXT, heading TEXT, meaning TEXT, lower_is_better
    INTEGER);
CREATE TABLE history_value(technique TEXT, measure TEXT, at REAL, seed INTEGER, value REAL);
CREATE TABLE history_mean(technique TEXT, measure TEXT, at REAL, mean REAL, low REAL, high REAL, PRIMARY
    KEY(technique, measure, at));
CREATE TABLE history_window(technique TEXT, width INTEGER, last INTEGER, fdr REAL, fde REAL, tcsr REAL, foq REAL,
    fdr_bin REAL, napfd REAL);
CREATE VIEW history_total AS SELECT (SELECT count(*) FROM history_test) AS tests, count(*) AS sessions, sum(alive) AS
    cells, sum(nulls) AS nulls, sum(fails) AS fails, sum(patched_fails) AS patched_fails, 1.0 * sum(patched_fails) /
    sum(fails + patched_fails) AS patched FROM history_session;
