/* How a compiler that was not found through PATH comes to the wrapper. */
#pragma once

/* Paths that no system has. A diverted process finds rtslab's files there. */
#define RTS_DIVERT_LIBRARY "/rtslab-divert.so"
#define RTS_DIVERT_WRAPPER "/rtslab-wrapper"

/* The wrapper's argv[0] then. The compiler's path follows, and its arguments. */
#define RTS_DIVERTED "rtslab-diverted"
