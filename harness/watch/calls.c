#include "harness/watch/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "harness/watch/mark.h"
#include "harness/watch/paths.h"

typedef enum {
    LOOKS,
    MAKES,
    OPENS,        /* with flags in the next argument */
    OPENS_BY_HOW, /* with a pointer to them */
    STATS,        /* with flags, which tell an open file from a name */
    EXECUTES,
    LISTS,   /* an open folder, without a name */
    EMPTIES, /* succeeds only on a folder with nothing in it */
    MOVES,   /* the second name follows, in the same form */
    HIDES,
} Action;

typedef struct {
    const char *name;
    Action action;
    gboolean has_folder; /* a descriptor stands before the path */
    guint first;         /* the argument at which those two start */
    guint flags;         /* the argument with those of STATS */
} Call;

/* Each machine has some of these. */
static const Call calls[] = {
    {"openat", OPENS, TRUE, 0, 0},
    {"newfstatat", STATS, TRUE, 0, 3},
    {"access", LOOKS, FALSE, 0, 0},
    {"execve", EXECUTES, FALSE, 0, 0},
    {"readlink", LOOKS, FALSE, 0, 0},
    {"statx", STATS, TRUE, 0, 2},
    {"open", OPENS, FALSE, 0, 0},
    {"openat2", OPENS_BY_HOW, TRUE, 0, 0},
    {"creat", MAKES, FALSE, 0, 0},
    {"execveat", EXECUTES, TRUE, 0, 0},
    {"getdents", LISTS, TRUE, 0, 0},
    {"getdents64", LISTS, TRUE, 0, 0},
    {"stat", LOOKS, FALSE, 0, 0},
    {"lstat", LOOKS, FALSE, 0, 0},
    {"statfs", LOOKS, FALSE, 0, 0},
    {"faccessat", LOOKS, TRUE, 0, 0},
    {"faccessat2", LOOKS, TRUE, 0, 0},
    {"readlinkat", LOOKS, TRUE, 0, 0},
    {"chdir", LOOKS, FALSE, 0, 0},
    {"getxattr", LOOKS, FALSE, 0, 0},
    {"lgetxattr", LOOKS, FALSE, 0, 0},
    {"listxattr", LOOKS, FALSE, 0, 0},
    {"llistxattr", LOOKS, FALSE, 0, 0},
    {"unlink", LOOKS, FALSE, 0, 0},
    {"unlinkat", LOOKS, TRUE, 0, 0},
    {"rmdir", EMPTIES, FALSE, 0, 0},
    {"chmod", LOOKS, FALSE, 0, 0},
    {"fchmodat", LOOKS, TRUE, 0, 0},
    {"chown", LOOKS, FALSE, 0, 0},
    {"lchown", LOOKS, FALSE, 0, 0},
    {"fchownat", LOOKS, TRUE, 0, 0},
    {"truncate", LOOKS, FALSE, 0, 0},
    {"utime", LOOKS, FALSE, 0, 0},
    {"utimes", LOOKS, FALSE, 0, 0},
    {"utimensat", LOOKS, TRUE, 0, 0},
    {"inotify_add_watch", LOOKS, FALSE, 1, 0},
    {"mkdir", MAKES, FALSE, 0, 0},
    {"mkdirat", MAKES, TRUE, 0, 0},
    {"mknod", MAKES, FALSE, 0, 0},
    {"mknodat", MAKES, TRUE, 0, 0},
    {"symlink", MAKES, FALSE, 1, 0},
    {"symlinkat", MAKES, TRUE, 1, 0},
    {"rename", MOVES, FALSE, 0, 0},
    {"renameat", MOVES, TRUE, 0, 0},
    {"renameat2", MOVES, TRUE, 0, 0},
    {"link", MOVES, FALSE, 0, 0},
    {"linkat", MOVES, TRUE, 0, 0},
    {"io_uring_setup", HIDES, FALSE, 0, 0},
    {"open_by_handle_at", HIDES, FALSE, 0, 0},
    {"chroot", HIDES, FALSE, 0, 0},
    {"pivot_root", HIDES, FALSE, 0, 0},
    {"mount", HIDES, FALSE, 0, 0},
    {"move_mount", HIDES, FALSE, 0, 0},
    {"setns", HIDES, FALSE, 0, 0},
};

