/* Meson's tests, by the rules of its manual's page "Unit tests". */
#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/runners/lister.h"

RTS_EMBED(rts_meson_script, "harness/runners/meson_tests.py");

enum { SKIP_STATUS = 77, ERROR_STATUS = 99 };

static void add_test(const RtsLister *lister, const json_t *listed, const char *folder)
{
    g_auto(GStrv) command = rts_json_words(json_object_get(listed, "cmd"));
    const char *directory = json_string_value(json_object_get(listed, "workdir"));
    RtsTest *test = rts_lister_add(lister, json_string_value(json_object_get(listed, "name")),
                                   (const char *const *)command, directory != NULL ? directory : folder);
    /* Meson has glibc fill memory with a byte that it draws at random. */
    test->environment =
        g_environ_setenv(rts_json_words(json_object_get(listed, "env")), "MALLOC_PERTURB_", "165", FALSE);
    test->time_limit = MAX(json_number_value(json_object_get(listed, "timeout")), 0);
    test->rules = (RtsVerdictRules){
        .expects_failure = json_is_true(json_object_get(listed, "should_fail")),
        .reads_tap = g_strcmp0(json_string_value(json_object_get(listed, "protocol")), "tap") == 0,
        .skip_status = SKIP_STATUS,
        .error_status = ERROR_STATUS,
    };
}

gboolean rts_read_meson_listing(const RtsLister *lister, const json_t *listing, const char *folder, GError **error)
{
    for (size_t i = 0; i < json_array_size(listing); i++) {
        const json_t *test = json_array_get(listing, i);
        if (!json_is_string(json_object_get(test, "name")) ||
            !json_is_string(json_array_get(json_object_get(test, "cmd"), 0)))
            return rts_fail(error, RTS_ERROR_TOOL, "meson lists test %zu without a name or a command", i + 1);
        add_test(lister, test, folder);
    }
    return TRUE;
}

gboolean rts_list_meson(const RtsLister *lister, GError **error)
{
    g_autofree char *folder = rts_lister_find_folder(lister, "meson-info/intro-tests.json", error);
    if (folder == NULL || !rts_file_put(folder, "meson-logs/rtslab.py", rts_meson_script, error))
        return FALSE;
    g_autoptr(json_t) listing =
        rts_lister_run_json(lister, folder, RTS_WORDS("meson", "runpython", "meson-logs/rtslab.py"), error);
    return listing != NULL && rts_read_meson_listing(lister, listing, folder, error);
}
