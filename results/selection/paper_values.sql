-- Every figure that is reported in: T. L. Graves, M. J. Harrold, J.-M. Kim, A. Porter and G. Rothermel, "An Empirical
-- Study of Regression Test Selection Techniques", ACM TOSEM 10(2), 2001. No other file holds one.

-- Table 1; then Tables 3 and 4, as versions won by the random rule and by the technique, on coverage and random suites.
CREATE TEMP TABLE paper_subject(
    name, siemens, functions, lines, versions, pool_size, suite_size,
    k_coverage_random, k_coverage_technique, k_random_random, k_random_technique,
    p_coverage_random, p_coverage_technique, p_random_random, p_random_technique);
INSERT INTO paper_subject VALUES
    ('replace',       1,  21,   516, 32,  5542,  398,   12, 20,  12, 20,   13, 19,  13, 19),
    ('print_tokens',  1,  18,   402,  7,  4130,  318,    4,  3,   4,  3,    5,  2,   5,  2),
    ('print_tokens2', 1,  19,   483, 10,  4115,  389,    1,  9,   1,  9,    6,  4,   6,  4),
    ('schedule2',     1,  16,   297, 10,  2710,  234,    9,  1,   8,  2,    9,  1,   9,  1),
    ('schedule',      1,  18,   299,  9,  2650,  225,    7,  2,   4,  5,    5,  4,   4,  5),
    ('tot_info',      1,   7,   346, 23,  1054,  199,   13, 10,  14,  9,   22,  1,  22,  1),
    ('tcas',          1,   9,   138, 41,  1608,   83,   36,  5,  31, 10,   10, 31,  12, 29),
    ('space',         0, 136,  6218, 33, 13585, 4361,    3, 30,  10, 23,   15, 18,  15, 18),
    ('player',        0, 766, 49316,  5,  1033,  154,    0,  5,   0,  5,    0,  5,   0,  5);

-- `covers` is a subject, 'Siemens' or 'all'. `suites` is 'coverage', 'random', 'any' where the paper does not tell them
-- apart, or NULL for a figure of the pool.
CREATE TEMP TABLE paper_value(source, figure, covers, suites, value);
INSERT INTO paper_value VALUES
    ('Section 4.1',   'safe size',                  'Siemens',   'coverage', 0.60),
    ('Section 4.1',   'safe size',                  'Siemens',   'random',   0.54),
    ('Section 4.1',   'dataflow size',              'Siemens',   'coverage', 0.60),
    ('Section 4.1',   'dataflow size',              'Siemens',   'random',   0.54),
    ('Section 4.1',   'safe size',                  'space',     'any',      0.20),
    ('Section 4.1',   'safe size',                  'player',    'any',      0.05),
    ('Section 4.1',   'single',                     'all',       'any',      0.94),
    ('Section 4.3',   'random25 effectiveness',     'all',       'any',      0.88),
    ('Section 4.3',   'safe least effectiveness',   'all',       'any',      1),
    ('Section 4.3.1', 'single',                     'all',       'any',      0.84),
    ('Section 4.3.1', 'most selected',              'all',       'any',      12),
    ('Section 4.3.1', 'minimization effectiveness', 'all',       'any',      0.16),
    ('Section 4.3.1', 'minimization k 0.00',        'all',       'coverage', 2.7),
    ('Section 4.3.1', 'minimization k 0.00',        'all',       'random',   4.65),
    ('Section 4.3.2', 'safe p',                     'all',       'coverage', 0.033),
    ('Section 4.3.2', 'safe p',                     'all',       'random',   0.11),
    ('Section 4.3.2', 'safe k 0.05',                'all',       'random',   10),
    ('Section 4.3.2', 'safe k 0.01',                'all',       'coverage', 0.1),
    ('Section 4.3.2', 'safe k 0.01',                'all',       'random',   25),
    ('Section 4.3.3', 'safe size',                  'schedule2', 'any',      0.99),
    ('Section 5',     'safe size',                  'all',       'any',      0.60),
    ('Section 3.2.2', 'least revealing',            'Siemens',   NULL,       0.0006),
    ('Section 3.2.2', 'most revealing',             'Siemens',   NULL,       0.1977),
    ('Section 3.2.2', 'least revealing',            'space',     NULL,       0.0004),
    ('Section 3.2.2', 'most revealing',             'space',     NULL,       0.9435),
    ('Section 3.2.2', 'least revealing',            'player',    NULL,       0.0077),
    ('Section 3.2.2', 'most revealing',             'player',    NULL,       0.0455),
    ('Section 3.2.2', 'median revealing',           'all',       NULL,       0.07),
    ('Table 3',       'k random wins',              'all',       'coverage', 85),
    ('Table 3',       'k technique wins',           'all',       'coverage', 85),
    ('Table 3',       'k random wins',              'all',       'random',   84),
    ('Table 3',       'k technique wins',           'all',       'random',   86);
