/*
 * How a probed program finds its trace. The variable names a file, which the program maps shared, whole, at the fixed
 * address. If a launcher has mapped it there already, that is as good. Code inside subjects includes this too.
 */
#pragma once

#define RTS_TRACE_VARIABLE "RTSLAB_TRACE"

#if defined(__x86_64__)
#define RTS_TRACE_ADDRESS 0x200000000000UL
#else
#define RTS_TRACE_ADDRESS 0x2000000000UL
#endif
