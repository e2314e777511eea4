/* The constants of `adaptive`, which are its parameters. tests/tuning/ chooses them. */
#pragma once

/* What a fail can be put down to. The first parameters are the rates that these start from. */
typedef enum {
    RTS_CAUSE_CHANCE,            /* any test may begin to fail in any session */
    RTS_CAUSE_YOUTH,             /* a new test is more likely to */
    RTS_CAUSE_UNMENDED,          /* it failed when it last ran */
    RTS_CAUSE_NEGLECT,           /* it failed the last three times */
    RTS_CAUSE_RELAPSE,           /* it began to fail not long ago */
    RTS_CAUSE_FAIL_RECORD,       /* it has often begun to */
    RTS_CAUSE_NEIGHBOUR_RELAPSE, /* its neighbours in the order of names did not long ago */
    RTS_CAUSE_NEIGHBOUR,         /* while it sat out, its neighbours began to fail */
    RTS_CAUSE_REGION,            /* or a large share of the tests around it did */
    RTS_CAUSE_SUITE_WIDE,        /* or of all tests */
    RTS_CAUSE_COMPANION,         /* or of the tests with which it last began to fail */
    RTS_CAUSE_COUNT,
} RtsCause;

typedef enum {
    RTS_ADAPTIVE_PRIOR = RTS_CAUSE_COUNT, /* how many fails' worth of trust a starting rate gets */
    RTS_ADAPTIVE_RATE_MEMORY,             /* in sessions, as are the next two */
    RTS_ADAPTIVE_SHORT_MEMORY,
    RTS_ADAPTIVE_LONG_MEMORY,
    RTS_ADAPTIVE_NEIGHBOUR_REACH, /* in tests: how far neighbours reach */
    RTS_ADAPTIVE_REGION_REACH,    /* and how far the tests around it */
    RTS_ADAPTIVE_CROWDING,        /* a fail among n of one session counts as n to the power of minus this */
    RTS_ADAPTIVE_IMPATIENCE,      /* the power of the wait in a priority */
    RTS_ADAPTIVE_GRACE,           /* sessions added to that wait */
    RTS_ADAPTIVE_COUNT,
} RtsAdaptiveConstant;
