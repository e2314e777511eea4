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

static RtsTestSet *select_own(const RtsRecord *record, const GArray *own, const RtsTestSet *selected, gboolean explains)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < record->pool_size; i++)
        if (record->test_names->pdata[i] != NULL)
            g_hash_table_insert(numbers, record->test_names->pdata[i], GUINT_TO_POINTER(i + 1));
    RtsTestSet *tests = rts_test_set_new(own->len);
    for (guint i = 0; i < own->len; i++) {
        const RtsListedTest *test = &g_array_index(own, RtsListedTest, i);
        const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, test->name));
        const char *reason = number == 0                                     ? "it is new"
                             : record->test_hashes[number - 1] != test->hash ? "its command or properties changed"
                             : rts_test_set_contains(selected, number - 1)   ? ""
                                                                             : NULL;
        if (reason != NULL)
            rts_test_set_add(tests, i);
        if (reason != NULL && explains)
            fprintf(stderr, "test %u is %s%s%s\n", i + 1, test->name, *reason != '\0' ? "; " : "", reason);
    }
    return tests;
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
    const GArray *own = ((const RtsVersion *)record->versions->pdata[0])->tests;
    g_autoptr(RtsTestSet) set = own != NULL ? select_own(record, own, selected, explains) : rts_test_set_copy(selected);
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
