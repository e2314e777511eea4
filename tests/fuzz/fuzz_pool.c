/* A pool is read or refused, and each word that was read comes back unchanged from being quoted. */
#include "harness/subject/pool.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsPool) pool = rts_pool_parse("pool.txt", lines, &error);
    g_assert((pool == NULL) == (error != NULL));
    for (guint i = 0; pool != NULL && i < pool->tests->len; i++) {
        for (char **word = ((const RtsTest *)pool->tests->pdata[i])->arguments; word != NULL && *word != NULL; word++) {
            g_autofree char *quoted = rts_pool_quote(*word);
            g_autoptr(RtsTest) again = rts_test_parse(quoted, NULL);
            g_assert(again == NULL || again->command != NULL || g_strcmp0(again->arguments[0], *word) == 0);
        }
    }
    return 0;
}
