/* Random streams. A stream follows from the seed and the names of what it is for, and from nothing else. */
#pragma once

#include <glib.h>
#include <gsl/gsl_rng.h>

/* The names end with NULL. The stream gives 32 random bits a draw. */
gsl_rng *rts_random_new(guint64 seed, ...) G_GNUC_NULL_TERMINATED;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_rng, gsl_rng_free)

/* Uniform in [0, bound), for a bound of at least 1. */
static inline guint rts_random_below(gsl_rng *random, guint bound)
{
    return (guint)gsl_rng_uniform_int(random, bound);
}