typedef struct {
    struct sock_fprog program;
    int numbers[G_N_ELEMENTS(calls)];
} Filter;

static gboolean add_rules(scmp_filter_ctx rules, int *numbers, gboolean with_readlink)
{
    /* The calls of another instruction set have other numbers, so they all stop, and count as hiding. */
    gboolean added = seccomp_attr_set(rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_NOTIFY) == 0;
    for (guint i = 0; added && i < G_N_ELEMENTS(calls); i++) {
        numbers[i] = seccomp_syscall_resolve_name(calls[i].name);
        const struct scmp_arg_cmp unmarked_and_by_name[] = {{5, SCMP_CMP_NE, RTS_UNWATCHED_CALL, 0},
                                                            {calls[i].flags, SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0}};
        added = numbers[i] < 0 || (!with_readlink && g_str_equal(calls[i].name, "readlink")) ||
                seccomp_rule_add_array(rules, SCMP_ACT_NOTIFY, numbers[i], calls[i].action == STATS ? 2 : 1,
                                       unmarked_and_by_name) == 0;
    }
    return added;
}

static gpointer make_filter(gpointer with_readlink)
{
    Filter *filter = g_new0(Filter, 1);
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    const int file = memfd_create("filter", MFD_CLOEXEC);
    if (rules != NULL && add_rules(rules, filter->numbers, GPOINTER_TO_INT(with_readlink)) &&
        seccomp_export_bpf(rules, file) == 0) {
        const gsize room = BPF_MAXINSNS * sizeof(struct sock_filter);
        filter->program.filter = g_malloc(room);
        const ssize_t size = pread(file, filter->program.filter, room, 0);
        filter->program.len = (unsigned short)((gsize)MAX(size, 0) / sizeof(struct sock_filter));
    }
    if (file >= 0)
        close(file);
    seccomp_release(rules);
    return filter;
}

static const Filter *the_filter(gboolean with_readlink)
{
    static GOnce whole = G_ONCE_INIT, lighter = G_ONCE_INIT;
    return g_once(with_readlink ? &whole : &lighter, make_filter, GINT_TO_POINTER(with_readlink));
}

const struct sock_fprog *rts_calls_filter(gboolean with_readlink)
{
    return &the_filter(with_readlink)->program;
}

/* Reads up to the end of a page, since the next may not be mapped. */
static ssize_t read_memory(GPid process, guint64 address, void *bytes, gsize size)
{
    enum { LEAST_PAGE = 4096 };
    size = MIN(size, LEAST_PAGE - address % LEAST_PAGE);
    return process_vm_readv(process, &(struct iovec){bytes, size}, 1, &(struct iovec){GSIZE_TO_POINTER(address), size},
                            1, 0);
}

/* NULL, with errno set, if it cannot be read. */
static char *read_text(GPid process, guint64 address)
{
    g_autoptr(GString) text = g_string_new(NULL);
    char piece[256];
    for (ssize_t size; (size = read_memory(process, address + text->len, piece, sizeof piece)) > 0;) {
        const gsize length = strnlen(piece, (gsize)size);
        g_string_append_len(text, piece, (gssize)length);
        if (length < (gsize)size)
            return g_string_free(g_steal_pointer(&text), FALSE);
    }
    return NULL;
}

GStrv rts_event_arguments(const RtsEvent *event)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    guint64 pointer = 0;
    for (guint64 at = event->arguments; read_memory(event->process, at, &pointer, sizeof pointer) == sizeof pointer;
         at += sizeof pointer) {
        if (pointer == 0)
            return g_strv_builder_end(words);
        g_autofree char *word = read_text(event->process, pointer);
        if (word == NULL)
            break;
        g_strv_builder_add(words, word);
    }
    return NULL;
}

typedef struct {
    const struct seccomp_notif *stopped;
    const Call *call;
    RtsWatcher watcher;
    gpointer data;
    const char **stand_in;
} Report;

static void report_blind(const Report *report)
{
    const char *name = report->call != NULL ? report->call->name : "a call of another instruction set";
    report->watcher(&(RtsEvent){RTS_EVENT_BLIND, name, .process = (GPid)report->stopped->pid}, report->data);
}

