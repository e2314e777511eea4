/* The constants of `adaptive`, which are its parameters. tests/tuning/ chooses them. */
#pragma once

/* What a fail can be put down to. The first parameters are the rates that these start from. */
typedef enum {
    RTS_CAUSE_CHANCE,    /* any test may start to fail in any session */
    RTS_CAUSE_YOUTH,     /* a new test is more likely to */
    RTS_CAUSE_UNMENDED,  /* it failed when it last ran */
    RTS_CAUSE_RELAPSE,   /* it started to fail not long ago */
    RTS_CAUSE_FRAILTY,   /* it has done so often */
    RTS_CAUSE_DISTRICT,  /* tests with names near its own have */
    RTS_CAUSE_STORM,     /* while it sat out, many tests started to fail */
    RTS_CAUSE_NEIGHBOUR, /* or tests with names near its own did */
    RTS_CAUSE_COMPANION, /* or tests with which it last started to fail did */
    RTS_CAUSE_COUNT,
} RtsCause;

typedef enum {
    RTS_ADAPTIVE_PRIOR = RTS_CAUSE_COUNT, /* how many fails' worth of trust a starting rate gets */
    RTS_ADAPTIVE_RATE_MEMORY,             /* in sessions, as are the next two */
    RTS_ADAPTIVE_SHORT_MEMORY,
    RTS_ADAPTIVE_LONG_MEMORY,
    RTS_ADAPTIVE_REACH,      /* how many tests away a name is still near */
    RTS_ADAPTIVE_CROWDING,   /* a fail among n of one session counts as n to the power of minus this */
    RTS_ADAPTIVE_IMPATIENCE, /* the power of the wait in a priority */
    RTS_ADAPTIVE_GRACE,      /* sessions added to that wait */
    RTS_ADAPTIVE_COUNT,
} RtsAdaptiveConstant;
