#include "tests/fuzz/history_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    RtsIntake *intake = rts_intake_new();
    GError *error = NULL;
    gboolean is_matrix = FALSE;
    const gboolean read = rts_read_sheet(intake, "in", text, &(RtsReadOptions){0}, &is_matrix, &error);
    const char *odd = NULL;
    if (rts_sessions_order(intake->sessions, &odd) == RTS_ORDER_NUMBERED)
        g_ptr_array_sort(intake->sessions, rts_sessions_compare);
    return check_intake(intake, read, error);
}
