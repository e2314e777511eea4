/* Whole kill matrices, in processor time, against a fresh process for each cell and against real builds. */
#include <stdio.h>

#include "core/clock.h"
#include "core/error.h"
#include "core/files.h"
#include "tests/bench/bench.h"

enum {
    BUILT_EVERY = 50, /* which mutants are built for real, unless all are */
    PROJECT_MUTANTS = 1000,
    REBUILT_MUTANTS = 5,
    FEW_FUNCTIONS = 20, /* of a generated subject, with about 105 mutants each */
    GENERATED_TESTS = 200,
};

/* So that real builds that loop end soon. */
#define REAL_TIME_LIMIT "0.02"

#define MUTATE "rtslab", "subject", "mutate", "subject", "--min-revealing", "0"

static Cost processor_cost(const char *folder, const char *const *argv)
{
    const double start = rts_process_seconds();
    Cost cost = measure(folder, argv);
    cost.seconds = rts_process_seconds() - start;
    return cost;
}

static Cost shell(const char *folder, const char *script, const char *argument)
{
    return processor_cost(folder, RTS_WORDS("sh", "-ec", script, "sh", argument));
}

/* What the last command in the folder printed. */
static char *printed(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "printed", NULL);
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    check(error);
    return text;
}

static gint64 count_lines(const char *folder, const char *command)
{
    g_autofree char *script = g_strconcat(command, " | wc -l", NULL);
    shell(folder, script, NULL);
    g_autofree char *text = printed(folder);
    return g_ascii_strtoll(text, NULL, 10);
}

static char *new_experiment(const Bench *bench)
{
    return make_experiment(bench, "subjects = subject\nsuite-kinds = pool\ntechniques = safe");
}

/* A copy without versions, as `subject` in a new experiment's folder. */
static char *copy_subject(const Bench *bench, const char *subject)
{
    char *folder = new_experiment(bench);
    g_autofree char *original = g_canonicalize_filename(subject, NULL);
    shell(folder, "cp -RL \"$1\" subject; rm -rf subject/versions", original);
    return folder;
}

static Cost add_costs(Cost first, Cost second)
{
    return (Cost){first.seconds + second.seconds, MAX(first.megabytes, second.megabytes)};
}

/* The copy `real` has another cache, so its mutants are built and run like any version. */
static void compare_with_real_builds(const Bench *bench, const char *folder, const char *name)
{
    g_autofree char *every = g_strdup_printf("%d", bench->sample == G_MAXUINT ? 1 : BUILT_EVERY);
    shell(folder,
          "cp -R subject real; cd real; for n in $(seq $(ls versions | wc -l)); do"
          "  [ $((n % $1)) = 0 ] || rm versions/m$n.patch; done;"
          "{ echo '[subject]'; echo 'version-time-limit = " REAL_TIME_LIMIT "';"
          "  grep -sv '^\\[subject\\]\\|^version-time-limit' ../subject/subject.conf || :; } > subject.conf",
          every);
    measure(folder, RTS_WORDS("rtslab", "subject", "export", "subject", "found"));
    measure(folder, RTS_WORDS("rtslab", "subject", "export", "real", "built"));
    shell(folder,
          "for side in found built; do awk -F, 'NR == FNR { built[$1]; next } $1 in built { print $1, $2 }'"
          "  built/versions.csv $side/verdicts.csv | sort > $side.txt; done; comm -3 found.txt built.txt > differing",
          NULL);
    const gint64 mutants = count_lines(folder, "ls real/versions");
    const gint64 tests = ask_results(folder, NULL, "SELECT count(*) FROM test");
    g_autofree char *baseline = g_strdup_printf("real builds of %" G_GINT64_FORMAT " mutants", mutants);
    print_count("Verdicts that differ", count_lines(folder, "cat differing"), mutants * tests, baseline,
                "under 1 in 1000");
    shell(folder,
          "awk '{ print $1 }' differing | sort | uniq -c | while read count version; do"
          "  echo \"$1 $version differs on $count tests: $(head -n 1 real/versions/$version.patch)\"; done",
          name);
    g_autofree char *differences = printed(folder);
    fputs(differences, stderr);
}

static void time_matrix(const Bench *bench, const char *subject)
{
    g_autofree char *folder = copy_subject(bench, subject), *name = g_path_get_basename(subject);
    const Cost matrix = processor_cost(folder, RTS_WORDS(MUTATE, "--all"));
    const Cost run = processor_cost(folder, RTS_WORDS("rtslab", "run"));
    const gint64 mutants = ask_results(folder, NULL, "SELECT count(*) FROM version");
    const double fresh =
        (double)mutants * (double)ask_results(folder, NULL, "SELECT sum(seconds) * 1e9 FROM test") / 1e9;
    g_autofree char *what =
        g_strdup_printf("**The kill matrix of %s** (%" G_GINT64_FORMAT " mutants), in processor time", name, mutants);
    print_speed_up(what, matrix, "a fresh process for each cell", fresh, "25");
    print_speed_up("With `rtslab run`", add_costs(matrix, run), "the same", fresh, "15");
    compare_with_real_builds(bench, folder, name);
}

