#include "core/random.h"

#include "core/hash.h"

gsl_rng *rts_random_new(guint64 seed, ...)
{
    RtsHash hash = rts_hash_number(0, seed);
    va_list names;
    va_start(names, seed);
    for (const char *name = va_arg(names, const char *); name != NULL; name = va_arg(names, const char *))
        hash = rts_hash_text(hash, name);
    va_end(names);
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(random, (guint32)hash); /* GSL uses 32 bits of a seed */
    return random;
}
