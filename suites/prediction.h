/* Rosenblum and Weyuker's predictor of the size of a safe selection, which knows coverage and no change. */
#pragma once

#include "core/record.h"

/*
 * The share of a suite that takes an edge, averaged over the edges that the suite covers, and then over the first 100
 * suites (RtsTestSet). NaN if they cover none.
 */
double rts_predict_safe_size(const RtsProfile *profile, const GPtrArray *suites);
