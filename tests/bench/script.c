/*
 * The peer of a live experiment: a shell script that builds a version, has a line for each test, and compares the
 * folder of outputs with the base's. It is given every advantage: sources are laid out beforehand, and it records no
 * exit status, traces nothing and restores no input.
 */
#include <stdio.h>

#include "core/files.h"
#include "harness/subject/variant.h"
#include "tests/bench/bench.h"

static void put(const char *folder, const char *path, const char *text)
{
    g_autoptr(GError) error = NULL;
    rts_file_put(folder, path, text, &error);
    check(error);
}

static void append_words(GString *script, GStrv words)
{
    for (; *words != NULL; words++) {
        g_autofree char *word = rts_pool_quote(*words);
        g_string_append_printf(script, " %s", word);
    }
}

static void write_build_script(const char *folder, const RtsSubject *subject)
{
    g_autoptr(GString) compiler = g_string_new(subject->compiler);
    append_words(compiler, subject->cflags);
    g_autofree char *quoted = g_shell_quote(compiler->str), *program = g_shell_quote(subject->program);
    g_autofree char *script =
        subject->build != NULL
            ? g_strdup_printf("cd $1 || exit; export CC=%s\n%s\n", quoted, subject->build)
            : g_strdup_printf("cd $1 || exit; %s -O0 $(find . -name '*.c') -o %s -lm\n", compiler->str, program);
    put(folder, "build.sh", script);
}

static void write_run_script(const char *folder, const RtsSubject *subject)
{
    g_autofree char *program = g_shell_quote(subject->program);
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "out=$PWD/$1.out; export PROGRAM=$PWD/$1/%s; mkdir \"$out\"; cd inputs\n", program);
    for (guint i = 0; i < subject->pool->tests->len; i++) {
        const RtsTest *test = subject->pool->tests->pdata[i];
        g_string_append(script, test->command != NULL ? "sh -c" : "\"$PROGRAM\"");
        append_words(script, test->command != NULL ? (char *[]){test->command, NULL} : test->arguments);
        g_string_append(script, test->input != NULL ? " <" : "");
        append_words(script, (char *[]){test->input, NULL});
        g_string_append_printf(script, " > \"$out/t%u\"\n", i + 1);
    }
    g_string_append(script, "exit 0\n");
    put(folder, "run.sh", script->str);
}

static void lay_out(const char *folder, const RtsSubject *subject, const RtsVariant *variant, const char *name)
{
    g_autofree char *base = g_build_filename(folder, "sources", NULL), *copy = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    rts_variant_write(subject, variant, variant != subject->base ? base : NULL, copy, &error);
    check(error);
}

static void prepare(const char *folder, const RtsSubject *subject)
{
    write_build_script(folder, subject);
    write_run_script(folder, subject);
    put(folder, "compare.sh", "diff -rq base.out $1.out > $1.differences; exit 0\n");
    put(folder, "all.sh", "sh build.sh $1 && sh run.sh $1 && sh compare.sh $1\n");
    g_autofree char *inputs = g_build_filename(folder, "inputs", NULL);
    g_autoptr(GError) error = NULL;
    if (rts_folder_make(inputs, &error) && subject->inputs != NULL)
        rts_tree_copy(subject->inputs, inputs, &error);
    check(error);
    lay_out(folder, subject, subject->base, "sources");
    lay_out(folder, subject, subject->base, "base");
    measure(folder, RTS_WORDS("sh", "build.sh", "base"));
    measure(folder, RTS_WORDS("sh", "run.sh", "base"));
}

static double time_in_parallel(const char *folder, const RtsSubject *subject, const GPtrArray *variants, guint jobs)
{
    g_assert(variants->len > 0 && jobs > 0);
    const guint count = (variants->len + jobs - 1) / jobs * jobs; /* so that no core idles */
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("parallel%u", i);
        lay_out(folder, subject, variants->pdata[i % variants->len], name);
    }
    g_autofree char *command =
        g_strdup_printf("seq -f parallel%%.0f 0 %u | xargs -n 1 -P %u sh all.sh", count - 1, jobs);
    return measure(folder, RTS_WORDS("sh", "-c", command)).seconds / count;
}

ScriptCost time_script(const Bench *bench, const RtsSubject *subject, const GPtrArray *variants)
{
    g_autofree char *folder = g_build_filename(bench->folder, "script", NULL);
    prepare(folder, subject);
    ScriptCost cost = {0};
    for (guint i = 0; i < variants->len; i++) {
        g_autofree char *name = g_strdup_printf("serial%u", i);
        lay_out(folder, subject, variants->pdata[i], name);
        cost.building += measure(folder, RTS_WORDS("sh", "build.sh", name)).seconds / variants->len;
        cost.running += measure(folder, RTS_WORDS("sh", "run.sh", name)).seconds / variants->len;
        cost.comparing += measure(folder, RTS_WORDS("sh", "compare.sh", name)).seconds / variants->len;
        g_autofree char *outputs = g_strdup_printf("%s/%s.out", folder, name),
                        *kept = g_strconcat(outputs, ".sh", NULL);
        rename(outputs, kept); /* so that bash too makes new files */
        cost.running_in_bash += measure(folder, RTS_WORDS("bash", "run.sh", name)).seconds / variants->len;
    }
    cost.in_parallel = time_in_parallel(folder, subject, variants, bench->jobs);
    rts_tree_remove(folder);
    return cost;
}
