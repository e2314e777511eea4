#include "harness/execution/processes/outcome.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include "core/files.h"
#include "harness/execution/processes/workdir.h"

/* Hashes the pieces between the folders' names. */
static RtsHash hash_without(RtsHash hash, const char *bytes, gsize size, const char *const *folders)
{
    if (*folders == NULL || size == 0)
        return rts_hash_bytes(hash, bytes, size);
    const gsize length = strlen(*folders);
    const char *end = bytes + size;
    for (const char *found; (found = memmem(bytes, (gsize)(end - bytes), *folders, length)) != NULL;) {
        hash = rts_hash_number(hash_without(hash, bytes, (gsize)(found - bytes), folders + 1), 0);
        bytes = found + length;
    }
    return hash_without(hash, bytes, (gsize)(end - bytes), folders + 1);
}

static RtsHash hash_output(RtsHash hash, const RtsRunFolders *run, const void *bytes, gsize size)
{
    return hash_without(hash, bytes, size, (const char *const[]){run->worker, run->build, NULL});
}

gboolean rts_output_names_folder(const RtsOutput *output, const RtsRunFolders *run)
{
    return hash_output(0, run, output->bytes, output->size) != rts_hash_bytes(0, output->bytes, output->size);
}

/* A framework prints where a case stands, as in test.c:12, and that moves with every edit above it. */
static RtsHash hash_case_output(RtsHash hash, const RtsRunFolders *run, const char *bytes, gsize size)
{
    gsize done = 0;
    for (gsize i = 2; i + 1 < size; i++) {
        if (bytes[i] != ':' || bytes[i - 2] != '.' || (bytes[i - 1] != 'c' && bytes[i - 1] != 'h') ||
            !g_ascii_isdigit(bytes[i + 1]))
            continue;
        gsize start = i;
        while (start > done && !g_ascii_isspace(bytes[start - 1]))
            start--;
        hash = hash_output(hash, run, bytes + done, start - done);
        for (done = i + 1; done < size && g_ascii_isdigit(bytes[done]);)
            done++;
    }
    return hash_output(hash, run, size > 0 ? bytes + done : bytes, size - done);
}

/* A missing file differs from an empty one, and a folder stands for all that it holds. */
static RtsHash hash_file(RtsHash hash, const RtsRunFolders *run, const char *name, gboolean *is_there)
{
    g_autofree char *path = run->directory != NULL ? g_build_filename(run->directory, name, NULL)
                                                   : g_build_filename(run->worker, RTS_WORKDIR_INPUTS, name, NULL);
    struct stat status;
    *is_there = stat(path, &status) == 0;
    if (!*is_there)
        return rts_hash_number(hash, 0);
    hash = rts_hash_number(hash, status.st_mode & S_IFMT);
    if (S_ISDIR(status.st_mode))
        return rts_tree_hash(path, &hash, NULL) ? hash : rts_hash_number(hash, 0);
    g_autoptr(GMappedFile) file = S_ISREG(status.st_mode) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file != NULL ? hash_output(hash, run, g_mapped_file_get_contents(file), g_mapped_file_get_length(file))
                        : hash;
}

RtsVerdict rts_outcome_verdict(const RtsOutcome *outcome, const RtsTest *test, const RtsOutput *output)
{
    if (outcome->end != RTS_END_EXIT && outcome->end != RTS_END_SIGNAL)
        return RTS_VERDICT_FAIL;
    const int status = outcome->end == RTS_END_EXIT ? W_EXITCODE(outcome->code, 0) : outcome->code;
    return rts_verdict_of(&test->rules, status, output->bytes, output->size);
}

void rts_oracle_digest(const RtsOracle *oracle, const RtsTest *test, const RtsRunFolders *run,
                       const RtsOutput streams[2], RtsOutcome *outcome)
{
    if (oracle->verdict) {
        outcome->verdict = rts_outcome_verdict(outcome, test, &streams[0]);
        outcome->digest = outcome->verdict == RTS_VERDICT_FAIL;
        for (guint i = 0; i < 2 && oracle->stdout_text && !rts_outcome_is_cut_short(outcome); i++)
            outcome->output = test->case_name != NULL
                                  ? hash_case_output(outcome->output, run, streams[i].bytes, streams[i].size)
                                  : hash_output(outcome->output, run, streams[i].bytes, streams[i].size);
        return;
    }
    /* What a run had written when it was stopped is a matter of chance. */
    if (rts_outcome_is_cut_short(outcome) || outcome->end == RTS_END_UNSTARTED) {
        outcome->digest = outcome->end;
        return;
    }
    RtsHash hash = oracle->status ? rts_hash_number(outcome->end, (guint64)outcome->code) : 0;
    for (guint i = 0; i < 2; i++)
        hash = hash_output(hash, run, streams[i].bytes, streams[i].size);
    for (guint i = 0; oracle->files[i] != NULL; i++) {
        gboolean is_there = FALSE;
        hash = hash_file(hash, run, oracle->files[i], &is_there);
        outcome->left_files |= (guint32)is_there << i % 32;
    }
    outcome->digest = hash;
}
