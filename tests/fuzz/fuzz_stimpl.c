/* What the importer parses of SIR's larger objects: a STIMPL line, and sources with seeded faults. */
#include "harness/authoring/seeds.h"
#include "harness/authoring/stimpl.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autofree char *text = g_strndup(size > 0 ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsStimpl) test = rts_stimpl_parse(text, &error);
    g_assert((test == NULL) == (error != NULL));
    g_auto(GStrv) seeds = rts_seeds_list(text);
    g_free(rts_seeds_resolve(text, seeds, seeds[0]));
    return 0;
}
