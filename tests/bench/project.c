/* A generated CMake project in git: a library, and programs that each test a part of it. A commit edits one function.
 */
#include "core/files.h"
#include "tests/bench/bench.h"

enum { FILES = 20, FUNCTIONS = 20, PROGRAMS = 10, EDITS = 5, FEW_COMMITS = 10, BUILD_FILE_EVERY = 10 };

#define CONFIGURE "cmake -S . -B _build"
#define OWN_BUILD "cmake --build _build"

static void put(const char *folder, const char *path, const char *text)
{
    g_autoptr(GError) error = NULL;
    rts_file_put(folder, path, text, &error);
    check(error);
}

static Cost shell(const char *folder, const char *script)
{
    return measure(folder, RTS_WORDS("sh", "-c", script));
}

/* Edit 0 is none. Any other changes one function's code, and not its results. */
static void write_file(const char *folder, guint file, guint edit)
{
    g_autoptr(GString) text = g_string_new("#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n");
    for (guint i = 0; i < FUNCTIONS; i++)
        g_string_append_printf(text,
                               "long step%u_%u(long x)\n{\n    long y = x * %u;\n    if (x < -%u)\n        abort();\n"
                               "    for (int i = 0; i < x %% 7; i++)\n        y += y %% 3 == 0 ? i : x;\n"
                               "    return y %% 1009;\n}\n",
                               file, i, i + 2, 1 + (edit % FUNCTIONS == i ? edit : 0));
    g_autofree char *path = g_strdup_printf("project/part%u.c", file);
    put(folder, path, text->str);
}

static void write_build_file(const char *folder, guint edit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "# edition %u\ncmake_minimum_required(VERSION 3.16)\nproject(parts C)\nenable_testing()\n"
                    "add_library(parts",
                    edit);
    for (guint i = 0; i < FILES; i++)
        g_string_append_printf(text, " part%u.c", i);
    g_string_append_printf(
        text,
        ")\nforeach(n RANGE %u)\n  add_executable(test${n} test${n}.c)\n"
        "  target_link_libraries(test${n} parts)\n  foreach(value RANGE 4)\n"
        "    add_test(NAME test${n}.${value} COMMAND test${n} ${value})\n  endforeach()\nendforeach()\n",
        PROGRAMS - 1);
    put(folder, "project/CMakeLists.txt", text->str);
}

static void write_project(const char *folder)
{
    for (guint i = 0; i < FILES; i++)
        write_file(folder, i, 0);
    for (guint program = 0; program < PROGRAMS; program++) {
        g_autoptr(GString) text = g_string_new("#include <stdlib.h>\nint main(int argc, char **argv)\n{\n"
                                               "    long x = atol(argv[argc - 1]);\n");
        for (guint file = program; file < FILES; file += PROGRAMS)
            for (guint i = 0; i < FUNCTIONS; i++)
                g_string_append_printf(text, "    long step%u_%u(long);\n    x = step%u_%u(x);\n", file, i, file, i);
        g_autofree char *path = g_strdup_printf("project/test%u.c", program);
        put(folder, path, g_string_append(text, "    return x < 0;\n}\n")->str);
    }
    write_build_file(folder, 0);
    put(folder, "project/.gitignore", "_build\n");
}

/* Each edit is to another file than the one before, and stays. */
void bench_select(const Bench *bench)
{
    write_project(bench->folder);
    measure(bench->folder, RTS_WORDS("rtslab", "subject", "new", "project", "subject"));
    const char *const *select = RTS_WORDS("rtslab", "select", "subject", "project");
    const Cost clean = shell(bench->folder, "cd project && " CONFIGURE " && " OWN_BUILD);
    print_cost("**`select`** on a CMake project's working tree, the first time", measure(bench->folder, select),
               "a clean build", clean.seconds, "");
    Cost ours = {0};
    double own = 0;
    for (guint edit = 1; edit <= EDITS; edit++) {
        write_file(bench->folder, edit, edit);
        own += shell(bench->folder, "cd project && " OWN_BUILD).seconds / EDITS;
        const Cost cost = measure(bench->folder, select);
        ours = (Cost){ours.seconds + cost.seconds / EDITS, MAX(ours.megabytes, cost.megabytes)};
    }
    print_cost("After a one-line edit", ours, "its incremental build", own, "at most 1.5, plus 0.3 s");
}

static Cost run_chain(const Bench *bench, guint commits)
{
    g_autofree char *subject = g_strdup_printf("%s/chain%u", bench->folder, commits);
    g_autofree char *range = g_strdup_printf("commit0..commit%u", commits);
    measure(bench->folder, RTS_WORDS("rtslab", "subject", "new", "project", subject, "--commits", range));
    g_autofree char *folder =
        make_experiment(bench, "subjects = %s\nsuite-kinds = pool\ntechniques = safe, function, file", subject);
    return measure(folder, RTS_WORDS("rtslab", "run"));
}

void bench_chain(const Bench *bench)
{
    write_project(bench->folder);
    shell(bench->folder, "git init project");
    for (guint edit = 0; edit <= 10 * FEW_COMMITS; edit++) {
        write_file(bench->folder, edit * 7 % FILES, edit);
        write_build_file(bench->folder, edit / BUILD_FILE_EVERY);
        g_autofree char *script = g_strdup_printf("cd project && git add . && git -c user.name=bench -c "
                                                  "user.email=bench@localhost commit -m edit && git tag commit%u",
                                                  edit);
        shell(bench->folder, script);
    }
    const Cost few = run_chain(bench, FEW_COMMITS), many = run_chain(bench, 10 * FEW_COMMITS);
    g_autofree char *loop =
        g_strdup_printf("cd project && git checkout commit0 && " CONFIGURE " && for n in $(seq 0 %u); do git checkout "
                        "commit$n && " OWN_BUILD " -j%u && ctest --test-dir _build -j%u || exit; done",
                        10 * FEW_COMMITS, bench->jobs, bench->jobs);
    print_cost("**A chain** of 100 commits, with `safe`, `function` and `file`", many, "a shell loop",
               shell(bench->folder, loop).seconds, "at most 5; better 3");
    print_cost("The same", many, "10 commits", few.seconds, "at most 11");
    print_cost("Those 10 commits", few, NULL, 0, "");
}
