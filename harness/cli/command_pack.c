#include <stdio.h>

#include "core/error.h"
#include "core/files.h"
#include "harness/cli/command.h"
#include "harness/cli/record_folder.h"
#include "harness/experiment/experiment.h"

static gboolean pack_subject(const char *folder, const char *destination, guint jobs, GError **error)
{
    if (rts_subject_is_stored(folder))
        return rts_tree_copy(folder, destination, error);
    const RtsLoadOptions load = {.jobs = RTS_JOBS(jobs), .parts = RTS_PROFILE_ALL};
    g_autofree char *given = g_build_filename(folder, "suites", NULL),
                    *copy = g_build_filename(destination, "suites", NULL);
    return rts_record_folder_write(
               folder, destination, &load,
               (RtsRecordWriter){.write = rts_record_save, .write_chain = rts_chain_save, .quiet = TRUE}, error) &&
           (!g_file_test(given, G_FILE_TEST_IS_DIR) || rts_tree_copy(given, copy, error));
}

static gboolean pack_subjects(const RtsPlan *plan, const char *package, guint jobs, GString *text, GError **error)
{
    g_autofree char *subjects = g_build_filename(package, "subjects", NULL), *all = g_strjoinv("", plan->subjects);
    g_autofree char *listed = g_strjoinv(", subjects/", plan->subjects);
    g_string_append_printf(text, "subjects = subjects/%s\n", strpbrk(all, ",*?[\\") == NULL ? listed : "*");
    gboolean done = rts_folder_make(subjects, error);
    for (guint i = 0; done && plan->folders[i] != NULL; i++) {
        g_autofree char *destination = g_build_filename(subjects, plan->subjects[i], NULL);
        done = pack_subject(plan->folders[i], destination, jobs, error);
    }
    return done;
}

static gboolean pack_program(const char *program, const char *folder, const char *name, GError **error)
{
    g_autofree char *copy = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) bytes = rts_file_read(program, error);
    return bytes != NULL && rts_folder_make(folder, error) &&
           g_file_set_contents_full(copy, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
                                    G_FILE_SET_CONTENTS_NONE, 0777, error);
}

/* Programs go into a folder that is named after the key. */
static gboolean pack_list(const char *key, char *const *words, const char *package, GString *text, GError **error)
{
    g_autofree char *folder = g_build_filename(package, key, NULL);
    for (guint i = 0; words != NULL && words[i] != NULL; i++) {
        const char *slash = strrchr(words[i], '/');
        if (i == 0)
            g_string_append_printf(text, "%s = ", key);
        g_string_append_printf(text, "%s%s%s", slash != NULL ? key : "", slash != NULL ? slash : words[i],
                               words[i + 1] != NULL ? ", " : "\n");
        if (slash != NULL && !pack_program(words[i], folder, slash + 1, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean pack(const RtsExperiment *experiment, const char *package, guint jobs, GError **error)
{
    const RtsPlan *plan = &experiment->settings->plan;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "# Packed by rtslab " RTS_VERSION ". In this folder, 'rtslab run' gives the same trials.\n[%s]\n",
                    experiment->name);
    if (!pack_subjects(plan, package, jobs, text, error) ||
        !pack_list("techniques", plan->techniques, package, text, error) ||
        !pack_list("orderings", plan->orderings, package, text, error))
        return FALSE;
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++) {
        const char *typed = g_hash_table_lookup(experiment->settings->typed, setting->name);
        if (typed != NULL && (setting->group & RTS_SETS_SUBJECTS) &&
            !g_strv_contains((const char *const[]){"subjects", "techniques", "orderings", NULL}, setting->name))
            g_string_append_printf(text, "%s = %s\n", setting->name, typed);
    }
    return rts_file_put(package, "experiments.conf", text->str, error);
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    g_autofree char *config = NULL;
    const GOptionEntry entries[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config, "Read FILE (default: experiments.conf)", "FILE"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, entries, 2, 2, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error))
        return FALSE;
    g_autoptr(GPtrArray) experiments = rts_experiments_read(config, (char *[]){operands[0], NULL}, error);
    if (experiments == NULL)
        return FALSE;
    const RtsExperiment *experiment = experiments->pdata[0];
    if (experiment->study != &rts_selection_study)
        return rts_fail(error, RTS_ERROR_INPUT,
                        "[%s] has no subjects to pack; pass on its section and its history's file", experiment->name);
    g_autoptr(RtsScratch) scratch = rts_scratch_for(operands[1], error);
    if (scratch == NULL || !pack(experiment, scratch, (guint)jobs, error) ||
        !rts_scratch_commit(scratch, operands[1], error))
        return FALSE;
    fprintf(stderr, "Wrote %s; 'rtslab run' in that folder repeats the experiment.\n", operands[1]);
    return TRUE;
}

const RtsCommand rts_command_pack = {
    .name = "pack",
    .operands = "EXPERIMENT DEST",
    .summary = "Write a replication package: an experiment's records, settings and own techniques.",
    .example = "rtslab pack mine package",
    .run = run,
};