/* The program grows with its mutants. */
static void time_scale(const Bench *bench)
{
    Cost costs[2], run = {0};
    gint64 mutants[2];
    for (guint i = 0; i < G_N_ELEMENTS(costs); i++) {
        g_autofree char *subject = generate_subject(bench, (i == 0 ? 1 : 10) * FEW_FUNCTIONS, 0, GENERATED_TESTS);
        g_autofree char *folder = copy_subject(bench, subject);
        costs[i] = processor_cost(folder, RTS_WORDS(MUTATE, "--all"));
        mutants[i] = count_lines(folder, "ls subject/versions");
        if (i > 0)
            run = processor_cost(folder, RTS_WORDS("rtslab", "run"));
    }
    g_autofree char *what = g_strdup_printf("**%" G_GINT64_FORMAT " mutants** of a generated subject", mutants[1]);
    g_autofree char *few = g_strdup_printf("%" G_GINT64_FORMAT " of one a tenth as large", mutants[0]);
    print_cost(what, costs[1], few, costs[0].seconds, "at most 11, in 1000 MB");
    print_cost("`rtslab run` on them", run, NULL, 0, "in 1000 MB");
}

/* The mean for a mutant. Those that time out are left out, since the project's tests may have no limit. */
static double time_rebuilding(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "subject", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsSubject) subject = rts_subject_open(path, &error);
    if (subject != NULL && subject->runner != RTS_RUNNER_CTEST)
        rts_fail(&error, RTS_ERROR_INPUT, "PROJECT must have its tests in CTest");
    check(error);
    g_assert(subject != NULL);
    shell(folder, "cp -R subject/src own; cd own; eval \"$1\"", subject->build);
    const char *last_step = g_strrstr(subject->build, "&&");
    double seconds = 0;
    for (guint number = 1, done = 0; done < REBUILT_MUTANTS; number++) {
        g_autofree char *name = g_strdup_printf("m%u", number);
        g_autofree char *question =
            g_strdup_printf("SELECT count(*) FROM revealing WHERE version = '%s' AND outcome = 'timeout'", name);
        if (ask_results(folder, NULL, question) > 0)
            continue;
        shell(folder, "patch -d own -p1 < subject/versions/$1.patch", name);
        seconds += shell(folder, "cd own; eval \"$1\"; ctest --test-dir _build || :",
                         last_step != NULL ? last_step + strlen("&&") : subject->build)
                       .seconds;
        shell(folder, "patch -R -d own -p1 < subject/versions/$1.patch", name);
        done++;
    }
    return seconds / REBUILT_MUTANTS;
}

static void time_project(const Bench *bench)
{
    g_autofree char *folder = new_experiment(bench), *project = g_canonicalize_filename(bench->project, NULL);
    g_autofree char *name = g_path_get_basename(project), *count = g_strdup_printf("%d", PROJECT_MUTANTS);
    measure(folder, RTS_WORDS("rtslab", "subject", "new", project, "subject"));
    const Cost matrix = processor_cost(folder, RTS_WORDS(MUTATE, "--count", count));
    const Cost run = processor_cost(folder, RTS_WORDS("rtslab", "run"));
    const double rebuilding = PROJECT_MUTANTS * time_rebuilding(folder);
    g_autofree char *what = g_strdup_printf("**%s mutants of %s** on its %" G_GINT64_FORMAT " cases, in processor time",
                                            count, name, ask_results(folder, NULL, "SELECT count(*) FROM test"));
    g_autofree char *baseline =
        g_strdup_printf("an incremental build and CTest for each, scaled from %d", REBUILT_MUTANTS);
    print_speed_up(what, matrix, baseline, rebuilding, "30");
    print_speed_up("With `rtslab run`", add_costs(matrix, run), "the same", rebuilding, "");
}

void bench_mutants(const Bench *bench)
{
    const char *const *examples = RTS_WORDS("subjects/examples/tabulate", "subjects/examples/keystore");
    for (const char *const *subject = bench->subjects != NULL ? (const char *const *)bench->subjects : examples;
         *subject != NULL; subject++)
        time_matrix(bench, *subject);
    if (bench->project != NULL)
        time_project(bench);
    time_scale(bench);
}
