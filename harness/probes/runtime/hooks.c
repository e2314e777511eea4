/*
 * Linked into every probed executable and library. It calls no library function (but for syscall, off x86-64), since
 * the subject may have replaced any, and has no data of its own, so that the subject's variables lie as they did. Its
 * state is at a fixed address, where all copies of this code in a process share it.
 *
 * For each byte of memory, a shadow holds the site that last wrote it.
 */
#include "harness/probes/runtime/hooks.h"
#include "core/bucket.h"
#include "harness/probes/layout.h"
#include "harness/probes/runtime/attach.h"

#define HOOK __attribute__((weak))

enum { CHUNK_BITS = 24, CHUNK_COUNT = 251, RECENT_BITS = 11 };
#define CHUNK_SIZE ((uintptr_t)1 << CHUNK_BITS)

typedef struct {
    uintptr_t number; /* of the stretch of addresses, plus 1 */
    uint32_t *shadow;
} Chunk;

typedef struct {
    uint32_t scale;
    uint32_t caller; /* the site of the call being made */
    Chunk chunks[CHUNK_COUNT];
    uint64_t recent[1 << RECENT_BITS]; /* facts that are in the trace, found here with one load */
} State;

#define STATE ((State *)(RTS_TRACE_ADDRESS - 0x10000))
#define TRACE ((uint8_t *)RTS_TRACE_ADDRESS)

