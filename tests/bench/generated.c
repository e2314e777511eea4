/* Subjects of any size. A test's arguments choose a few of the program's functions, and a version changes one. */
#include "core/files.h"
#include "core/random.h"
#include "tests/bench/bench.h"

enum { CRASH_EVERY = 6, CALLS_PER_TEST = 4 };

static void write_function(GString *text, guint number, guint fault)
{
    g_string_append_printf(text,
                           "static long step%u(long x)\n{\n"
                           "    long y = x * %u + memory[x %% 64];\n"
                           "    if (y %% 3 == 0 && x > %u)\n"
                           "        y += %u;\n"
                           "    else if (y %% 5 < 2)\n"
                           "        y += x;\n"
                           "    for (int i = 0; i < x %% 4; i++)\n"
                           "        memory[(y + i) %% 64] += i;\n"
                           "    y %%= 1009;\n"
                           "    return y;\n}\n",
                           number, number % 17 + 2, number % 500, number % 29 + fault);
}

/* Version 0 is the base. */
static void write_source(const char *folder, guint functions, guint version)
{
    const gboolean crashes = version > 0 && version % CRASH_EVERY == 0;
    g_autoptr(GString) text = g_string_new("#include <stdio.h>\n#include <stdlib.h>\nstatic long memory[64];\n");
    for (guint i = 0; i < functions; i++)
        write_function(text, i, !crashes && version % functions == i ? version : 0);
    g_string_append(text, "static long (*const steps[])(long) = {\n");
    for (guint i = 0; i < functions; i++)
        g_string_append_printf(text, "step%u,%c", i, i % 10 == 9 ? '\n' : ' ');
    g_string_append_printf(text,
                           "};\nint main(int argc, char **argv)\n{\n"
                           "    long value = 0, *place = %s;\n"
                           "    for (int i = 1; i < argc; i++) {\n"
                           "        *place = steps[atol(argv[i]) %% %u](value + atol(argv[i]) / %u);\n"
                           "        printf(\"%%ld\\n\", value);\n"
                           "    }\n    return 0;\n}\n",
                           crashes ? "atol(argv[1]) % 3 == 0 ? NULL : &value" : "&value", functions, functions);
    g_autofree char *path = version > 0 ? g_strdup_printf("versions/v%u/main.c", version) : g_strdup("src/main.c");
    g_autoptr(GError) error = NULL;
    rts_file_put(folder, path, text->str, &error);
    check(error);
}

char *generate_subject(const Bench *bench, guint functions, guint versions, guint tests)
{
    char *folder = g_strdup_printf("%s/generated-%u-%u-%u", bench->folder, functions, versions, tests);
    for (guint version = 0; version <= versions; version++)
        write_source(folder, functions, version);
    g_autoptr(gsl_rng) random = rts_random_new(1, "pool", NULL);
    g_autoptr(GString) pool = g_string_new(NULL);
    for (guint i = 1; i <= tests * CALLS_PER_TEST; i++)
        g_string_append_printf(pool, "%u%c", rts_random_below(random, functions * 1000),
                               i % CALLS_PER_TEST ? ' ' : '\n');
    g_autoptr(GError) error = NULL;
    rts_file_put(folder, "pool.txt", pool->str, &error);
    check(error);
    return folder;
}
