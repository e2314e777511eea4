-- Sets our figures beside those of paper_values.sql, if every subject is one of the paper's: the same name, nearly the
-- same pool, and hardly more versions.

CREATE TEMP TABLE member AS
WITH matched AS (
    SELECT subject, name, siemens FROM subject AS s JOIN paper_subject AS p
    ON replace(lower(subject), '_', '') = replace(name, '_', '') AND abs(s.pool_size - p.pool_size) * 100 <= p.pool_size
       AND s.versions <= p.versions + 5)
SELECT * FROM (SELECT subject, name AS covers FROM matched
               UNION ALL SELECT subject, 'Siemens' FROM matched WHERE siemens
               UNION ALL SELECT subject, 'all' FROM matched)
WHERE (SELECT count(*) FROM matched) = (SELECT count(*) FROM subject);

INSERT INTO paper_value
SELECT * FROM (
    SELECT 'Table 1', 'functions', name, NULL, functions FROM paper_subject
    UNION ALL SELECT 'Table 1', 'lines', name, NULL, lines FROM paper_subject
    UNION ALL SELECT 'Table 1', 'versions', name, NULL, versions FROM paper_subject
    UNION ALL SELECT 'Table 1', 'pool size', name, NULL, pool_size FROM paper_subject
    UNION ALL SELECT 'Table 1', 'suite size', name, 'any', suite_size FROM paper_subject
    UNION ALL SELECT 'Table 3', 'k random wins', name, 'coverage', k_coverage_random FROM paper_subject
    UNION ALL SELECT 'Table 3', 'k technique wins', name, 'coverage', k_coverage_technique FROM paper_subject
    UNION ALL SELECT 'Table 3', 'k random wins', name, 'random', k_random_random FROM paper_subject
    UNION ALL SELECT 'Table 3', 'k technique wins', name, 'random', k_random_technique FROM paper_subject
    UNION ALL SELECT 'Table 4', 'p random wins', name, 'coverage', p_coverage_random FROM paper_subject
    UNION ALL SELECT 'Table 4', 'p technique wins', name, 'coverage', p_coverage_technique FROM paper_subject
    UNION ALL SELECT 'Table 4', 'p random wins', name, 'random', p_random_random FROM paper_subject
    UNION ALL SELECT 'Table 4', 'p technique wins', name, 'random', p_random_technique FROM paper_subject);

CREATE TEMP TABLE figure(figure, description, unit, needs);
INSERT INTO figure VALUES
    ('safe size', 'Safe: median size', 'share', 'safe'),
    ('dataflow size', 'Dataflow: median size', 'share', 'dataflow'),
    ('single', 'Minimization picks one test', 'share', 'minimization'),
    ('most selected', 'Minimization: most tests picked', 'count', 'minimization'),
    ('random25 effectiveness', 'Random25: median effectiveness', 'share', 'random25'),
    ('safe least effectiveness', 'Safe: least effectiveness', 'share', 'safe'),
    ('minimization effectiveness', 'Minimization: median effectiveness', 'share', 'minimization'),
    ('minimization k 0.00', 'Minimization: k', 'number', 'minimization'),
    ('safe p', 'Safe: p at k = 0', 'number', 'safe'),
    ('safe k 0.05', 'Safe: k at p = 0.05', 'number', 'safe'),
    ('safe k 0.01', 'Safe: k at p = 0.01', 'number', 'safe'),
    ('least revealing', 'Revealing share of the pool: least', 'small share', NULL),
    ('most revealing', 'Revealing share of the pool: most', 'small share', NULL),
    ('median revealing', 'Revealing share: median (paper: below)', 'small share', NULL),
    ('functions', 'Functions', 'count', NULL),
    ('lines', 'Lines of code', 'count', NULL),
    ('versions', 'Versions', 'count', NULL),
    ('pool size', 'Pool size', 'count', NULL),
    ('suite size', 'Mean suite size', 'count', NULL),
    ('k random wins', 'Versions won by random', 'count', 'minimization'),
    ('k technique wins', 'Versions won by minimization', 'count', 'minimization'),
    ('p random wins', 'Versions won by random', 'count', 'safe'),
    ('p technique wins', 'Versions won by safe', 'count', 'safe');

CREATE TEMP TABLE ours(figure, covers, suite_kind, scope, value, low, high,
    PRIMARY KEY (figure, covers, suite_kind, scope));
INSERT INTO ours
WITH cells AS MATERIALIZED (
    SELECT covers, suite_kind, scope, technique, crossing(size, 0.5) AS size,
           crossing(effectiveness, 0.5) AS effectiveness, min(effectiveness) AS least,
           1.0 * sum(single) / sum(suites) AS single, max(most_selected) AS most
    FROM member JOIN summary_detail USING (subject) WHERE technique IN ('safe', 'dataflow', 'minimization', 'random25')
    GROUP BY 1, 2, 3, 4),
pools AS (
    SELECT covers, 1.0 * revealing / pool_size AS share
    FROM member JOIN version_detail USING (subject) JOIN subject_detail USING (subject) WHERE revealing > 0),
