/* Records of rtslab 0.1.0. */
#pragma once

#include "core/database.h"

/* Opens one for reading, with tables that read as those of format 2. The file is not changed. NULL for any other file.
 */
sqlite3 *rts_format_1_open(const char *path, const RtsDatabaseFormat *format_2);
