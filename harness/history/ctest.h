/* Lists of tests as CTest gives and takes them. */
#pragma once

#include <glib.h>

/* The names in what `ctest -N` prints or, in any other file, one a line. The caller frees them. */
GStrv rts_test_list_read(const char *path, GError **error);

/* What `ctest -R` takes to run exactly these. It is an error if CTest could not compile it. The caller frees it. */
char *rts_ctest_regex(const GPtrArray *names, GError **error);
