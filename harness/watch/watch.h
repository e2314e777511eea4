/* Seeing every file that some processes use, as they use it. */
#pragma once

#include <glib.h>

typedef enum {
    RTS_EVENT_LOOK, /* it matters whether the file is there, and what kind it is; also a link on the way to another */
    RTS_EVENT_READ, /* a file is opened, moved or linked, or a folder is listed */
    RTS_EVENT_EXECUTE, /* a program, a script or the interpreter of either */
    RTS_EVENT_CREATE,  /* a missing file is made, or a file is emptied */
    RTS_EVENT_BLIND,   /* a call after which files can be used unseen; the path is the call's name */
} RtsEventKind;

typedef struct {
    RtsEventKind kind;
    const char *path;    /* absolute, with no link in it but as its last part; it ends at the first missing part */
    GPid process;        /* waits until the watcher returns */
    guint64 instruction; /* the address of the call */
    guint64 arguments;   /* the address of argv, if the process itself named this file to execute; else 0 */
    /* Unless this is NULL, the watcher may name a file here that the call is to find and read instead. */
    const char **stand_in;
    const char *link; /* the last one that was followed on the way to the path, or NULL */
} RtsEvent;

/* It is called on the watch's own thread, one event at a time, before the call takes effect. */
typedef void (*RtsWatcher)(const RtsEvent *event, gpointer data);

typedef struct RtsWatch RtsWatch;

/*
 * Calls `start` on a new thread, and returns when it has. All processes that it starts, and their descendants, are
 * watched. Where the system does not allow that, `start` is called all the same, after an RTS_EVENT_BLIND.
 *
 * A signal that reaches a process in the instant before a call is taken up can make the call fail with EINTR, if the
 * signal's handler lacks SA_RESTART.
 */
RtsWatch *rts_watch_start(void (*start)(gpointer data), gpointer start_data, RtsWatcher watcher, gpointer watcher_data);

/*
 * The same at a third of the cost, for compilers and linkers. Their calls of readlink are not seen: those only spell
 * out the paths of files that they also open.
 */
RtsWatch *rts_watch_start_tools(void (*start)(gpointer data), gpointer start_data, RtsWatcher watcher,
                                gpointer watcher_data);

/* The processes must have ended: the calls of any that is left fail from now on. */
void rts_watch_end(RtsWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsWatch, rts_watch_end)

/* Whether it is the dynamic loader that opens the file. Only a watcher can ask, and it takes some microseconds. */
gboolean rts_event_is_loading(const RtsEvent *event);

/* The arguments of a program that is being executed, or NULL. Only a watcher can ask. */
GStrv rts_event_arguments(const RtsEvent *event);

/*
 * Gives the watcher the events of a use that was seen in another way. The event's path is absolute, and as the process
 * spelled it.
 */
void rts_watch_report(const RtsEvent *event, RtsWatcher watcher, gpointer data);
