/* Whether a test passed, by its runner's rules. */
#pragma once

#include "harness/subject/pool.h"

typedef enum { RTS_VERDICT_PASS, RTS_VERDICT_SKIP, RTS_VERDICT_FAIL } RtsVerdict;

/* What the rules read. If both streams, they want them merged, as one pipe gives them. */
typedef enum { RTS_READS_NOTHING, RTS_READS_STDOUT, RTS_READS_BOTH } RtsVerdictReads;
RtsVerdictReads rts_verdict_reads(const RtsVerdictRules *rules);

/* Of a test that ended by itself, with a status as waitpid gives it. One that runs into a limit fails. */
RtsVerdict rts_verdict_of(const RtsVerdictRules *rules, int wait_status, const char *output, gsize size);
