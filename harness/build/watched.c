/*
 * Running a build's command under watch. Files outside the scratch folder become dependencies. The uses of the others
 * are kept for each call of a compiler or linker, whose wrapper asks for them when a command of its own has ended.
 *
 * A compiler that is started by a path of its own, such as /usr/bin/gcc, does not meet the wrapper in PATH. But the
 * first thing that its loader does is to look for a list of libraries to preload, and we let it find one. That library
 * (runtime/divert.c) executes the wrapper. This needs no variable, so it holds whatever a build does to its
 * environment.
 */
#include <unistd.h>

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/build/job.h"
#include "harness/build/runtime/divert.h"
#include "harness/build/work.h"

#define PRELOAD_LIST "/etc/ld.so.preload"

typedef struct {
    GPtrArray *words;
    GHashTable *known; /* the same */
} Uses;

typedef struct {
    const RtsBuildJob *job;
    const RtsBuildCommand *command;
    char *scratch;
    GHashTable *made;      /* the paths outside it that the build created */
    GHashTable *calls;     /* from a wrapper's process id to its Uses; those of other processes are under 0 */
    GHashTable *measurers; /* the processes for which looking at a file is reading its size or date */
    char *uses_name;       /* of the file in the work folder that hands them over */
    char *stand_in;
    gboolean succeeded;
    GError **error;
} Run;

GStrv rts_build_environment(void)
{
    GStrv environment = g_environ_setenv(rts_passed_environment(), "LC_ALL", "C", TRUE);
    for (const char *const *name = RTS_WORDS("CFLAGS", "CPPFLAGS", "LDFLAGS"); *name != NULL; name++)
        environment = g_environ_unsetenv(environment, *name);
    environment = g_environ_setenv(environment, "CCACHE_DISABLE", "1", TRUE);
    return g_environ_setenv(environment, "SOURCE_DATE_EPOCH", "946684800", TRUE);
}

static void uses_free(gpointer data)
{
    Uses *uses = data;
    g_ptr_array_unref(uses->words);
    g_hash_table_unref(uses->known);
    g_free(uses);
}

static Uses *uses_of(const Run *run, GPid call)
{
    Uses *uses = g_hash_table_lookup(run->calls, GINT_TO_POINTER(call));
    if (uses == NULL) {
        uses = g_new(Uses, 1);
        *uses = (Uses){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal)};
        g_hash_table_insert(run->calls, GINT_TO_POINTER(call), uses);
    }
    return uses;
}

static GStrv take_uses(const Run *run, GPid call)
{
    GPtrArray *words = uses_of(run, call)->words;
    g_ptr_array_add(words, NULL);
    GStrv taken = (GStrv)g_ptr_array_steal(words, NULL);
    g_hash_table_remove(run->calls, GINT_TO_POINTER(call));
    return taken;
}

static void add_use(Uses *uses, RtsUse use, const char *path, gboolean is_one_call)
{
    g_autofree char *word = g_strconcat((const char[]){RTS_USE_CREATE, '\0'}, path, NULL);
    if (is_one_call && g_hash_table_contains(uses->known, word))
        return;
    *word = (char)use;
    if (g_hash_table_contains(uses->known, word))
        return;
    g_hash_table_add(uses->known, word);
    g_ptr_array_add(uses->words, g_steal_pointer(&word));
}

static char *program_of(GPid process)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process);
    return g_file_read_link(link, NULL);
}

/* One in the work folder is the wrapper, or a program of the project's own. */
static gboolean is_undiverted_tool(const Run *run, GPid process)
{
    g_autofree char *program = program_of(process);
    return program != NULL && rts_tool_kind(program) != RTS_TOOL_OTHER && rts_call_of(process) == 0 &&
           rts_path_within(program, run->job->work) == NULL;
}

/* The name in the work folder of what the process is to find at that path, or NULL. */
static const char *choose_stand_in(const Run *run, const RtsEvent *event)
{
    if (g_str_equal(event->path, PRELOAD_LIST))
        return is_undiverted_tool(run, event->process) ? "preload" : NULL;
    if (g_str_equal(event->path, RTS_DIVERT_LIBRARY))
        return "divert.so";
    if (g_str_equal(event->path, RTS_DIVERT_WRAPPER))
        return "bin/cc";
    if (!g_str_equal(event->path, RTS_USES_PATH))
        return NULL;
    g_auto(GStrv) uses = take_uses(run, event->process);
    g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new_bytestring_array((const char *const *)uses, -1));
    g_autofree char *file = g_build_filename(run->job->work, run->uses_name, NULL);
    rts_file_write(file, *uses != NULL ? g_variant_get_data(entry) : "", (gssize)g_variant_get_size(entry), NULL);
    return run->uses_name;
}

static gboolean is_child_of(GPid process, const char *argument)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", process), *status = NULL;
    const char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
    const guint64 parent = line != NULL ? g_ascii_strtoull(line + strlen("\nPPid:"), NULL, 10) : 0;
    g_autofree char *parent_path = g_strdup_printf("/proc/%" G_GUINT64_FORMAT "/cmdline", parent);
    g_autoptr(GBytes) words = rts_file_read(parent_path, NULL);
    return words != NULL && rts_bytes_contain(words, argument);
}

/*
 * What build tools read only to know what their next run may skip: the dependency files of compilers and, for Meson,
 * the symbols of a library.
 */
