-- Adds the measurements and trials of the attached database `shard`, whose cells are numbered after ours.

CREATE TEMP TABLE shift AS
SELECT coalesce(max(id), 0) AS cells FROM (SELECT max(id) AS id FROM main.cell UNION SELECT max(id) FROM main.order_cell);

-- A chain's base is that of its first shard.
INSERT OR IGNORE INTO main.trouble SELECT * FROM shard.trouble
WHERE subject IN (SELECT subject FROM main.subject_detail WHERE NOT is_chain);
CREATE TEMP TABLE new_subject AS SELECT subject FROM shard.subject_detail EXCEPT SELECT subject FROM main.subject_detail;
INSERT OR IGNORE INTO main.subject_detail SELECT * FROM shard.subject_detail;
INSERT INTO main.test SELECT * FROM shard.test WHERE subject IN new_subject;
INSERT INTO main.trouble SELECT * FROM shard.trouble WHERE subject IN new_subject;
INSERT OR IGNORE INTO main.suite_set SELECT * FROM shard.suite_set;
INSERT INTO main.suite SELECT * FROM shard.suite WHERE subject IN new_subject;
INSERT OR IGNORE INTO main.flaky SELECT * FROM shard.flaky;
INSERT OR IGNORE INTO main.dependency SELECT * FROM shard.dependency;
INSERT INTO main.version_detail SELECT * FROM shard.version_detail;
INSERT INTO main.commit_detail SELECT * FROM shard.commit_detail;
INSERT INTO main.unbuilt SELECT * FROM shard.unbuilt;
INSERT INTO main.fault SELECT * FROM shard.fault;
INSERT INTO main.revealing SELECT * FROM shard.revealing;

-- A program that failed in one shard is left out of all.
DELETE FROM main.technique WHERE technique NOT IN (SELECT technique FROM shard.technique);
DELETE FROM main.ordering_detail WHERE ordering NOT IN (SELECT ordering FROM shard.ordering_detail);
INSERT INTO main.cell SELECT id + cells, subject, version, suite_kind, technique, analysis_seconds, suite_seconds,
    selected_seconds, faults_found, analysis_machine FROM shard.cell, shift
    WHERE technique IN (SELECT technique FROM main.technique);
INSERT INTO main.order_cell SELECT id + cells, subject, version, suite_kind, ordering, analysis_seconds
    FROM shard.order_cell, shift WHERE ordering IN (SELECT ordering FROM main.ordering_detail);
CREATE TEMP TABLE kept_cell AS SELECT id FROM main.cell UNION SELECT id FROM main.order_cell;
INSERT INTO main.tally SELECT cell + cells, scope, suites, suite_size, selected, size, effectiveness, inclusiveness,
    precision, unrevealed, kept, lost, single, most_selected, missed_tests FROM shard.tally, shift
    WHERE cell + cells IN kept_cell;
INSERT INTO main.miss SELECT cell + cells, test, crashes_on_base FROM shard.miss, shift WHERE cell + cells IN kept_cell;
INSERT INTO main.trial_block SELECT id + cells * 10000, t0, t1, t2, t3, t4, t5, t6, t7, t8, t9
    FROM shard.trial_block, shift WHERE id / 10000 + cells IN kept_cell;

DROP TABLE shift;
DROP TABLE new_subject;
DROP TABLE kept_cell;
