#include "harness/record/origin.h"

#include <sys/utsname.h>

#include "harness/build/build.h"
#include "harness/frontend/parse.h"

/* Records are published, so the machine is told from others by a short hash, not by its name. */
char *rts_machine_describe(void)
{
    struct utsname system;
    uname(&system);
    g_autofree char *processors = NULL, *identity = NULL;
    g_file_get_contents("/proc/cpuinfo", &processors, NULL, NULL);
    g_file_get_contents("/etc/machine-id", &identity, NULL, NULL);
    g_autoptr(GRegex) pattern = g_regex_new("^model name\\s*: (.*)$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const gboolean named = g_regex_match(pattern, processors != NULL ? processors : "", 0, &match);
    g_autofree char *model = named ? g_match_info_fetch(match, 1) : g_strdup(system.machine);
    g_autofree char *os = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    const RtsHash tag = rts_hash_text(0, identity != NULL && *identity != '\0' ? identity : system.nodename);
    return g_strdup_printf("%s, %s, machine %04x", model, os != NULL ? os : system.sysname, (guint)(tag & 0xffff));
}

gboolean rts_origin_describe(RtsOrigin *origin, const RtsSubject *subject, GError **error)
{
    origin->rtslab = g_strdup(RTS_VERSION);
    origin->libclang = rts_string_take(clang_getClangVersion());
    origin->machine = rts_machine_describe();
    origin->note = g_strdup(subject->note);
    origin->flags = g_strjoinv(" ", subject->cflags);
    return rts_subject_hash(subject, &origin->sources, &origin->pool, error);
}
