#include "core/error.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

GQuark rts_error_quark(void)
{
    return g_quark_from_static_string("rtslab");
}

gboolean rts_fail(GError **error, RtsErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(RTS_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean rts_fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return rts_fail(error, RTS_ERROR_SYSTEM, "%s: %s", message, cause);
}

void rts_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *erase_progress = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%srtslab: warning: %s\n", erase_progress, message);
}
