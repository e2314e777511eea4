#include "harness/build/wrapper_log.h"

char *rts_log_path(const char *work, RtsHash hash, const char *extension)
{
    return g_strdup_printf("%s/log/%016" G_GINT64_MODIFIER "x.%s", work, hash, extension);
}

RtsHash rts_probed_key(const char *source, GBytes *text, RtsHash flags)
{
    const RtsHash key = rts_hash_text(0, source);
    return text != NULL
               ? rts_hash_bytes(rts_hash_number(key, flags), g_bytes_get_data(text, NULL), g_bytes_get_size(text))
               : key;
}

gboolean rts_bytes_contain(GBytes *bytes, const char *part)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return size > 0 && memmem(data, size, part, strlen(part)) != NULL;
}

GBytes *rts_bytes_replace(GBytes *bytes, const char *old, const char *new)
{
    if (!rts_bytes_contain(bytes, old))
        return g_bytes_ref(bytes);
    gsize size = 0;
    const char *c = g_bytes_get_data(bytes, &size), *end = c + size;
    GString *result = g_string_sized_new(size);
    for (const char *found; (found = memmem(c, (gsize)(end - c), old, strlen(old))) != NULL; c = found + strlen(old))
        g_string_append(g_string_append_len(result, c, found - c), new);
    return g_string_free_to_bytes(g_string_append_len(result, c, end - c));
}

RtsHash rts_hash_masked(RtsHash hash, GBytes *bytes, const char *work)
{
    g_autofree char *all_builds = g_path_get_dirname(work);
    g_autoptr(GBytes) partly = rts_bytes_replace(bytes, work, RTS_WORK_MASK);
    g_autoptr(GBytes) masked = rts_bytes_replace(partly, all_builds, RTS_WORK_MASK);
    return rts_hash_bytes(hash, g_bytes_get_data(masked, NULL), g_bytes_get_size(masked));
}

gboolean rts_is_libtool_script(GBytes *content)
{
    return rts_bytes_contain(content, " - temporary wrapper script for ");
}
