/* What a technique's program prints is read or refused, and names no test outside its suite. */
#include "harness/experiment/answer.h"

enum { POOL = 20, SUITE = 10 };

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(GPtrArray) versions = g_ptr_array_new_with_free_func((GDestroyNotify)rts_version_free),
                         sets = g_ptr_array_new();
    g_ptr_array_add(versions, rts_version_new("v1"));
    g_autoptr(RtsTestSet) tests = rts_test_set_new(POOL);
    for (guint test = 0; test < SUITE; test++)
        rts_test_set_add(tests, test);
    RtsSuiteSet set = {.row.kind = "pool", .suites = &(RtsSuite){.tests = tests}, .count = 1};
    g_ptr_array_add(sets, &set);
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    RtsAnswer *answer = rts_answer_read(text, 0, &(RtsRecord){.pool_size = POOL, .versions = versions}, sets, &error);
    g_assert((answer == NULL) == (error != NULL));
    if (answer == NULL)
        return 0;
    const GArray *named = rts_answer_tests(answer, "v1", 0, 0);
    for (guint i = 0; named != NULL && i < named->len; i++)
        g_assert(g_array_index(named, guint, i) < (rts_answer_is_by_suite(answer) ? SUITE : POOL));
    rts_answer_free(answer);
    return 0;
}
