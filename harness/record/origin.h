/* Where measurements taken now come from. */
#pragma once

#include "core/record.h"
#include "harness/subject/subject.h"

gboolean rts_origin_describe(RtsOrigin *origin, const RtsSubject *subject, GError **error);

/* The processor and system that we run on. */
char *rts_machine_describe(void);
