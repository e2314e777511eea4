/* What a measurement was seen to depend on outside the subject, so that it is trusted only while that is unchanged. */
#pragma once

#include "harness/watch/watch.h"

/* Threads may share one. */
typedef struct RtsDependencies RtsDependencies;

RtsDependencies *rts_dependencies_new(void);
void rts_dependencies_free(RtsDependencies *dependencies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsDependencies, rts_dependencies_free)

/*
 * Notes the state that the event's file has when it is first used. Leave out rtslab's own scratch folders. The kernel's
 * files, such as those in /proc, and files that the processes made themselves are left out here.
 */
void rts_dependencies_add(RtsDependencies *dependencies, const RtsEvent *event);

/* Notes the values that these variables have in our environment; "*" is rts_passed_environment as a whole. */
void rts_dependencies_add_variables(RtsDependencies *dependencies, const char *const *names);

/* `more` may be NULL. */
void rts_dependencies_add_all(RtsDependencies *dependencies, RtsDependencies *more);

/* The call after which not all could be seen, or NULL. */
const char *rts_dependencies_blind_spot(RtsDependencies *dependencies);

/* The stored form, without what `known` has, which may be NULL. */
GBytes *rts_dependencies_save(RtsDependencies *dependencies, RtsDependencies *known);

/* NULL unless all was seen, and all is as it was. */
RtsDependencies *rts_dependencies_load(GBytes *saved);

/* The same test. NULL, which a stored record has, depends on nothing. */
gboolean rts_dependencies_hold(GBytes *saved);

/* Our environment without the variables that differ from one terminal, job or make to the next. */
GStrv rts_passed_environment(void);
