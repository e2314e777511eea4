/*
 * A trace: a byte for each edge, then a hash table of the facts that the test has shown so far. All processes and
 * threads of a test share it, so it survives a crash. Code inside subjects includes this too.
 */
#pragma once

#include <stdint.h>

#include "harness/execution/trace.h"

/* A fact's site is an access or, with this bit, a term. Both are numbered from 1 here; 0 is no site. */
#define RTS_TERM_SITE 0x80000000U

typedef struct {
    uint32_t site, detail;
    uint32_t next; /* in its chain, from 1 */
} RtsTraceFact;

typedef struct {
    uint32_t count;
    uint32_t incomplete;
    uint32_t unfinished; /* steps that were begun, less those that ended */
    uint32_t chains[];   /* `scale` of them, and then the facts */
} RtsTraceTable;

/* The scale is a power of two, and above the number of edges: the last byte marks RTS_FOREIGN_HOST. */
enum { RTS_LEAST_SCALE = 1 << 10, RTS_GREATEST_SCALE = 1 << 23, RTS_MOST_FACTS = 1 << 24, RTS_FACTS_PER_CHAIN = 256 };

static inline uint32_t rts_trace_capacity(uint32_t scale)
{
    return scale < RTS_MOST_FACTS / RTS_FACTS_PER_CHAIN ? scale * RTS_FACTS_PER_CHAIN : RTS_MOST_FACTS;
}

static inline RtsTraceTable *rts_trace_table(uint8_t *trace, uint32_t scale)
{
    return (RtsTraceTable *)(void *)(trace + scale);
}

static inline RtsTraceFact *rts_trace_facts(RtsTraceTable *table, uint32_t scale)
{
    return (RtsTraceFact *)(void *)(table->chains + scale);
}

static inline RtsTraceShape rts_trace_shape(uint32_t scale, int with_facts)
{
    const uint64_t head = scale + (with_facts ? sizeof(RtsTraceTable) + scale * sizeof(uint32_t) : 0);
    const uint64_t item = with_facts ? sizeof(RtsTraceFact) : 0;
    return (RtsTraceShape){head + rts_trace_capacity(scale) * item, head, scale, item};
}
