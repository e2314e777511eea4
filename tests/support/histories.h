/* What the tests of histories share. */
#pragma once

#include "harness/history/sources.h"
#include "tests/support/support.h"

/* Reads a file of that name and text. The reading may be NULL. */
RtsHistory *history_from(const char *name, const char *text, const RtsReadOptions *reading, GError **error);

/* "1 2|a PF|b X0": the sessions, then each test with its symbols. The caller frees it. */
char *history_text(const RtsHistory *history);

/* Runs `rtslab history ...` in a folder, where it must succeed, and compares what it prints. */
#define assert_history_prints(folder, expected, ...)                                               \
    do {                                                                                           \
        g_autofree char *printed = output_in(folder, RTS_WORDS("rtslab", "history", __VA_ARGS__)); \
        assert_string_equal(printed, expected);                                                    \
    } while (0)

/* The same, where it must fail with that status and say that. */
#define assert_history_fails(folder, wanted, message, ...)                                   \
    do {                                                                                     \
        g_autoptr(Ran) failed = run_in(folder, RTS_WORDS("rtslab", "history", __VA_ARGS__)); \
        assert_contains(failed->err, message);                                               \
        assert_int_equal(failed->status, wanted);                                            \
    } while (0)

/* In CSV without quotes, the number under a heading in the first row that starts with `row`. NaN if it is empty. */
double csv_number(const char *csv, const char *row, const char *heading);

#define assert_near(value, expected, tolerance)                                                      \
    do {                                                                                             \
        const double got = (value), wanted = (expected);                                             \
        if (!(got - wanted <= (tolerance) && wanted - got <= (tolerance)))                           \
            fail_msg("%s is %.9g, not within %g of %.9g", #value, got, (double)(tolerance), wanted); \
    } while (0)
