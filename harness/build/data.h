/* The files of a build that a test may read beside the program. */
#pragma once

#include "harness/build/sources.h"
#include "harness/subject/pool.h"

/* RtsBuild's `data`, given its units and the set of files that they include. */
RtsHash rts_data_hash(const RtsSources *files, const GPtrArray *units, GHashTable *included, const RtsPool *pool);
