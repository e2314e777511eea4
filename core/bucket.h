/*
 * A profile keeps values in buckets. Each whole number from -128 to 255 has its own; other values share one with those
 * that have the same sign, exponent and first four bits. Code inside subjects includes this too.
 */
#pragma once

#include <stdint.h>

#define RTS_LEAST_EXACT (-128)
#define RTS_GREATEST_EXACT 255
enum { RTS_FIRST_EXACT_BUCKET = 1 << 16, RTS_BUCKET_SHIFT = 48 };

typedef enum { RTS_LESS = 1, RTS_EQUAL = 2, RTS_GREATER = 4, RTS_UNORDERED = 8 } RtsRelation;

/* The detail of a comparison's fact is a side times RTS_SIDE_UNIT, plus an RtsRelation or an operand's bucket. */
typedef enum { RTS_SIDE_RELATION, RTS_SIDE_LEFT, RTS_SIDE_RIGHT } RtsSide;
enum { RTS_SIDE_UNIT = 1 << 20 };

typedef union {
    double value;
    uint64_t bits;
} RtsDoubleBits;

static inline uint32_t rts_bucket_of(double value)
{
    if (value >= RTS_LEAST_EXACT && value <= RTS_GREATEST_EXACT && value == (int)value)
        return (uint32_t)(RTS_FIRST_EXACT_BUCKET + (int)value - RTS_LEAST_EXACT);
    return (uint32_t)((RtsDoubleBits){.value = value}.bits >> RTS_BUCKET_SHIFT);
}

/* Bounds on the values of a bucket, both included. A bucket that may hold NaN has it as a bound. */
static inline void rts_bucket_bounds(uint32_t bucket, double *low, double *high)
{
    if (bucket >= RTS_FIRST_EXACT_BUCKET) {
        *low = *high = (double)(bucket - RTS_FIRST_EXACT_BUCKET) + RTS_LEAST_EXACT;
        return;
    }
    const uint64_t first = (uint64_t)bucket << RTS_BUCKET_SHIFT, last = first | (((uint64_t)1 << RTS_BUCKET_SHIFT) - 1);
    const double inner = (RtsDoubleBits){.bits = first}.value, outer = (RtsDoubleBits){.bits = last}.value;
    const int negative = bucket >> 15 != 0;
    *low = negative ? outer : inner;
    *high = negative ? inner : outer;
}
