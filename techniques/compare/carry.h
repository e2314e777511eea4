/* A commit's profile from its parent's, for the tests that run the same code in both. */
#pragma once

#include "techniques/findings.h"

/*
 * counterparts[t] is the commit's test that the parent's test t has become, or RTS_NONE. `afresh`, which is sized for
 * the commit's pool, gets all tests that the result knows nothing of: they are new, `safe` selects them, or their
 * edges cannot be told. For the others the result is what probing the commit would give. Of touches it has only
 * RTS_FOREIGN_HOST.
 */
RtsProfile *rts_profile_carry(const RtsChange *change, const guint *counterparts, RtsTestSet *afresh);
