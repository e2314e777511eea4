/* Table III of Augustsson (2012), with every technique, on synthetic histories of its shape. */
#include "tests/bench/bench.h"

void bench_history(const Bench *bench)
{
    const char *folder = bench->folder;
    measure(folder, RTS_WORDS("rtslab", "history", "generate", "usual.db"));
    measure(folder, RTS_WORDS("rtslab", "history", "generate", "long.db", "--sessions", "4000"));
    print_cost("**`history evaluate`**: 4600 tests, 400 sessions, ten seeds",
               measure(folder, RTS_WORDS("rtslab", "history", "evaluate", "usual.db")), NULL, 0, "about 20 s");
    const Cost usual = measure(folder, RTS_WORDS("rtslab", "history", "evaluate", "usual.db", "--seeds", "2"));
    print_cost("Ten times the sessions, two seeds",
               measure(folder, RTS_WORDS("rtslab", "history", "evaluate", "long.db", "--seeds", "2")), "400 sessions",
               usual.seconds, "at most 12");
    const char *const commands[] = {"analyse", "select", "export"};
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *what = g_strdup_printf("`history %s`, on 4000 sessions", commands[i]);
        const double tenth = measure(folder, RTS_WORDS("rtslab", "history", commands[i], "usual.db")).seconds;
        print_cost(what, measure(folder, RTS_WORDS("rtslab", "history", commands[i], "long.db")), "400 sessions", tenth,
                   "");
    }
}
