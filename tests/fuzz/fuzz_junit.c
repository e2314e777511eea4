#include "tests/fuzz/history_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    RtsReport report = empty_report();
    GError *error = NULL;
    const gboolean read = rts_read_xml(&report, (const char *)data, size, &error);
    return check_report(&report, read, error);
}
