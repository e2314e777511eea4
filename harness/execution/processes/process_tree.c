#include "harness/execution/processes/process_tree.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PROCESS_CHARGE = 2 << 20 };

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { STATE = 0, CHILDREN_USER_TICKS = 13, CHILDREN_SYSTEM_TICKS = 14, RESIDENT_PAGES = 21 };

/* Empty if the thread is gone. */
static char *read_about(GPid process, const char *thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%s/%s", process, thread, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static void add_thread(RtsProcessTree *tree, GPid process, const char *thread)
{
    g_autofree char *status = read_about(process, thread, "stat");
    const char *name_end = strrchr(status, ')');
    g_auto(GStrv) fields = g_strsplit(name_end != NULL ? name_end + 2 : "", " ", -1);
    if (g_strv_length(fields) <= RESIDENT_PAGES)
        return;
    /* One that waits for the watcher is not asleep. */
    g_autofree char *awaited = *fields[STATE] == 'S' ? read_about(process, thread, "wchan") : g_strdup("");
    tree->awake |= *fields[STATE] == 'R' || *fields[STATE] == 'D' || g_str_has_prefix(awaited, "seccomp");
    if (g_ascii_strtoll(thread, NULL, 10) != process)
        return;
    const double ticks =
        g_ascii_strtod(fields[CHILDREN_USER_TICKS], NULL) + g_ascii_strtod(fields[CHILDREN_SYSTEM_TICKS], NULL);
    tree->cpu += ticks / (double)sysconf(_SC_CLK_TCK);
    tree->memory += PROCESS_CHARGE + g_ascii_strtoull(fields[RESIDENT_PAGES], NULL, 10) * (gsize)getpagesize();
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &time) == 0)
        tree->cpu += (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void list_children(GArray *processes, GPid process, const char *thread)
{
    g_autofree char *children = read_about(process, thread, "children");
    char *rest = children;
    for (GPid child; (child = (GPid)g_ascii_strtoll(rest, &rest, 10)) > 0;)
        g_array_append_val(processes, child);
}

RtsProcessTree rts_process_tree_measure(GPid parent)
{
    RtsProcessTree tree = {0};
    g_autoptr(GArray) processes = g_array_new(FALSE, FALSE, sizeof(GPid));
    g_array_append_val(processes, parent);
    for (guint i = 0; i < processes->len; i++) {
        const GPid process = g_array_index(processes, GPid, i);
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", process);
        g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
        for (const char *thread; threads != NULL && (thread = g_dir_read_name(threads)) != NULL;) {
            if (process != parent)
                add_thread(&tree, process, thread);
            list_children(processes, process, thread);
        }
    }
    /* Before the test starts and after it ends, it is the parent that waits for a processor. */
    g_autofree char *main_thread = g_strdup_printf("%d", parent);
    RtsProcessTree alone = {0};
    add_thread(&alone, parent, main_thread);
    tree.awake |= alone.awake;
    return tree;
}
