/* What the parts of the benchmark share. Any failure ends it. */
#pragma once

#include "core/tool.h"
#include "harness/subject/subject.h"

typedef struct {
    char *folder; /* the part's own scratch folder */
    GStrv subjects;
    char *large;
    guint sample; /* how many versions of a subject the slow baselines run */
    guint jobs;
    char *project; /* a CMake project to mutate, or NULL */
} Bench;

typedef struct {
    double seconds;
    double megabytes; /* the peak of the largest process; 0 if not measured */
} Cost;

/* measure.c */
void check(const GError *error);
double seconds_since(gint64 start);

/* Runs a program in a folder. "rtslab" is the one that was built, and keeps its cache in that folder. */
Cost measure(const char *folder, const char *const *argv);

/* A new folder in the part's, with an experiments.conf whose one experiment, `bench`, has these lines. */
char *make_experiment(const Bench *bench, const char *lines, ...) G_GNUC_PRINTF(2, 3);
#define RESULTS "out/bench"

/* The first column of the first row, from the results in an experiment's folder and, as `other`, in another or NULL. */
gint64 ask_results(const char *folder, const char *other, const char *sql);

void print_heading(void);

/* The ratio is ours to the baseline's, or the other way round for a speed-up. A baseline of 0 seconds is none. */
void print_cost(const char *what, Cost cost, const char *baseline, double baseline_seconds, const char *goal);
void print_speed_up(const char *what, Cost cost, const char *baseline, double baseline_seconds, const char *goal);
void print_count(const char *what, gint64 count, gint64 total, const char *baseline, const char *goal);

/* generated.c: a subject of about 12 lines a function. Every sixth version crashes on a third of the tests. */
char *generate_subject(const Bench *bench, guint functions, guint versions, guint tests);

/* script.c: seconds for one version, as a mean over those given, when a shell script does the work in SIR's way. */
typedef struct {
    double building, running, comparing;
    double running_in_bash;
    double in_parallel; /* all three, with versions spread over the cores by xargs */
} ScriptCost;

ScriptCost time_script(const Bench *bench, const RtsSubject *subject, const GPtrArray *variants);

/* The parts. */
void bench_live(const Bench *bench);
void bench_crashes(const Bench *bench);
void bench_trials(const Bench *bench);
void bench_probes(const Bench *bench);
void bench_commands(const Bench *bench);
void bench_scale(const Bench *bench);
void bench_large(const Bench *bench);
void bench_history(const Bench *bench);
void bench_select(const Bench *bench);
void bench_chain(const Bench *bench);
void bench_mutants(const Bench *bench);
