-- Adds the measurements and trials of the attached database `shard`, whose cells are numbered after ours.

CREATE TEMP TABLE shift AS SELECT coalesce(max(id), 0) AS cells FROM main.cell;
INSERT OR IGNORE INTO main.subject_detail SELECT * FROM shard.subject_detail;
INSERT OR IGNORE INTO main.test SELECT * FROM shard.test;
INSERT OR IGNORE INTO main.flaky SELECT * FROM shard.flaky;
INSERT OR IGNORE INTO main.trouble SELECT * FROM shard.trouble;
INSERT OR IGNORE INTO main.dependency SELECT * FROM shard.dependency;
INSERT OR IGNORE INTO main.suite_set SELECT * FROM shard.suite_set;
INSERT OR IGNORE INTO main.suite SELECT * FROM shard.suite;
INSERT INTO main.version_detail SELECT * FROM shard.version_detail;
INSERT INTO main.fault SELECT * FROM shard.fault;
INSERT INTO main.revealing SELECT * FROM shard.revealing;
INSERT INTO main.cell SELECT id + cells, subject, version, suite_kind, technique, analysis_seconds, suite_seconds,
    selected_seconds, faults_found, analysis_machine FROM shard.cell, shift;
INSERT INTO main.tally SELECT cell + cells, scope, suites, suite_size, selected, size, effectiveness, inclusiveness,
    precision, unrevealed, kept, lost, single, most_selected, missed_tests FROM shard.tally, shift;
INSERT INTO main.miss SELECT cell + cells, test, crashes_on_base FROM shard.miss, shift;
INSERT INTO main.trial_block SELECT id + cells * 10000, t0, t1, t2, t3, t4, t5, t6, t7, t8, t9
    FROM shard.trial_block, shift;
DROP TABLE shift;
