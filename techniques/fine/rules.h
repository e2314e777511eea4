/* The rules by which safe-fine clears tests. docs/techniques.md says why each is safe. */
#pragma once

#include "techniques/fine/evidence.h"

/* The tests for which the version's function may do something else than the base's. The evidence owns them. */
const RtsTestSet *rts_tests_diverging(const RtsEvidence *evidence, const RtsGraph *version);
