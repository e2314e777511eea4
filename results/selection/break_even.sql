-- Pools the versions' own k and own shortfall. The random rule wins a version whose own value is below the pooled one.

CREATE TEMP TABLE rule AS
SELECT 'mixture' AS rule,
       iif(count(*) < 4, 'the mixture rule needs random25, random50, random75 and retest-all', NULL) AS lack
FROM technique WHERE technique IN ('random25', 'random50', 'random75', 'retest-all')
UNION ALL SELECT 'exact', NULL;

-- Every row that is asked for, so that one without data can say why.
CREATE TEMP TABLE asked AS
SELECT scope, subject, level, technique, suite_kind, rule, p, coalesce(lack, 'no suite reveals any version') AS reason
FROM (SELECT 'all' AS scope, NULL AS subject, level, suite_kind, -1 AS position FROM level, suite_kind
      UNION ALL SELECT 'first 100', NULL, 0.5, suite_kind, -1 FROM suite_kind
      UNION ALL SELECT 'all', subject, 0.5, suite_kind, position FROM suite_set JOIN subject_detail USING (subject)) AS a
     JOIN suite_kind AS k USING (suite_kind), accepted_shortfall JOIN technique AS t USING (technique), rule
ORDER BY scope, a.position, level, t.position, k.position, rule DESC, p;

CREATE INDEX own_k_key ON own_k(scope, technique, suite_kind, rule, p, subject, k);
CREATE INDEX own_shortfall_key ON own_shortfall(scope, technique, suite_kind, rule, subject, shortfall);

INSERT INTO break_even_detail
WITH answered AS MATERIALIZED (
    SELECT *, iif(subject IS NULL,
        (SELECT crossing(k, level) FROM own_k AS o
         WHERE (o.scope, o.technique, o.suite_kind, o.rule, o.p) = (a.scope, a.technique, a.suite_kind, a.rule, a.p)),
        (SELECT crossing(k, level) FROM own_k AS o
         WHERE (o.scope, o.technique, o.suite_kind, o.rule, o.p, o.subject) =
               (a.scope, a.technique, a.suite_kind, a.rule, a.p, a.subject))) AS c
    FROM asked AS a)
SELECT scope, subject, level, technique, suite_kind, rule, p,
       value_of(c), low_of(c), high_of(c), below_of(c), above_of(c), ties_of(c), iif(c IS NULL, reason, NULL)
FROM answered;

INSERT INTO shortfall
WITH answered AS MATERIALIZED (
    SELECT *, (SELECT crossing(shortfall, 0.5) FROM own_shortfall AS o
               WHERE (o.scope, o.technique, o.suite_kind, o.rule) = (a.scope, a.technique, a.suite_kind, a.rule)
                     AND (a.subject IS NULL OR o.subject = a.subject)) AS c
    FROM asked AS a WHERE level = 0.5 AND p = 0)
SELECT scope, subject, technique, suite_kind, rule,
       value_of(c), low_of(c), high_of(c), below_of(c), above_of(c), ties_of(c), iif(c IS NULL, reason, NULL)
FROM answered;

-- 1e-9 is RTS_TIE.
INSERT INTO wins
SELECT scope, analysis, technique, suite_kind, subject, sum(excess < -1e-9), sum(excess > 1e-9),
       sum(abs(excess) <= 1e-9)
FROM (SELECT scope, 'k' AS analysis, technique, suite_kind, o.subject, o.k - b.k AS excess
      FROM break_even_detail AS b JOIN own_k AS o USING (scope, technique, suite_kind, rule, p)
      WHERE b.subject IS NULL AND level = 0.5 AND rule = 'mixture' AND p = 0
      UNION ALL
      SELECT scope, 'p', technique, suite_kind, o.subject, o.shortfall - s.p
      FROM shortfall AS s JOIN own_shortfall AS o USING (scope, technique, suite_kind, rule)
      WHERE s.subject IS NULL AND rule = 'mixture')
GROUP BY scope, analysis, technique, suite_kind, subject;

DROP INDEX own_k_key;
DROP INDEX own_shortfall_key;
DROP TABLE asked;
DROP TABLE rule;
