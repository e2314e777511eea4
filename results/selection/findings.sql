-- The findings. Each row is one item, and a NULL is none; a run prints the first five.

SELECT printf('%,d trials: %d technique%s on %d version%s of %s, with %s suite%s of each kind (%s).', trials,
              techniques, iif(techniques = 1, '', 's'), versions, iif(versions = 1, '', 's'),
              iif(subjects = 1, (SELECT subject || iif(note = '', '', ' (' || note || ')') FROM subject_detail),
                  subjects || ' subjects'),
              iif(least = most, most, coalesce('up to ' || most, 'no')), iif(most = 1, '', 's'),
              (SELECT group_concat(suite_kind, ', ') FROM (SELECT suite_kind FROM suite_kind ORDER BY place)))
FROM (SELECT sum(suites) AS trials FROM tally WHERE scope = 'all'), (SELECT count(*) AS techniques FROM technique),
     (SELECT count(*) AS subjects, total(versions) AS versions FROM subject),
     (SELECT min(suites) AS least, max(suites) AS most FROM suite_set);

WITH kinds AS (SELECT suite_kind, ' on ' || suite_kind || ' suites' AS phrase, place FROM suite_kind),
medians AS (
    SELECT technique, measure, group_concat(percent(median), ' and ') AS brief,
           group_concat(percent(median) || ' of ' || suite_kind || ' suites', ' and ') AS full
    FROM (SELECT * FROM estimate JOIN kinds USING (suite_kind) WHERE subject IS NULL ORDER BY place) GROUP BY 1, 2),
losses AS (
    SELECT technique, sum(lost) AS lost, sum(kept + lost) AS revealed
    FROM summary_detail WHERE scope = 'all' GROUP BY 1),
techniques AS (
    SELECT CASE technique WHEN 'safe' THEN 1 WHEN 'minimization' THEN 2 ELSE 10 + place END AS rank,
           printf('%s selects, on the median version, %s. ', technique, s.full) ||
           CASE WHEN revealed = 0 THEN 'No suite reveals a fault, so there is none to lose.'
                WHEN lost = 0 THEN 'It never loses a fault that the suite finds.'
                ELSE printf('Its median effectiveness is %s, and it loses the fault in %,d of the %,d trials '
                            || 'whose suite finds it.', e.brief, lost, revealed) END AS sentence
    FROM technique JOIN losses USING (technique) JOIN medians AS s USING (technique) JOIN medians AS e USING (technique)
    WHERE (s.measure, e.measure) = ('size', 'effectiveness')
          AND (analyses OR technique = 'random25' OR NOT EXISTS (SELECT 1 FROM technique WHERE analyses))),
balance AS (
    SELECT analysis, rule, max(reason) AS reason, group_concat(shown || phrase, ' and ') AS full,
           group_concat(shown, ' and ') AS brief
    FROM (SELECT 'k' AS analysis, rule, suite_kind, reason, printf('%.1f', k) ||
                 iif(k_low IS NULL, '', printf(' [%.1f, %.1f]', k_low, k_high)) AS shown, phrase, place
          FROM break_even_detail JOIN kinds USING (suite_kind)
          WHERE technique = 'minimization' AND scope = 'all' AND subject IS NULL AND level = 0.5
          UNION ALL
          SELECT 'p', rule, suite_kind, reason, printf('%.3f', p) ||
                 iif(p_low IS NULL, '', printf(' [%.3f, %.3f]', p_low, p_high)), phrase, place
          FROM shortfall JOIN kinds USING (suite_kind) WHERE technique = 'safe' AND scope = 'all' AND subject IS NULL
          ORDER BY place)
    GROUP BY analysis, rule)
SELECT sentence FROM (
    SELECT * FROM techniques
    UNION ALL
    SELECT iif(analysis = 'k', 3, 4),
           iif(analysis = 'k', 'Random selection matches minimization on half the versions with k more tests. ',
               'Random selection of as many tests as safe is less effective by p, on the median version. ') ||
           iif(e.reason IS NULL, printf('By the exact rule, %s is %s', analysis, e.full),
               printf('By the exact rule, %s is not defined: %s', analysis, e.reason)) ||
           iif(m.reason IS NULL, '; by the mixture rule, ' || m.brief, '') || '.'
    FROM balance AS e JOIN balance AS m USING (analysis) WHERE (e.rule, m.rule) = ('exact', 'mixture')
    UNION ALL
    SELECT 5, printf('Of the %d conclusions of Graves et al. that this experiment can judge, %d hold for every kind of '
                     || 'suite, %d for some, and %d for none.',
                     count(*), sum(always), sum(ever - always), sum(NOT ever))
    FROM (SELECT min(holds) AS always, max(holds) AS ever FROM conclusion WHERE holds IS NOT NULL GROUP BY place)
    WHERE EXISTS (SELECT 1 FROM paper) HAVING count(*) > 0)
ORDER BY rank;

SELECT printf('With the measured times, %s costs less than running the whole suite on %d of %d subjects (%s suites).',
              technique, sum(analysis_seconds + selected_seconds < suite_seconds), count(*), suite_kind) ||
       coalesce(' On the median subject it pays once a test takes ' ||
                significant(1000 * value_of(crossing(pays_from, 0.5))) || ' ms.', '')
FROM cost JOIN suite_kind USING (suite_kind) WHERE technique = 'safe' AND place = 0 AND analysis_seconds IS NOT NULL
GROUP BY technique;

SELECT printf('From coverage alone, safe''s mean size on a subject is predicted to within %.1f points on average, and '
              || '%.1f at worst.', 100 * avg(abs(predicted_size - mean)), 100 * max(abs(predicted_size - mean)))
FROM suite_set JOIN estimate USING (subject, suite_kind)
WHERE technique = 'safe' AND measure = 'size' AND predicted_size IS NOT NULL GROUP BY technique;

SELECT group_concat(printf('Of the variation in %s, the largest part (%s) is due to %s.',
                           measure, percent(share), source), ' ')
FROM (SELECT measure, source, max(share) AS share FROM variation WHERE share IS NOT NULL
      GROUP BY measure ORDER BY measure DESC);

SELECT 'The subjects. ' || group_concat(names || ': ' || rtrim(note, '.') || '.', ' ')
FROM (SELECT group_concat(subject, ', ') AS names, note FROM subject_detail WHERE note != ''
      GROUP BY note ORDER BY min(place))
WHERE (SELECT count(*) FROM subject_detail) > 1;
