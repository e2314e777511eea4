/* For rtslab's own code inside a watched process, which knows that a file is of no interest. */
#pragma once

/* A system call with this as its sixth argument is not watched. None that names a file has so many. */
#define RTS_UNWATCHED_CALL 0x72747375U
