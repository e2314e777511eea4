#include "core/files.h"
#include "harness/history/store.h"
#include "tests/fuzz/history_input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(RtsScratch) folder = rts_scratch_new(NULL);
    g_autofree char *path = g_build_filename(folder, "history.db", NULL);
    const gboolean written = rts_file_write(path, data, (gssize)size, NULL);
    g_assert(written);
    RtsIntake *intake = rts_intake_new();
    GError *error = NULL;
    const gboolean read = rts_history_store_read(intake, path, &error);
    return check_intake(intake, read, error);
}
