#include "core/parameters.h"

gboolean rts_parameters_read(const char *typed, const char *name, RtsParameters wanted, double *numbers)
{
    if (g_ascii_strncasecmp(typed, name, strlen(name)) != 0)
        return FALSE;
    typed += strlen(name);
    g_auto(GStrv) parts = g_strsplit(typed + (*typed == ':'), "/", -1);
    const char *form = wanted.whole ? "^(0|[1-9]\\d*)$" : "^\\d*\\.?\\d+(e-?\\d+)?$";
    guint count = 0;
    for (; count < wanted.count && parts[count] != NULL; count++) {
        numbers[count] = g_ascii_strtod(parts[count], NULL);
        if (!g_regex_match_simple(form, parts[count], G_REGEX_RAW, 0) || numbers[count] < wanted.least ||
            numbers[count] > wanted.most)
            return FALSE;
    }
    return count == wanted.count && parts[count] == NULL;
}

char *rts_parameters_spell(const char *typed)
{
    g_autofree char *lower = g_ascii_strdown(typed, -1);
    g_autoptr(GRegex) parted = g_regex_new("^([-_a-z]+):?(?=[.0-9])", G_REGEX_RAW, 0, NULL);
    return g_regex_replace(parted, lower, -1, 0, strchr(lower, '/') != NULL ? "\\1:" : "\\1", 0, NULL);
}
