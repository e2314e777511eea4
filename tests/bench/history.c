/* Table III of Augustsson (2012), with every technique and ten seeds, on synthetic histories. */
#include "tests/bench/bench.h"

static Cost time_table(const Bench *bench, const char *sessions)
{
    g_autofree char *history = g_strconcat(sessions, ".db", NULL);
    measure(bench->folder,
            RTS_WORDS("rtslab", "history", "generate", history, "--tests", "4600", "--sessions", sessions));
    return measure(bench->folder, RTS_WORDS("rtslab", "history", "evaluate", history, "--seeds", "10"));
}

void bench_history(const Bench *bench)
{
    const Cost tenth = time_table(bench, "40"), usual = time_table(bench, "400");
    print_cost("**`history evaluate`** on 4600 tests and 400 sessions", usual, "40 sessions", tenth.seconds,
               "about 20 s; at most 12");
}
