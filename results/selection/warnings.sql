-- What every run says again. Each row is one warning.

WITH listed AS (SELECT subject, test, row_number() OVER (PARTITION BY subject ORDER BY test) AS n FROM varying)
SELECT printf('%s: %s from run to run on the base, and so reveal%s nothing: %s%s', subject,
              iif(count(*) = 1, '1 test varies', count(*) || ' tests vary'), iif(count(*) = 1, 's', ''),
              group_concat(test, ', ') FILTER (WHERE n <= 20), iif(count(*) > 20, ', ... (see the table varying)', ''))
FROM listed GROUP BY subject;

SELECT printf('%s %s: a test that reveals it was seen to vary in another shard; run the experiment whole',
              subject, version)
FROM varying CROSS JOIN version_detail USING (subject) CROSS JOIN revealing USING (subject, version, test)
GROUP BY subject, version;

SELECT printf('%s has no %s suites, and is left out of the figures for them', subject, suite_kind)
FROM subject_detail, suite_kind WHERE (subject, suite_kind) NOT IN (SELECT subject, suite_kind FROM suite_set);

SELECT printf('%s has no versions', subject) FROM subject WHERE versions = 0;

SELECT printf('%s: %s claims to be safe, yet leaves out tests that reveal %s; '
              || 'does the subject have undefined behaviour?', subject, technique, group_concat(DISTINCT version))
FROM technique CROSS JOIN summary_detail USING (technique) WHERE safe AND scope = 'all' AND missed_tests > 0
GROUP BY subject, technique;
