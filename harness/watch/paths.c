/*
 * Links are always followed, and each is reported too, so a call that does not follow them is covered as well. A
 * missing file is known by the first missing part of its path: nothing below that can appear unless it does.
 */
#include "harness/watch/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/files.h"

enum { MOST_LINKS = 40, MOST_INTERPRETERS = 5 }; /* the kernel's */

typedef struct {
    RtsEvent event;
    RtsWatcher watcher;
    gpointer data;
} Walk;

static void report(const Walk *walk, RtsEventKind kind, const char *path)
{
    RtsEvent event = walk->event;
    event.kind = kind;
    event.path = *path != '\0' ? path : "/";
    event.arguments = kind == RTS_EVENT_EXECUTE ? event.arguments : 0;
    walk->watcher(&event, walk->data);
}

typedef enum { FOUND, MISSING, UNREACHABLE } Finding;

static void drop_last_part(GString *path)
{
    if (path->len > 0)
        g_string_truncate(path, (gsize)(strrchr(path->str, '/') - path->str));
}

/* Whether the path's folder is there, and no link lies on the way to it. One call tells that for all its parts. */
static gboolean has_plain_folder(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    const int file = (int)syscall(SYS_openat2, AT_FDCWD, folder, &how, sizeof how);
    return file >= 0 && close(file) == 0;
}

/* Leaves in `real` the path up to where the walk ended. `link` holds the text of the event's. */
static Finding resolve(Walk *walk, const char *spelled, GString *real, GString *link)
{
    g_autoptr(GString) rest = g_string_new(spelled);
    const gboolean is_plain = has_plain_folder(spelled);
    for (guint links = 0; links <= MOST_LINKS;) {
        const gsize start = strspn(rest->str, "/"), length = strcspn(rest->str + start, "/");
        if (length == 0)
            return FOUND;
        g_string_append_len(g_string_append_c(real, '/'), rest->str + start, (gssize)length);
        g_string_erase(rest, 0, (gssize)(start + length));
        if (g_str_equal(real->str, "/proc/self") || g_str_equal(real->str, "/proc/thread-self")) {
            g_string_printf(real, "/proc/%d", walk->event.process);
            continue;
        }
        if (g_str_has_suffix(real->str, "/.") || g_str_has_suffix(real->str, "/..")) {
            drop_last_part(real);
            if (length == 2) { /* the folder that is left again must be there all the same */
                report(walk, RTS_EVENT_LOOK, real->str);
                drop_last_part(real);
            }
            continue;
        }
        if (is_plain && links == 0 && strchr(rest->str, '/') != NULL)
            continue;
        char target[PATH_MAX];
        const ssize_t size = readlink(real->str, target, sizeof target);
        if (size > 0) {
            report(walk, RTS_EVENT_LOOK, real->str);
            walk->event.link = g_string_assign(link, real->str)->str;
            g_string_prepend_len(rest, target, size);
            drop_last_part(real);
            g_string_truncate(real, *target == '/' ? 0 : real->len);
            links++;
        } else if (errno == ENOENT) {
            return rest->str[strspn(rest->str, "/")] == '\0' ? MISSING : UNREACHABLE;
        } else if (errno != EINVAL) { /* what stands before this part is no folder, or is closed */
            drop_last_part(real);
            break;
        }
    }
    return UNREACHABLE;
}

/* What the kernel runs in order to run this file: the program after `#!`, or the dynamic loader. */
static char *find_interpreter(const char *path)
{
    union {
        char text[2048];
        ElfW(Ehdr) elf;
    } start = {{0}};
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    char name[PATH_MAX] = "";
    const gboolean is_elf = read(file, &start, sizeof start - 1) > 0 && memcmp(start.text, ELFMAG, SELFMAG) == 0;
    for (gsize i = 0; is_elf && *name == '\0' && i < start.elf.e_phnum; i++) {
        ElfW(Phdr) part;
        if (pread(file, &part, sizeof part, (off_t)(start.elf.e_phoff + i * sizeof part)) != sizeof part ||
            (part.p_type == PT_INTERP && pread(file, name, sizeof name - 1, (off_t)part.p_offset) < 0))
            break;
    }
    close(file);
    if (!g_str_has_prefix(start.text, "#!"))
        return *name != '\0' ? g_strdup(name) : NULL;
    const char *word = start.text + 2 + strspn(start.text + 2, " \t");
    return g_strndup(word, strcspn(word, " \t\n"));
}

static void report_tree(const Walk *walk, const char *folder)
{
    g_autoptr(GPtrArray) paths = rts_tree_list(folder, NULL);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *path = g_build_filename(folder, paths->pdata[i], NULL);
        report(walk, RTS_EVENT_READ, path);
    }
}

static void report_path(Walk walk, const char *spelled, RtsPathUse use, guint depth)
{
    g_autoptr(GString) real = g_string_new(NULL), link = g_string_new(NULL);
    walk.event.link = NULL;
    const Finding finding = resolve(&walk, spelled, real, link);
    if (finding != FOUND) {
        report(&walk, finding == MISSING && use.may_create ? RTS_EVENT_CREATE : RTS_EVENT_LOOK, real->str);
        return;
    }
    report(&walk, use.kind, real->str);
    if (use.takes_tree)
        report_tree(&walk, real->str);
    g_autofree char *interpreter = use.kind == RTS_EVENT_EXECUTE ? find_interpreter(real->str) : NULL;
    if (interpreter == NULL || depth == MOST_INTERPRETERS)
        return;
    g_autofree char *whole = *interpreter == '/' ? g_strdup(interpreter)
                                                 : g_strdup_printf("/proc/%d/cwd/%s", walk.event.process, interpreter);
    walk.event.arguments = 0;
    report_path(walk, whole, use, depth + 1);
}

void rts_path_report(const RtsEvent *spelled, RtsPathUse use, RtsWatcher watcher, gpointer data)
{
    report_path((Walk){*spelled, watcher, data}, spelled->path, use, 0);
}

void rts_watch_report(const RtsEvent *event, RtsWatcher watcher, gpointer data)
{
    rts_path_report(event, (RtsPathUse){.kind = event->kind}, watcher, data);
}

gboolean rts_event_is_loading(const RtsEvent *event)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", event->process), *map = NULL;
    if (!g_file_get_contents(path, &map, NULL, NULL))
        return FALSE;
    char *rest = NULL, *end = NULL;
    for (char *line = strtok_r(map, "\n", &rest); line != NULL; line = strtok_r(NULL, "\n", &rest)) {
        const guint64 low = g_ascii_strtoull(line, &end, 16), high = g_ascii_strtoull(end + 1, NULL, 16);
        if (low <= event->instruction && event->instruction < high)
            return strstr(line, "/ld-linux") != NULL || strstr(line, "/ld64.so") != NULL;
    }
    return FALSE;
}
