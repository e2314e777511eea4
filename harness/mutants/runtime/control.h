/* The trace of a build with schemata: an RtsControl, and then a byte for each mark. */
#pragma once

enum { RTS_SCHEMATA_TRACE_BYTES = 64 << 10 };
