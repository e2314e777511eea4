-- Sizes and effectiveness over versions. A version, with its mean over its suites, is the unit throughout.

CREATE TEMP TABLE observation AS
SELECT 'size' AS measure, suite_kind, subject, version, technique, size AS y FROM summary
UNION ALL SELECT 'effectiveness', suite_kind, subject, version, technique, effectiveness FROM summary
UNION ALL SELECT 'detection', suite_kind, subject, version, technique, detection FROM summary WHERE detection NOTNULL
UNION ALL SELECT 'revealed size', suite_kind, subject, version, technique, size FROM summary WHERE detection NOTNULL
ORDER BY 1, 2, 3, 4, 5;

INSERT INTO estimate
SELECT subject, technique, suite_kind, measure, n,
       value_of(median), low_of(median), high_of(median), mean, low_of(resampled), high_of(resampled), NULL, NULL
FROM (SELECT NULL AS subject, technique, suite_kind, measure, count(*) AS n, crossing(y, 0.5) AS median,
             avg(y) AS mean, mean(y) AS resampled
      FROM observation GROUP BY technique, suite_kind, measure
      UNION ALL
      SELECT subject, technique, suite_kind, measure, count(*), crossing(y, 0.5), avg(y), NULL
      FROM observation GROUP BY subject, technique, suite_kind, measure);

-- A few subjects may agree by chance, so a general interval is never narrower than that from resampling versions.
UPDATE estimate SET general_low = min(mean_low, coalesce(low_of(pooled), 1)),
                    general_high = max(mean_high, coalesce(high_of(pooled), 0))
FROM (SELECT technique, suite_kind, measure, pooled_mean(mean, versions) AS pooled FROM estimate WHERE subject NOTNULL
      GROUP BY 1, 2, 3) AS g
WHERE subject IS NULL AND (estimate.technique, estimate.suite_kind, estimate.measure) = (g.technique, g.suite_kind, g.measure);

INSERT INTO order_estimate
SELECT suite_kind, ordering, versions, value_of(own), min(low_of(own), coalesce(low_of(pooled), 1)),
       max(high_of(own), coalesce(high_of(pooled), 0))
FROM (SELECT suite_kind, ordering, count(*) AS versions, mean(share) AS own FROM first_revealing GROUP BY 1, 2)
     JOIN (SELECT suite_kind, ordering, pooled_mean(share, n) AS pooled
           FROM (SELECT suite_kind, ordering, avg(share) AS share, count(*) AS n FROM first_revealing
                 GROUP BY 1, 2, subject) GROUP BY 1, 2) USING (suite_kind, ordering);

-- Sums of squares, with versions nested in subjects and crossed with techniques and kinds. They are orthogonal only if
-- every version has every kind, so a subject that lacks a kind is left out.
INSERT INTO variation
WITH centred AS MATERIALIZED (
    SELECT *, y - avg(y) OVER (PARTITION BY measure) AS d FROM observation
    WHERE measure IN ('size', 'effectiveness') AND subject IN
        (SELECT subject FROM suite_set GROUP BY subject HAVING count(*) = (SELECT count(*) FROM suite_kind))),
between_groups(measure, grouping, squares) AS (
    SELECT measure, 'all', sum(d * d) FROM centred GROUP BY measure
    UNION ALL SELECT measure, 't', sum(d) * avg(d) FROM centred GROUP BY measure, technique
    UNION ALL SELECT measure, 'k', sum(d) * avg(d) FROM centred GROUP BY measure, suite_kind
    UNION ALL SELECT measure, 's', sum(d) * avg(d) FROM centred GROUP BY measure, subject
    UNION ALL SELECT measure, 'v', sum(d) * avg(d) FROM centred GROUP BY measure, subject, version
    UNION ALL SELECT measure, 'ts', sum(d) * avg(d) FROM centred GROUP BY measure, technique, subject
    UNION ALL SELECT measure, 'tv', sum(d) * avg(d) FROM centred GROUP BY measure, technique, subject, version),
