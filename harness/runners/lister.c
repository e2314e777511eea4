#include "harness/runners/lister.h"

#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"

char *rts_lister_find_folder(const RtsLister *lister, const char *file, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(lister->build->folder));
    for (guint i = 0; i < folders->len; i++) {
        const char *folder = folders->pdata[i];
        g_autofree char *path = g_build_filename(folder, file, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_free(lister->pool->folder);
            lister->pool->folder = g_strdup(i > 0 ? rts_path_within(folder, lister->build->folder) : ".");
            return g_strdup(folder);
        }
        g_autoptr(GPtrArray) names = rts_folder_list(folder, NULL);
        for (guint j = 0; names != NULL && j < names->len; j++) {
            g_autofree char *inner = g_build_filename(folder, names->pdata[j], NULL);
            if (g_file_test(inner, G_FILE_TEST_IS_DIR) && !g_file_test(inner, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_steal_pointer(&inner));
        }
    }
    rts_fail(error, RTS_ERROR_BUILD, "the build left no %s", file);
    return NULL;
}

typedef struct {
    const RtsBuild *build;
    RtsToolCall call;
    char *output;
    GError **error;
} Run;

static void start(gpointer data)
{
    Run *run = data;
    if (!rts_tool_run(&run->call, &run->output, run->error))
        g_clear_pointer(&run->output, g_free);
}

static void note(const RtsEvent *event, gpointer data)
{
    const RtsBuild *build = data;
    g_autofree char *scratch = g_path_get_dirname(build->folder);
    if (rts_path_within(event->path, scratch) == NULL && rts_path_within(scratch, event->path) == NULL)
        rts_dependencies_add(build->dependencies, event);
}

static char *run_watched(const RtsLister *lister, const char *folder, const char *const *argv, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(rts_passed_environment(), "PYTHONDONTWRITEBYTECODE", "1", TRUE);
    Run run = {lister->build, {.argv = argv, .folder = folder, .environment = environment}, .error = error};
    rts_dependencies_add_variables(lister->build->dependencies, RTS_WORDS("*"));
    rts_watch_end(rts_watch_start(start, &run, note, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(lister->build))));
    return run.output;
}

json_t *rts_lister_run_json(const RtsLister *lister, const char *folder, const char *const *argv, GError **error)
{
    g_autofree char *text = run_watched(lister, folder, argv, error);
    json_error_t fault;
    json_t *json = text != NULL ? json_loads(text, 0, &fault) : NULL;
    if (text != NULL && json == NULL)
        rts_fail(error, RTS_ERROR_TOOL, "line %d of what %s lists: %s", fault.line, argv[0], fault.text);
    return json;
}

RtsTest *rts_lister_add(const RtsLister *lister, const char *name, const char *const *words, const char *directory)
{
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (const char *const *word = words + 1; *word != NULL; word++)
        g_strv_builder_add(arguments, *word);
    RtsTest *test = g_new(RtsTest, 1);
    *test = (RtsTest){g_strdup(name), g_strv_builder_end(arguments), .program = g_strdup(*words),
                      .directory = g_strdup(directory)};
    g_ptr_array_add(lister->pool->tests, test);
    return test;
}

GStrv rts_json_words(const json_t *array)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(words, json_string_value(json_array_get(array, i)));
    return g_strv_builder_end(words);
}

/* `seen` also ends a circle of dependencies. */
static void add_setups(GArray *const *before, guint test, GHashTable *seen, GArray *setups)
{
    for (guint i = 0; before[test] != NULL && i < before[test]->len; i++) {
        const RtsSetup setup = {g_array_index(before[test], RtsSetup, i).test, FALSE};
        if (g_hash_table_add(seen, GUINT_TO_POINTER(setup.test))) {
            add_setups(before, setup.test, seen, setups);
            g_array_append_val(setups, setup);
        }
    }
}

static void require_setups(GArray *const *before, guint test, GHashTable *required)
{
    for (guint i = 0; before[test] != NULL && i < before[test]->len; i++) {
        const RtsSetup *setup = &g_array_index(before[test], RtsSetup, i);
        if (setup->required && g_hash_table_add(required, GUINT_TO_POINTER(setup->test)))
            require_setups(before, setup->test, required);
    }
}

void rts_lister_order_setups(const RtsLister *lister, GArray *const *before)
{
    for (guint i = 0; i < lister->pool->tests->len; i++) {
        if (before[i] == NULL || before[i]->len == 0)
            continue;
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL), required = g_hash_table_new(NULL, NULL);
        GArray *setups = g_array_new(FALSE, FALSE, sizeof(RtsSetup));
        g_hash_table_add(seen, GUINT_TO_POINTER(i));
        add_setups(before, i, seen, setups);
        require_setups(before, i, required);
        for (guint j = 0; j < setups->len; j++) {
            RtsSetup *setup = &g_array_index(setups, RtsSetup, j);
            setup->required = g_hash_table_contains(required, GUINT_TO_POINTER(setup->test));
        }
        ((RtsTest *)lister->pool->tests->pdata[i])->setups = setups;
    }
}
