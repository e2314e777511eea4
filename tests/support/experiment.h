/* A small subject whose every figure can be worked out, and ways to run experiments on it and read their results. */
#pragma once

#include "core/database.h"
#include "tests/support/support.h"

/*
 * Test n + 1 passes the number n, from 0 to 69, which takes one of three branches. v1 changes the branch of 0 to 9, v2
 * that of 10 to 29, v3 that of the rest; v4 changes nothing, and v5 is made of v1 and v2.
 */
enum { SAMPLE_POOL = 70 };
void sample_write(const char *folder, const char *name);
gboolean sample_reaches(guint version, guint n);
gboolean sample_reveals(guint version, guint n);

/* Lays another version over the sample's base, in which `from` is replaced by `to`. */
void sample_write_version(const char *folder, const char *name, const char *version, const char *from, const char *to);

/* Writes folder/experiments.conf with one section, [x]. */
void experiment_write(const char *folder, const char *keys);

/* Runs rtslab in the folder, which must succeed. */
#define rtslab_in(folder, ...) g_free(output_in((folder), RTS_WORDS("rtslab", __VA_ARGS__)))

/* Runs rtslab in the folder, which must end with this status and say this on standard error. */
#define assert_refused(folder, wanted, message, ...)                               \
    do {                                                                           \
        g_autoptr(Ran) refused = run_in(folder, RTS_WORDS("rtslab", __VA_ARGS__)); \
        assert_contains(refused->err, message);                                    \
        assert_int_equal(refused->status, wanted);                                 \
    } while (0)

/* Opens folder/results/results.db as any other program would. */
sqlite3 *results_open(const char *folder, const char *results);

/* All rows of all statements, as sqlite3's shell prints them, without the last line end. The caller frees them. */
char *query(sqlite3 *database, const char *sql);
double query_number(sqlite3 *database, const char *sql);

#define assert_query(database, sql, wanted)              \
    do {                                                 \
        g_autofree char *queried = query(database, sql); \
        assert_string_equal(queried, wanted);            \
    } while (0)

/* Fails unless the two hold the same rows, but for measured times. */
void assert_same_results(const char *folder, const char *results, const char *other);