/* The absolute path that the arguments from `first` on name. NULL, with errno set, if that cannot be told. */
static char *named_path(const Report *report, guint first)
{
    const __u64 *arguments = report->stopped->data.args + first;
    const GPid process = (GPid)report->stopped->pid;
    const int folder = report->call->has_folder ? (int)arguments[0] : AT_FDCWD;
    g_autofree char *name =
        report->call->action == LISTS ? g_strdup("") : read_text(process, arguments[report->call->has_folder]);
    if (name == NULL || *name == '/')
        return g_steal_pointer(&name);
    char link[64], start[PATH_MAX];
    if (folder == AT_FDCWD)
        g_snprintf(link, sizeof link, "/proc/%d/cwd", process);
    else
        g_snprintf(link, sizeof link, "/proc/%d/fd/%d", process, folder);
    const ssize_t length = readlink(link, start, sizeof start);
    if (length < 0)
        return NULL;
    return *start == '/' ? g_strdup_printf("%.*s/%s", (int)length, start, name) : g_strdup("/dev/null");
}

static void report_use(const Report *report, guint first, RtsPathUse use)
{
    const struct seccomp_notif *stopped = report->stopped;
    g_autofree char *path = named_path(report, first);
    if (path == NULL) {
        /* After these the call fails too, or its process is gone. */
        if (errno != EFAULT && errno != ESRCH && errno != ENOENT)
            report_blind(report);
        return;
    }
    const guint64 arguments = use.kind == RTS_EVENT_EXECUTE ? stopped->data.args[report->call->has_folder + 1] : 0;
    const RtsEvent event = {
        use.kind, path, (GPid)stopped->pid, stopped->data.instruction_pointer, arguments, .stand_in = report->stand_in};
    rts_path_report(&event, use, report->watcher, report->data);
}

static RtsPathUse use_of_open(const Report *report)
{
    guint64 flags = report->stopped->data.args[report->call->has_folder + 1];
    if (report->call->action == OPENS_BY_HOW &&
        read_memory((GPid)report->stopped->pid, flags, &flags, sizeof flags) != sizeof flags)
        flags = O_RDONLY;
    const RtsEventKind kind = flags & (O_PATH | O_DIRECTORY) ? RTS_EVENT_LOOK
                              : flags & O_TRUNC              ? RTS_EVENT_CREATE
                                                             : RTS_EVENT_READ;
    return (RtsPathUse){kind, .may_create = (flags & O_CREAT) != 0};
}

RtsStandIn rts_call_report(const struct seccomp_notif *call, RtsWatcher watcher, gpointer data)
{
    Report report = {call, NULL, watcher, data, NULL};
    for (guint i = 0; report.call == NULL && call->data.arch == seccomp_arch_native() && i < G_N_ELEMENTS(calls); i++)
        if (the_filter(TRUE)->numbers[i] == call->data.nr)
            report.call = &calls[i];
    RtsStandIn stand_in = {NULL, report.call != NULL && report.call->action == OPENS};
    if (stand_in.opens || (report.call != NULL && strstr(report.call->name, "access") != NULL))
        report.stand_in = &stand_in.path;
    switch (report.call != NULL ? report.call->action : HIDES) {
    case LOOKS:
    case STATS:
    case MAKES:
        report_use(&report, report.call->first,
                   (RtsPathUse){RTS_EVENT_LOOK, .may_create = report.call->action == MAKES});
        break;
    case OPENS:
    case OPENS_BY_HOW:
        report_use(&report, 0, use_of_open(&report));
        break;
    case EXECUTES:
        report_use(&report, 0, (RtsPathUse){.kind = RTS_EVENT_EXECUTE});
        break;
    case LISTS:
    case EMPTIES:
        report_use(&report, 0, (RtsPathUse){.kind = RTS_EVENT_READ});
        break;
    case MOVES:
        report_use(&report, 0, (RtsPathUse){RTS_EVENT_READ, .takes_tree = TRUE});
        report_use(&report, report.call->has_folder ? 2 : 1, (RtsPathUse){RTS_EVENT_LOOK, .may_create = TRUE});
        break;
    case HIDES:
        report_blind(&report);
    }
    return stand_in;
}