sums AS (
    SELECT measure, grouping, sum(squares) AS squares, count(*) AS groups FROM between_groups GROUP BY 1, 2),
-- Each source is a signed sum of those.
source(position, source, signs, factors) AS (VALUES
    (1, 'technique', '+t ', 't'),
    (2, 'subject', '+s ', 's'),
    (3, 'version within subject', '+v -s ', 'v'),
    (4, 'suite kind', '+k ', 'k'),
    (5, 'technique by subject', '+ts -t -s ', 'ts'),
    (6, 'technique by version', '+tv -ts -v +s ', 'tv'),
    (7, 'suite kind by the others', '+all -tv -k ', 'k')),
shares AS (
    SELECT column1 AS measure, position, source,
           sum(squares * ((instr(signs, '+' || grouping || ' ') > 0) - (instr(signs, '-' || grouping || ' ') > 0)))
               / sum(squares * (grouping = 'all')) AS share,
           CASE WHEN count(squares) = 0 THEN 'no version has suites of every kind'
                WHEN instr(factors, 't') AND sum(groups * (grouping = 't')) = 1 THEN 'there is only one technique'
                WHEN instr(factors, 's') AND sum(groups * (grouping = 's')) = 1 THEN 'there is only one subject'
                WHEN instr(factors, 'k') AND sum(groups * (grouping = 'k')) = 1 THEN 'there is only one suite kind'
                WHEN instr(factors, 'v') AND sum(groups * ((grouping = 'v') - (grouping = 's'))) = 0
                    THEN 'no subject has two versions'
                WHEN sum(squares * (grouping = 'all')) < 1e-18 THEN 'the measure does not vary' END AS reason
    FROM (VALUES ('size'), ('effectiveness')) CROSS JOIN source LEFT JOIN sums ON sums.measure = column1 GROUP BY 1, 2)
SELECT measure, position, source, iif(reason IS NULL, max(share, 0), NULL), reason FROM shares;

CREATE INDEX temp.observation_key ON observation(measure, suite_kind, technique, subject, version, y);

-- Holm's correction, within each kind and measure, counts the tests that are defined.
INSERT INTO comparison
WITH pairs AS (
    SELECT suite_kind, measure, one.technique AS first, other.technique AS second
    FROM suite_kind AS k, (SELECT 'size' AS measure UNION ALL SELECT 'effectiveness' UNION ALL SELECT 'detection'),
         technique AS one JOIN technique AS other ON one.position < other.position),
tested AS MATERIALIZED (
    SELECT p.suite_kind, p.measure, first, second, count(*) AS n, avg(a.y - b.y) AS difference,
           signed_rank_test(a.y - b.y) AS test, value_of(a12(a.y, b.y)) AS a12
    FROM pairs AS p
         CROSS JOIN observation AS a ON (a.measure, a.suite_kind, a.technique) = (p.measure, p.suite_kind, first)
         CROSS JOIN observation AS b ON (b.measure, b.suite_kind, b.technique, b.subject, b.version) =
                                        (p.measure, p.suite_kind, second, a.subject, a.version)
    GROUP BY 1, 2, 3, 4),
judged AS (
    SELECT *, iif(n > 1, value_of(test), NULL) AS p_value,
           CASE WHEN n < 2 THEN 'there is only one version'
                WHEN value_of(test) IS NULL THEN 'the two are equal on every version' END AS reason FROM tested),
scaled AS (
    SELECT *, p_value * count(p_value) OVER (PARTITION BY suite_kind, measure ORDER BY p_value DESC) AS raised
    FROM judged)
SELECT suite_kind, measure, first, second, n, above_of(test), below_of(test), difference,
       iif(reason IS NULL, effect_of(test), NULL), p_value,
       min(1, max(raised) OVER (PARTITION BY suite_kind, measure ORDER BY p_value)), reason, a12
FROM scaled;

DROP TABLE observation;