subjects AS (SELECT * FROM member JOIN subject USING (subject) WHERE covers NOT IN ('all', 'Siemens')),
won AS (
    SELECT analysis, covers, suite_kind, scope, sum(random_wins) AS random, sum(technique_wins) AS technique
    FROM member JOIN wins USING (subject) WHERE (analysis, technique) IN (VALUES ('k', 'minimization'), ('p', 'safe'))
    GROUP BY 1, 2, 3, 4)
SELECT technique || ' size', covers, suite_kind, scope, value_of(size), low_of(size), high_of(size) FROM cells
UNION ALL SELECT technique || ' effectiveness', covers, suite_kind, scope,
                 value_of(effectiveness), low_of(effectiveness), high_of(effectiveness) FROM cells
UNION ALL SELECT technique || ' least effectiveness', covers, suite_kind, scope, least, NULL, NULL FROM cells
UNION ALL SELECT 'single', covers, suite_kind, scope, single, NULL, NULL FROM cells WHERE technique = 'minimization'
UNION ALL SELECT 'most selected', covers, suite_kind, scope, most, NULL, NULL FROM cells
          WHERE technique = 'minimization'
UNION ALL SELECT printf('%s k %.2f', technique, p), 'all', suite_kind, scope, k, k_low, k_high
          FROM break_even_detail WHERE subject IS NULL AND level = 0.5 AND rule = 'mixture'
UNION ALL SELECT technique || ' p', 'all', suite_kind, scope, p, p_low, p_high
          FROM shortfall WHERE subject IS NULL AND rule = 'mixture'
UNION ALL SELECT 'least revealing', covers, '', 'all', min(share), NULL, NULL FROM pools GROUP BY 2
UNION ALL SELECT 'most revealing', covers, '', 'all', max(share), NULL, NULL FROM pools GROUP BY 2
UNION ALL SELECT 'median revealing', covers, '', 'all', value_of(crossing(share, 0.5)), NULL, NULL FROM pools GROUP BY 2
UNION ALL SELECT 'functions', covers, '', 'all', functions, NULL, NULL FROM subjects
UNION ALL SELECT 'lines', covers, '', 'all', lines, NULL, NULL FROM subjects
UNION ALL SELECT 'versions', covers, '', 'all', versions, NULL, NULL FROM subjects
UNION ALL SELECT 'pool size', covers, '', 'all', pool_size, NULL, NULL FROM subjects
UNION ALL SELECT 'suite size', covers, suite_kind, 'all', avg(size), NULL, NULL
          FROM subjects JOIN suite USING (subject) GROUP BY 2, 3
UNION ALL SELECT 'suite size', covers, suite_kind, 'first 100', avg(size), NULL, NULL
          FROM subjects JOIN suite USING (subject) WHERE suite <= 100 GROUP BY 2, 3
UNION ALL SELECT analysis || ' random wins', covers, suite_kind, scope, random, NULL, NULL FROM won
UNION ALL SELECT analysis || ' technique wins', covers, suite_kind, scope, technique, NULL, NULL FROM won;

-- A given kind stands for the paper's coverage or random suites if its name says so, as SIR's bigcov and bigrand do.
INSERT INTO paper
WITH kinds AS (
    SELECT suite_kind, position,
           CASE WHEN suite_kind LIKE '%cov%' THEN 'coverage' WHEN suite_kind LIKE '%rand%' THEN 'random' END AS role
    FROM suite_kind),
pairs AS (
    SELECT v.rowid AS row, v.*, suite_kind, position FROM paper_value AS v JOIN kinds ON suites IN (role, 'any')
    WHERE covers IN (SELECT covers FROM member JOIN suite_set AS s USING (subject)
                     WHERE s.suite_kind = kinds.suite_kind)
    UNION ALL
    SELECT rowid, *, '', -1 FROM paper_value WHERE suites IS NULL AND covers IN (SELECT covers FROM member))
SELECT row_number() OVER (ORDER BY source < 'Section 4' OR source > 'T', source,
                          iif(figure LIKE '% wins', 0, figure.rowid),
                          iif(source LIKE 'Table%', position, 0), covers = 'all', covers, figure.rowid, position),
       source, description, unit, covers, suite_kind, pairs.value, whole.value, whole.low, whole.high, first.value,
       CASE WHEN whole.value IS NOT NULL THEN NULL
            WHEN needs NOT IN (SELECT technique FROM technique) THEN 'the experiment lacks this technique'
            ELSE coalesce((SELECT reason FROM shortfall
                           WHERE needs = technique AND rule = 'mixture' AND reason NOTNULL),
                          'no test reveals any version') END
FROM pairs JOIN figure USING (figure)
     LEFT JOIN (SELECT * FROM ours WHERE scope = 'all') AS whole USING (figure, covers, suite_kind)
     LEFT JOIN (SELECT * FROM ours WHERE scope = 'first 100') AS first USING (figure, covers, suite_kind);

DROP TABLE ours;
DROP TABLE figure;
DROP TABLE member;
DROP TABLE paper_value;
DROP TABLE paper_subject;
