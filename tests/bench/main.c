/* Prints a Markdown table of what rtslab's commands and stages cost, each beside its baseline from the same run. */
#include <stdio.h>

#include "core/files.h"
#include "core/text.h"
#include "tests/bench/bench.h"

static const char *const part_names[] = {"live",  "crashes", "trials", "probes", "commands", "scale",
                                         "large", "history", "select", "chain",  "mutants",  NULL};
static void (*const parts[])(const Bench *) = {bench_live,     bench_crashes, bench_trials, bench_probes,
                                               bench_commands, bench_scale,   bench_large,  bench_history,
                                               bench_select,   bench_chain,   bench_mutants};

static gboolean are_parts(const char *const *names)
{
    for (; *names != NULL; names++) {
        if (!g_strv_contains(part_names, *names)) {
            g_autofree char *hint = rts_text_suggest(*names, part_names);
            fprintf(stderr, "bench: no part '%s'%s\n", *names, hint);
            return FALSE;
        }
    }
    return TRUE;
}

static void run_part(Bench *bench, guint part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsScratch) scratch = rts_scratch_new(&error);
    check(error);
    bench->folder = scratch;
    parts[part](bench);
}

int main(int argc, char **argv)
{
    g_auto(GStrv) chosen = NULL, subjects = NULL;
    g_autofree char *sample = NULL, *large = NULL, *project = NULL;
    const GOptionEntry options[] = {
        {"part", 0, 0, G_OPTION_ARG_STRING_ARRAY, &chosen, "Run this part; may be repeated", "NAME"},
        {"sample", 0, 0, G_OPTION_ARG_STRING, &sample, "Versions that slow baselines run (default: 2)", "N|all"},
        {"large", 0, 0, G_OPTION_ARG_FILENAME, &large, "The subject of the part 'large'", "FOLDER"},
        {"project", 0, 0, G_OPTION_ARG_FILENAME, &project, "A CMake project for the part 'mutants'", "FOLDER"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &subjects, NULL, "[SUBJECT...]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) error = NULL;
    guint64 sample_size = 2;
    if (g_option_context_parse(context, &argc, &argv, &error) && g_strcmp0(sample, "all") == 0)
        sample_size = G_MAXUINT;
    else if (error == NULL && sample != NULL)
        g_ascii_string_to_unsigned(sample, 10, 1, G_MAXUINT, &sample_size, &error);
    check(error);
    const char *const *names = chosen != NULL     ? (const char *const *)chosen
                               : subjects != NULL ? RTS_WORDS("live")
                                                  : part_names;
    if (!are_parts(names))
        return 2;
    Bench bench = {NULL, subjects, large, (guint)sample_size, g_get_num_processors(), project};
    print_heading();
    for (guint part = 0; part_names[part] != NULL; part++)
        if (g_strv_contains(names, part_names[part]))
            run_part(&bench, part);
    return 0;
}
