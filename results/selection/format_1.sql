-- Brings the tables of format 1 to format 2, with NULL for what they never knew. schema.sql follows.

ALTER TABLE technique ADD minimizes INTEGER;
ALTER TABLE technique ADD by_chance INTEGER;
ALTER TABLE technique ADD identity INTEGER;
ALTER TABLE technique ADD clairvoyant INTEGER;
ALTER TABLE technique ADD profiles INTEGER;
UPDATE technique SET minimizes = analyses AND technique NOT IN (SELECT technique FROM accepted_shortfall WHERE p > 0),
                     by_chance = technique GLOB 'random[0-9]*' OR technique = 'retest-all';

DROP VIEW paper_technique;
DROP VIEW subject;
DROP VIEW version;
DROP VIEW trial;
DROP VIEW summary;
DROP VIEW summary_detail;
DROP VIEW accepted_shortfall;
DROP VIEW break_even;

ALTER TABLE technique RENAME place TO position;
ALTER TABLE suite_kind RENAME place TO position;
ALTER TABLE subject_detail RENAME place TO position;
ALTER TABLE version_detail RENAME place TO position;
ALTER TABLE variation RENAME place TO position;
ALTER TABLE paper RENAME place TO position;
ALTER TABLE conclusion RENAME place TO position;

ALTER TABLE version_detail ADD origin TEXT;
ALTER TABLE version_detail ADD operator TEXT;
ALTER TABLE version_detail ADD file TEXT;
ALTER TABLE version_detail ADD line INTEGER;
ALTER TABLE version_detail ADD parent TEXT;
ALTER TABLE version_detail ADD skipped INTEGER;
ALTER TABLE subject_detail ADD facts_seconds REAL;
ALTER TABLE subject_detail ADD is_chain INTEGER DEFAULT 0;
ALTER TABLE revealing ADD outcome TEXT;
ALTER TABLE revealing ADD name TEXT;
ALTER TABLE revealing ADD by_steps INTEGER;
ALTER TABLE comparison ADD a12 REAL;
ALTER TABLE conclusion ADD undecided INTEGER;
ALTER TABLE estimate ADD general_low REAL;
ALTER TABLE estimate ADD general_high REAL;
INSERT INTO estimate(subject, technique, suite_kind, measure, versions, mean)
SELECT iif(pooled.column1, NULL, subject), technique, suite_kind, measure.column1, count(*),
       avg(iif(measure.column1 = 'detection', 1.0 * kept / (kept + lost), size))
FROM cell JOIN tally ON tally.cell = id, (VALUES (0), (1)) AS pooled, (VALUES ('detection'), ('revealed size')) AS measure
WHERE scope = 'all' AND kept + lost > 0 GROUP BY 1, 2, 3, 4;
ALTER TABLE cell ADD analysis_machine TEXT;

CREATE TABLE test(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, test INTEGER, name TEXT, seconds REAL,
    PRIMARY KEY (subject, test)) WITHOUT ROWID;
INSERT INTO test(subject, test)
WITH RECURSIVE pool(subject, test) AS (
    SELECT subject, min(pool_size, 2097151) FROM subject_detail UNION ALL SELECT subject, test - 1 FROM pool WHERE test > 1)
SELECT * FROM pool;

ALTER TABLE varying RENAME TO flaky;
CREATE TABLE trouble(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, trouble TEXT, test INTEGER, consequence TEXT,
    PRIMARY KEY (subject, trouble, test)) WITHOUT ROWID;
INSERT INTO trouble(subject, trouble, test) SELECT subject, 'are flaky', test FROM flaky;
