/* What CTest or Meson lists is read or refused, and every test that is read has a name, a program and sound setups. */
#include "harness/runners/lister.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(json_t) listing = json_loadb(size > 0 ? (const char *)data : "", size, 0, NULL);
    g_autoptr(RtsPool) pool = rts_pool_new("in");
    char folder[] = "/build";
    const RtsLister lister = {NULL, &(RtsBuild){.folder = folder}, pool};
    g_autoptr(GError) error = NULL;
    const gboolean read =
        (json_is_array(listing) ? rts_read_meson_listing : rts_read_ctest_listing)(&lister, listing, folder, &error);
    g_assert(read == (error == NULL));
    for (guint i = 0; i < pool->tests->len; i++) {
        const RtsTest *test = pool->tests->pdata[i];
        g_assert(test->name != NULL && test->program != NULL);
        for (guint j = 0; test->setups != NULL && j < test->setups->len; j++)
            g_assert(g_array_index(test->setups, RtsSetup, j).test < pool->tests->len);
    }
    return 0;
}
