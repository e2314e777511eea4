/* What tests share. Tests run from the top of the checkout. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "core/files.h"
#include "core/tool.h"

/* Fails with the error's message, if there is one. */
#define assert_no_error(error) assert_string_equal((error) != NULL ? (error)->message : "", "")

#define assert_contains(text, part)                     \
    do {                                                \
        if (strstr((text), (part)) == NULL)             \
            fail_msg("no '%s' in: %s", (part), (text)); \
    } while (0)

typedef struct {
    int status;
    char *out;
    char *err;
} Ran;

/* Runs a program in a folder (NULL: the checkout). The word "rtslab" stands for the one that was built. */
Ran *run_in(const char *folder, const char *const *argv);
void ran_free(Ran *ran);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ran, ran_free)

/* The same, for a run that must succeed. The caller frees its standard output. */
char *output_in(const char *folder, const char *const *argv);

RtsScratch *scratch_new(void);

/* Writes folder/path, and the folders on the way to it. */
void write_file(const char *folder, const char *path, const char *text);
char *read_file(const char *folder, const char *path);

/* The code blocks of one language in a page of the manual, joined. */
char *code_blocks(const char *page, const char *language);

/* Skips the test, which must hold nothing yet, unless the tool is in PATH. */
void skip_without(const char *tool);

/* Runs a script for sh, which must succeed, with the rtslab that was built in PATH. Returns its standard output. */
char *shell_in(const char *folder, const char *script);
void assert_prints(const char *folder, const char *script, const char *expected);
