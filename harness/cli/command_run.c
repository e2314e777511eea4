#include "core/error.h"
#include "harness/cli/command.h"
#include "harness/experiment/experiment.h"

/* An experiment that fails does not keep the later ones from running. */
static gboolean run_all(const GPtrArray *experiments, const char *out, const RtsRunOptions *options, GError **error)
{
    g_autoptr(GString) incomplete = g_string_new(NULL);
    for (guint i = 0; i < experiments->len; i++) {
        const RtsExperiment *experiment = experiments->pdata[i];
        g_autoptr(GError) cause = NULL;
        gboolean failed = FALSE;
        if (!rts_experiment_run(experiment, out, options, &failed, &cause)) {
            if (experiments->len == 1)
                return rts_fail(error, RTS_ERROR_INPUT, "%s", cause->message);
            rts_warn("[%s] stopped: %s", experiment->name, cause->message);
        }
        if (failed || cause != NULL)
            g_string_append_printf(incomplete, " [%s]", experiment->name);
    }
    return incomplete->len == 0 ||
           rts_fail(error, RTS_ERROR_INPUT, "incomplete:%s; mend what the warnings name and run again",
                    incomplete->str);
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *config = NULL, *out = NULL, *shard = NULL;
    int jobs = rts_command_default_jobs();
    const GOptionEntry entries[] = {
        {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config, "Read FILE (default: experiments.conf)", "FILE"},
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Leave results in DIR/EXPERIMENT (default: out)", "DIR"},
        RTS_JOBS_OPTION(&jobs),
        {"shard", 0, 0, G_OPTION_ARG_FILENAME, &shard, "Do only part I of N, for 'rtslab merge' to join", "I/N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) names = rts_command_parse(command, words, entries, 0, G_MAXUINT, error);
    RtsRunOptions options = {.jobs = (guint)jobs, .shard_count = 1};
    if (names == NULL || !rts_command_check_jobs(jobs, error) ||
        (shard != NULL && !rts_shard_parse(shard, &options.shard, &options.shard_count, error)) ||
        !rts_build_identify(&options.build, error))
        return FALSE;
    g_autoptr(GPtrArray) experiments = rts_experiments_read(config, names, error);
    return experiments != NULL && run_all(experiments, out != NULL ? out : "out", &options, error);
}

const RtsCommand rts_command_run = {
    .name = "run",
    .operands = "[EXPERIMENT...]",
    .summary = "Run experiments, or bring their results up to date.",
    .example = "rtslab run graves --out results --jobs 4",
    .run = run,
};