static long map_private(const void *address, uint64_t size)
{
    return map(address, size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

static void start(__attribute__((unused)) int argc, __attribute__((unused)) char **argv, char **environment)
{
    if (__rts_shape == NULL)
        return;
    const uint64_t size = rts_trace_shape(__rts_shape[0], (int)__rts_shape[1]).size;
    if (!attach_trace(environment, size))
        map_private(TRACE, size); /* which nobody reads */
    if (&__rts_host == NULL)
        TRACE[__rts_shape[0] - 1] = 1;
    if (__rts_shape[1] && map_private(STATE, sizeof *STATE) > 0)
        STATE->scale = __rts_shape[0];
}

/* Before any constructor of the subject. */
__attribute__((used, section(".init_array.00000"))) static void (*const starter)(int, char **, char **) = start;

static void add_fact(RtsTraceTable *table, uint32_t *chain, uint32_t site, uint32_t detail)
{
    if (table->count >= rts_trace_capacity(STATE->scale) - RTS_LEAST_SCALE) { /* with room for threads that race */
        table->incomplete = 1;
        return;
    }
    const uint32_t number = __atomic_add_fetch(&table->count, 1, __ATOMIC_RELAXED);
    rts_trace_facts(table, STATE->scale)[number - 1] = (RtsTraceFact){site, detail, *chain};
    __atomic_store_n(chain, number, __ATOMIC_RELEASE); /* a fact that a race drops from its chain is added again */
}

static inline uint64_t mix(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15U;
}

static __attribute__((noinline)) void find_or_add_fact(uint64_t key, uint64_t *recent)
{
    const uint32_t scale = STATE->scale, site = (uint32_t)key, detail = (uint32_t)(key >> 32);
    RtsTraceTable *table = rts_trace_table(TRACE, scale);
    const RtsTraceFact *facts = rts_trace_facts(table, scale);
    uint32_t *chain = &table->chains[mix(key) >> 40 & (scale - 1)];
    uint32_t number = __atomic_load_n(chain, __ATOMIC_ACQUIRE);
    while (number != 0 && (facts[number - 1].site != site || facts[number - 1].detail != detail))
        number = facts[number - 1].next;
    if (number == 0)
        add_fact(table, chain, site, detail);
    __atomic_store_n(recent, key, __ATOMIC_RELAXED);
}

static inline void note(uint32_t site, uint32_t detail)
{
    const uint64_t key = (uint64_t)detail << 32 | site;
    uint64_t *recent = &STATE->recent[mix(key) >> (64 - RECENT_BITS)];
    if (__atomic_load_n(recent, __ATOMIC_RELAXED) != key)
        find_or_add_fact(key, recent);
}

static __attribute__((noinline)) uint32_t *find_chunk(uintptr_t number, int create)
{
    for (unsigned step = 0; step < CHUNK_COUNT; step++) {
        Chunk *chunk = &STATE->chunks[(number + step) % CHUNK_COUNT];
        if (chunk->number == 0 && !create)
            return NULL;
        uintptr_t held = 0;
        if (!__atomic_compare_exchange_n(&chunk->number, &held, number, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
            held != number)
            continue;
        if (chunk->shadow == NULL && create) {
            const long fresh = map_private(NULL, CHUNK_SIZE * sizeof(uint32_t));
            if (fresh < 0)
                break;
            call_system(SYS_madvise, fresh, CHUNK_SIZE * sizeof(uint32_t), MADV_NOHUGEPAGE, 0, 0);
            uint32_t *none = NULL;
            __atomic_compare_exchange_n(&chunk->shadow, &none, (uint32_t *)fresh, 0, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED);
        }
        return chunk->shadow;
    }
    rts_trace_table(TRACE, STATE->scale)->incomplete = 1;
    return NULL;
}

/* The shadow of a range that lies in a chunk which is found at once, as nearly all do; else NULL. */
static inline uint32_t *near_shadow(uintptr_t address, unsigned long size)
{
    const uintptr_t number = (address >> CHUNK_BITS) + 1, offset = address % CHUNK_SIZE;
    const Chunk *chunk = &STATE->chunks[number % CHUNK_COUNT];
    return chunk->number == number && chunk->shadow != NULL && size - 1 < CHUNK_SIZE - offset ? chunk->shadow + offset
                                                                                              : NULL;
}

/* The shadow of the address, or NULL. Cuts *size down to what lies in one chunk. */
static uint32_t *shadow_of(uintptr_t address, unsigned long *size, int create)
{
    const uintptr_t offset = address % CHUNK_SIZE;
    if (*size > CHUNK_SIZE - offset)
        *size = CHUNK_SIZE - offset;
    uint32_t *shadow = near_shadow(address, *size);
    if (shadow == NULL && (shadow = find_chunk((address >> CHUNK_BITS) + 1, create)) != NULL)
        shadow += offset;
    return shadow;
}

/* The shadows of four bytes. */
typedef uint32_t Quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef uint64_t QuadHalves __attribute__((vector_size(16)));
enum { QUAD = 4, SMALL_SIZE = 128 };

/* How many of the first shadows hold the site. */
static inline unsigned long count_same(const uint32_t *shadow, unsigned long count, uint32_t site)
{
    unsigned long same = 0;
    for (; same + QUAD <= count; same += QUAD) {
        const QuadHalves difference = (QuadHalves)(*(const Quad *)(shadow + same) ^ site);
        if (difference[0] | difference[1])
            break;
    }
    while (same < count && shadow[same] == site)
        same++;
    return same;
}

static __attribute__((noinline)) void read_in_parts(unsigned site, uintptr_t address, unsigned long size)
{
    for (unsigned long part = size; size > 0; address += part, part = size -= part) {
        const uint32_t *shadow = shadow_of(address, &part, 0);
        if (shadow != NULL)
            part = count_same(shadow + 1, part - 1, *shadow) + 1;
        note(site, shadow != NULL ? *shadow : 0);
    }
}

HOOK void __rts_read(unsigned site, const volatile void *address, unsigned long size)
{
    const uint32_t *shadow = near_shadow((uintptr_t)address, size);
    if (shadow != NULL && count_same(shadow, size, *shadow) == size)
        note(site, *shadow);
    else
        read_in_parts(site, (uintptr_t)address, size);
}

/* Reads a string, as far as the program wrote it: memory with a shadow is known to exist. */
HOOK void __rts_read_text(unsigned site, const volatile void *address)
{
    unsigned long part = CHUNK_SIZE, length = 0;
    const uint32_t *shadow = shadow_of((uintptr_t)address, &part, 0);
    while (shadow != NULL && length + 1 < part && shadow[length] != 0 && ((const volatile char *)address)[length] != 0)
        length++;
    if (address != NULL)
        __rts_read(site, address, length + 1);
}

static inline void fill(uint32_t *shadow, unsigned long count, uint32_t site)
{
    for (; count >= QUAD; count -= QUAD, shadow += QUAD)
        *(Quad *)shadow = (Quad){0} + site;
    while (count > 0)
        shadow[--count] = site;
}

/* What is as it should be is left alone, so that a large array that is hardly used costs no memory. */
static __attribute__((noinline)) void write_in_parts(unsigned site, uintptr_t address, unsigned long size)
{
    for (unsigned long part = size; size > 0; address += part, part = size -= part) {
        uint32_t *shadow = shadow_of(address, &part, site != 0);
        for (unsigned long i = 0; shadow != NULL && (i += count_same(shadow + i, part - i, site)) < part;) {
            const unsigned long count = part - i < SMALL_SIZE ? part - i : SMALL_SIZE;
            fill(shadow + i, count, site);
            i += count;
        }
    }
}

HOOK void __rts_write(unsigned site, const volatile void *address, unsigned long size)
{
    uint32_t *shadow = size <= SMALL_SIZE ? near_shadow((uintptr_t)address, size) : NULL;
    if (shadow != NULL && address != NULL)
        fill(shadow, size, site);
    else if (address != NULL)
        write_in_parts(site, (uintptr_t)address, size);
}

HOOK void __rts_call(unsigned site)
{
    STATE->caller = site;
}

HOOK unsigned __rts_caller(void)
{
    return STATE->caller;
}

HOOK void __rts_leave(struct __rts_frame *frame)
{
    STATE->caller = frame->caller;
    if (frame->caller != 0 && frame->result != 0)
        note(frame->caller, frame->result);
}

HOOK char __rts_begin(void)
{
    __atomic_add_fetch(&rts_trace_table(TRACE, STATE->scale)->unfinished, 1, __ATOMIC_RELAXED);
    return 0;
}

HOOK void __rts_end(__attribute__((unused)) const char *step)
{
    __atomic_sub_fetch(&rts_trace_table(TRACE, STATE->scale)->unfinished, 1, __ATOMIC_RELAXED);
}

static inline void note_comparison(unsigned site, unsigned sides, unsigned relation, double left, double right)
{
    note(site | RTS_TERM_SITE, relation);
    if (sides & RTS_SIDE_LEFT)
        note(site | RTS_TERM_SITE, RTS_SIDE_LEFT * RTS_SIDE_UNIT + rts_bucket_of(left));
    if (sides & RTS_SIDE_RIGHT)
        note(site | RTS_TERM_SITE, RTS_SIDE_RIGHT * RTS_SIDE_UNIT + rts_bucket_of(right));
}

#define RELATION(a, b) ((a) == (b) ? RTS_EQUAL : (a) < (b) ? RTS_LESS : RTS_GREATER)

HOOK void __rts_signed(unsigned site, unsigned sides, long left, long right)
{
    note_comparison(site, sides, RELATION(left, right), (double)left, (double)right);
}

HOOK void __rts_unsigned(unsigned site, unsigned sides, unsigned long left, unsigned long right)
{
    note_comparison(site, sides, RELATION(left, right), (double)left, (double)right);
}

HOOK void __rts_real(unsigned site, unsigned sides, double left, double right)
{
    note_comparison(site, sides, __builtin_isunordered(left, right) ? RTS_UNORDERED : RELATION(left, right), left,
                    right);
}
