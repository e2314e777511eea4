/* subject.conf. */
#pragma once

#include "harness/subject/subject.h"

/* Fills in what the subject's file says, and the defaults for the rest or for a subject without the file. */
gboolean rts_settings_read(RtsSubject *subject, GError **error);