static gboolean is_bookkeeping(const RtsEvent *event)
{
    if (!rts_matches_any(event->path, "*.d|*.Tpo|*.Po|*.Plo|*.so|*.so.*"))
        return FALSE;
    g_autofree char *program = program_of(event->process);
    if (program == NULL || !rts_matches_any(event->path, "*.so|*.so.*[0-9]"))
        return program != NULL && rts_matches_any(program, "*/make|*/gmake|*/ninja|*/cmake|*/mv");
    return rts_matches_any(program, "*[/-]nm|*[/-]readelf") && is_child_of(event->process, "symbolextractor");
}

static void note_other(const Run *run, const char *word)
{
    const char *path = rts_path_within(word + 1, run->job->build.folder);
    GHashTable *others = *word == RTS_USE_READ ? run->command->others->read : run->command->others->sought;
    if (path != NULL && !g_hash_table_contains(others, *path != '\0' ? path : "."))
        g_hash_table_add(others, g_strdup(*path != '\0' ? path : "."));
}

/* Uses that no wrapper has taken belong to no step. */
static gboolean leave_to_others(G_GNUC_UNUSED gpointer call, gpointer uses, gpointer run)
{
    const GPtrArray *words = ((const Uses *)uses)->words;
    for (guint i = 0; ((const Run *)run)->command->others != NULL && i < words->len; i++)
        note_other(run, words->pdata[i]);
    return TRUE;
}

static void watch_event(const RtsEvent *event, gpointer data)
{
    Run *run = data;
    const gboolean is_wrapped = run->command->uses == NULL;
    const char *stand_in = is_wrapped && event->stand_in != NULL ? choose_stand_in(run, event) : NULL;
    if (stand_in != NULL) {
        g_free(run->stand_in);
        *event->stand_in = run->stand_in = g_build_filename(run->job->work, stand_in, NULL);
        return;
    }
    const gboolean is_outside = rts_path_within(event->path, run->scratch) == NULL;
    const gboolean is_on_the_way = event->kind == RTS_EVENT_LOOK && rts_path_within(run->scratch, event->path) != NULL;
    if (event->kind == RTS_EVENT_EXECUTE &&
        rts_matches_any(event->path, "*/bin/stat|*/bin/ls|*/bin/du|*/bin/wc|*/bin/find|*/bin/date"))
        g_hash_table_add(run->measurers, GINT_TO_POINTER(event->process));
    if (is_outside && !is_on_the_way)
        rts_dependencies_add(run->job->build.dependencies, event);
    if (is_outside && event->kind == RTS_EVENT_CREATE && !g_str_has_prefix(event->path, "/dev/null"))
        g_hash_table_add(run->made, g_strdup(event->path));
    const gboolean is_own =
        is_outside ? g_hash_table_contains(run->made, event->path)
                   : rts_path_within(event->path, is_wrapped ? run->job->work : run->job->build.folder) != NULL;
    if (!is_own && !(is_outside && event->kind == RTS_EVENT_READ))
        return;
    const GPid call = is_wrapped ? rts_call_of(event->process) : 0;
    if (is_wrapped && call == 0) {
        gpointer same_id = GINT_TO_POINTER(event->process), earlier = g_hash_table_lookup(run->calls, same_id);
        if (earlier != NULL && leave_to_others(same_id, earlier, run))
            g_hash_table_remove(run->calls, same_id);
        if (!is_own || is_bookkeeping(event))
            return;
    }
    const gboolean is_look =
        event->kind == RTS_EVENT_LOOK && !g_hash_table_contains(run->measurers, GINT_TO_POINTER(event->process));
    const RtsUse use = !is_own                           ? RTS_USE_OUTSIDE
                       : event->kind == RTS_EVENT_CREATE ? RTS_USE_CREATE
                       : is_look                         ? RTS_USE_LOOK
                                                         : RTS_USE_READ;
    add_use(uses_of(run, call), use, event->path, !is_wrapped || call != 0);
}

static gint64 deadline_of(const RtsBuildJob *job)
{
    return job->start + (gint64)(MIN(job->time_limit, 1e9) * G_USEC_PER_SEC);
}

static void run_command(gpointer data)
{
    Run *run = data;
    const RtsToolCall call = {.argv = run->command->argv,
                              .folder = run->job->build.folder,
                              .environment = run->command->environment,
                              .seconds = run->command->seconds,
                              .deadline = deadline_of(run->job)};
    run->succeeded = rts_tool_run(&call, NULL, run->error);
}

gboolean rts_build_run(const RtsBuildJob *job, const RtsBuildCommand *command, GError **error)
{
    g_autofree char *scratch = g_path_get_dirname(job->work);
    g_autoptr(GHashTable) made = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) calls = g_hash_table_new_full(NULL, NULL, NULL, uses_free);
    g_autoptr(GHashTable) measurers = g_hash_table_new(NULL, NULL);
    g_autofree char *uses_name = g_strdup_printf("uses.%d", gettid());
    Run run = {job, command, scratch, made, calls, measurers, uses_name, .error = error};
    rts_watch_end(
        (command->others != NULL ? rts_watch_start : rts_watch_start_tools)(run_command, &run, watch_event, &run));
    g_free(run.stand_in);
    if (command->uses != NULL)
        *command->uses = take_uses(&run, 0);
    g_hash_table_foreach_remove(calls, leave_to_others, &run);
    if (run.succeeded || g_get_monotonic_time() < deadline_of(job))
        return run.succeeded;
    g_clear_error(error);
    return rts_fail(error, RTS_ERROR_BUILD,
                    "it was stopped after %.3g seconds; 'build-time-limit' in subject.conf allows more",
                    job->time_limit);
}
