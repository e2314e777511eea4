#include "harness/cli/selection.h"

#include <stdio.h>

#include "core/error.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/runners/command.h"

gboolean rts_selection_format_find(const char *name, RtsSelectionFormat *format, GError **error)
{
    const char *const *names = RTS_WORDS("numbers", "names", "command");
    for (*format = RTS_PRINT_NUMBERS; names[*format] != NULL; (*format)++)
        if (name == NULL || g_ascii_strcasecmp(name, names[*format]) == 0)
            return TRUE;
    g_autofree char *hint = rts_text_suggest(name, names);
    return rts_fail(error, RTS_ERROR_USAGE, "no format is called '%s'%s", name, hint);
}

static void explain(const RtsRecord *record, const RtsVersion *version, const RtsTestSet *tests,
                    const RtsTestSet *added)
{
    g_autofree guint *counterparts = rts_version_counterparts(record, version);
    for (guint i = rts_test_set_next(tests, 0); i < tests->pool_size; i = rts_test_set_next(tests, i + 1))
        fprintf(stderr, "test %u is %s%s\n", i + 1, g_array_index(version->tests, RtsListedTest, i).name,
                !rts_test_set_contains(added, i)       ? ""
                : counterparts[i] == record->pool_size ? "; it is new"
                                                       : "; its command or properties changed");
}

static gboolean print_command(const char *folder, const GArray *own, const guint *tests, guint count, GError **error)
{
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, error);
    if (subject == NULL) {
        g_prefix_error(error, "--format command needs a subject with sources: ");
        return FALSE;
    }
    g_autoptr(GPtrArray) reruns = g_ptr_array_new_with_free_func(own == NULL ? (GDestroyNotify)rts_rerun_free : NULL);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(reruns, own != NULL ? g_array_index(own, RtsListedTest, tests[i]).rerun
                                            : rts_pool_rerun(subject->pool, tests[i], subject->runner));
    g_autofree char *line = rts_command_line(subject->runner, reruns, subject->inputs, subject->program);
    puts(line);
    return TRUE;
}

gboolean rts_selection_print(const char *folder, const RtsRecord *record, const RtsTestSet *selected,
                             RtsSelectionFormat format, gboolean explains, GError **error)
{
    const RtsVersion *version = record->versions->pdata[0];
    const GArray *own = version->tests;
    g_autoptr(RtsTestSet) added = NULL, set = rts_version_own_tests(record, version, selected, &added);
    if (explains && own != NULL)
        explain(record, version, set, added);
    guint count = 0;
    g_autofree guint *tests = rts_test_set_members(set, &count);
    if (format == RTS_PRINT_COMMAND)
        return print_command(folder, own, tests, count, error);
    for (guint i = 0; i < count; i++) {
        const char *name =
            own != NULL ? g_array_index(own, RtsListedTest, tests[i]).name : record->test_names->pdata[tests[i]];
        if (format == RTS_PRINT_NAMES && name != NULL)
            puts(name);
        else
            printf("%u\n", tests[i] + 1);
    }
    return TRUE;
}
