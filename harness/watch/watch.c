/*
 * A seccomp filter hands each call that names a file to a listener, and the call goes on when that has answered. A
 * filter belongs to one thread and passes to all that the thread starts, whatever they do to their environment or
 * descriptors. So a short-lived thread takes the filter and starts the processes, and rtslab itself stays unwatched.
 * Unlike tracing, this leaves ptrace to sanitizers and to our servers. It needs Linux 5.7.
 */
#include "harness/watch/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/watch/calls.h"

/* From Linux 5.19 and 6.6: signals leave a call alone once it is taken up, and both sides stay on one processor. */
#define WAIT_KILLABLE (1UL << 5)
#define SET_FLAGS SECCOMP_IOW(4, __u64)
#define SYNCHRONOUS_WAKE_UP 1UL

struct RtsWatch {
    void (*start)(gpointer data);
    gpointer start_data;
    RtsWatcher watcher;
    gpointer watcher_data;
    gboolean with_readlink;
    GAsyncQueue *handover; /* of the listener, from the thread with the filter */
    int listener, stop;
    GThread *listening;
};

static int install_filter(const struct sock_fprog *filter)
{
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return -1;
    const unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    const int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | WAIT_KILLABLE, filter);
    return listener >= 0 ? listener : (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter);
}

/* Linux 5.0 to 5.4 have listeners, but those cannot let a call go on. This flag came with 5.7, and so proves it. */
static gboolean can_continue_calls(void)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC_ESRCH, NULL) < 0 && errno == EFAULT;
}

static gpointer start_watched(gpointer data)
{
    RtsWatch *watch = data;
    watch->listener =
        watch->stop >= 0 && can_continue_calls() ? install_filter(rts_calls_filter(watch->with_readlink)) : -1;
    if (watch->listener < 0)
        watch->watcher(&(RtsEvent){.kind = RTS_EVENT_BLIND, .path = "seccomp"}, watch->watcher_data);
    g_async_queue_push(watch->handover, watch);
    watch->start(watch->start_data);
    return NULL;
}

/* The result of a call that finds the stand-in, or -1. Descriptors can be handed over since Linux 5.9. */
static int provide(const RtsWatch *watch, guint64 call, RtsStandIn stand_in)
{
    if (!stand_in.opens)
        return 0;
    const int file = open(stand_in.path, O_RDONLY | O_CLOEXEC);
    struct seccomp_notif_addfd addition = {.id = call, .srcfd = (guint32)file, .newfd_flags = O_CLOEXEC};
    const int result = ioctl(watch->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition);
    if (result < 0 && errno != ENOENT && errno != ESRCH) /* those mean that the call is over */
        watch->watcher(&(RtsEvent){.kind = RTS_EVENT_BLIND, .path = "seccomp"}, watch->watcher_data);
    if (file >= 0)
        close(file);
    return result;
}

static gpointer listen_to_calls(gpointer data)
{
    const RtsWatch *watch = data;
    ioctl(watch->listener, SET_FLAGS, SYNCHRONOUS_WAKE_UP);
    struct pollfd waits[] = {{.fd = watch->listener, .events = POLLIN}, {.fd = watch->stop, .events = POLLIN}};
    while (TEMP_FAILURE_RETRY(poll(waits, G_N_ELEMENTS(waits), -1)) > 0 && waits[1].revents == 0 &&
           !(waits[0].revents & POLLHUP)) {
        struct seccomp_notif call = {0};
        if (ioctl(watch->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue; /* its process has died */
        const RtsStandIn stand_in = rts_call_report(&call, watch->watcher, watch->watcher_data);
        const int result = stand_in.path != NULL ? provide(watch, call.id, stand_in) : -1;
        struct seccomp_notif_resp answer = {
            .id = call.id, .val = MAX(result, 0), .flags = result < 0 ? SECCOMP_USER_NOTIF_FLAG_CONTINUE : 0};
        ioctl(watch->listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return NULL;
}

static RtsWatch *begin(RtsWatch settings)
{
    RtsWatch *watch = g_new(RtsWatch, 1);
    g_autoptr(GAsyncQueue) handover = g_async_queue_new();
    *watch = settings;
    watch->handover = handover;
    watch->stop = eventfd(0, EFD_CLOEXEC);
    GThread *starting = g_thread_new("watched", start_watched, watch);
    g_async_queue_pop(handover);
    if (watch->listener >= 0)
        watch->listening = g_thread_new("watcher", listen_to_calls, watch);
    g_thread_join(starting);
    return watch;
}

RtsWatch *rts_watch_start(void (*start)(gpointer data), gpointer start_data, RtsWatcher watcher, gpointer watcher_data)
{
    return begin((RtsWatch){start, start_data, watcher, watcher_data, .with_readlink = TRUE});
}

RtsWatch *rts_watch_start_tools(void (*start)(gpointer data), gpointer start_data, RtsWatcher watcher,
                                gpointer watcher_data)
{
    return begin((RtsWatch){start, start_data, watcher, watcher_data, .with_readlink = FALSE});
}

void rts_watch_end(RtsWatch *watch)
{
    if (watch->listening != NULL) {
        eventfd_write(watch->stop, 1);
        g_thread_join(watch->listening);
        close(watch->listener);
    }
    if (watch->stop >= 0)
        close(watch->stop);
    g_free(watch);
}
