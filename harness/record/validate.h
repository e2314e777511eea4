/* The shape that techniques rely on, checked for graphs that come from a file. */
#pragma once

#include "core/program.h"

gboolean rts_graph_is_valid(const RtsGraph *graph);
