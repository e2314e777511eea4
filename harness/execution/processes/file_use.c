#include "harness/execution/processes/file_use.h"

#include "core/files.h"
#include "core/profile.h"

static void touch(const RtsFileUse *use, guint test, const char *path, gboolean is_read)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(use->pass->lock);
    const RtsTouches *touches = rts_touches_at(use->pass->touches, path, use->pool_size);
    rts_test_set_add(touches->touched, test);
    if (is_read)
        rts_test_set_add(touches->read, test);
}

/* A server's count of jobs may have passed the last. */
static guint running_test(const RtsFileUse *use)
{
    const RtsMailbox *mailbox = use->mailbox;
    const guint job = mailbox->mode == RTS_LAUNCH_IN_PROCESS ? mailbox->done_count : mailbox->turn % RTS_LAST_TURN;
    return use->tests[MIN(job, MAX(mailbox->job_count, 1) - 1)];
}

static void note_path(RtsFileUse *use, const char *path, gboolean is_read)
{
    if (use->mailbox != NULL) {
        touch(use, running_test(use), path, is_read);
        return;
    }
    if (use->start_up == NULL)
        use->start_up = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (is_read || !g_hash_table_contains(use->start_up, path))
        g_hash_table_insert(use->start_up, g_strdup(path), GINT_TO_POINTER(is_read));
}

/* Loading a library by its soname shows a test neither the link's text nor the file's name. */
static void note_in_build(RtsFileUse *use, const RtsEvent *event, const char *path)
{
    const RtsBuild *build = use->pass->build;
    const char *soname = build->sonames != NULL ? g_hash_table_lookup(build->sonames, path) : NULL;
    const gboolean is_loading =
        (event->kind == RTS_EVENT_READ || soname != NULL) && event->process != 0 && rts_event_is_loading(event);
    const gboolean is_read = event->kind == RTS_EVENT_READ && !is_loading;
    if (soname != NULL) {
        g_autofree char *loaded = g_strconcat(soname, RTS_LOADED, NULL);
        note_path(use, loaded, is_read);
        const char *link = event->link != NULL ? rts_path_within(event->link, build->folder) : NULL;
        if (is_loading && (g_str_equal(path, soname) || g_strcmp0(link, soname) == 0))
            return;
    }
    note_path(use, path, is_read);
}

/* Our own folders, and those on the way to them, are no part of what a test depends on. */
static gboolean is_ours(const RtsFileUse *use, const RtsEvent *event)
{
    return rts_path_within(event->path, use->scratch) != NULL ||
           (event->kind == RTS_EVENT_LOOK && (rts_path_within(use->scratch, event->path) != NULL ||
                                              rts_path_within(use->pass->build->folder, event->path) != NULL));
}

void rts_file_use_note(const RtsEvent *event, gpointer data)
{
    RtsFileUse *use = data;
    const RtsPass *pass = use->pass;
    if (pass == NULL)
        return;
    RtsOutcome *outcome = use->mailbox != NULL ? &pass->outcomes[running_test(use)] : NULL;
    const char *in_build = rts_path_within(event->path, pass->build->folder);
    if (outcome != NULL)
        outcome->file_uses++;
    if (event->kind == RTS_EVENT_BLIND)
        *(outcome != NULL ? &outcome->blind_spot : &use->blind_spot) = g_intern_string(event->path);
    else if (outcome != NULL && g_str_equal(event->path, RTS_TRACE_LOST))
        outcome->lost_trace = TRUE;
    else if (in_build != NULL && pass->touches != NULL)
        note_in_build(use, event, *in_build != '\0' ? in_build : ".");
    else if (in_build == NULL && (pass->traced == NULL || pass->controls != NULL) &&
             pass->build->dependencies != NULL && !is_ours(use, event))
        rts_dependencies_add(pass->build->dependencies, event);
}

void rts_file_use_note_input(const RtsFileUse *use, guint test, const char *path)
{
    RtsFileUse alone = *use;
    alone.tests = &test;
    rts_watch_report(&(RtsEvent){.kind = RTS_EVENT_READ, .path = path}, rts_file_use_note, &alone);
}

void rts_file_use_conclude(const RtsFileUse *use, guint test)
{
    if (use->blind_spot != NULL)
        use->pass->outcomes[test].blind_spot = use->blind_spot;
    if (use->start_up == NULL || use->pass->touches == NULL || use->pass->mode == RTS_LAUNCH_FRESH)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, use->start_up);
    for (gpointer path, is_read; g_hash_table_iter_next(&each, &path, &is_read);)
        touch(use, test, path, is_read != NULL);
}

void rts_file_use_reset(RtsFileUse *use)
{
    g_clear_pointer(&use->start_up, g_hash_table_unref);
    use->mailbox = NULL;
    use->blind_spot = NULL;
}
