/* Small subjects that tests write, open and build. */
#pragma once

#include "harness/build/build.h"
#include "tests/support/support.h"

/* Writes files given as path, text, path, text, ... */
void write_files(const char *folder, const char *const *files);

/* A scratch folder with these files. */
RtsScratch *scratch_with(const char *const *files);

typedef struct {
    RtsScratch *folder;
    RtsSubject *subject;
    RtsBuilder *builder;
    const RtsBuild *base;
} Built;

/* Takes the folder over, and builds the subject in it, which gets a pool if it has none. */
Built built_in(RtsScratch *folder);
void built_clear(Built *built);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Built, built_clear)

/* The version, folder or revision that the word names must build. */
RtsBuild *build_version(Built *built, const char *word);

/* The message of one that must not. */
char *build_failure(Built *built, const char *word);

/* Asserts what the program prints without arguments. */
void assert_build_prints(const RtsBuild *build, const char *expected);

const RtsBuiltFile *find_file(const RtsBuild *build, const char *path);

/* The units that differ, then in brackets the programs and libraries whose outlines do, each followed by a blank. */
void assert_differences(const RtsBuild *base, const RtsBuild *version, const char *expected);

/* For scratch_with: a project in p/. Each test is a word, and the program prints what the function of that name
 * returns. */
extern const char *const words_project[];
