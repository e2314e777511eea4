#include "tests/fuzz/history_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    RtsReport report = empty_report();
    GError *error = NULL;
    const gboolean read = rts_read_meson_log(&report, text, &error);
    return check_report(&report, read, error);
}
