/* Taking stock of a finished build: its units, and what each of its files is made of. */
#pragma once

#include "harness/build/job.h"

struct RtsInventory {
    GHashTable *included; /* the files within the folder that the units are made of */
    GPtrArray *compilers; /* the paths of those that compiled them */
    GArray *keys;         /* for each unit, the rts_unit_key by which its compilation is known again */
    /* For comparing a version with the base: */
    GHashTable *texts;   /* from a unit's id to its text */
    GHashTable *layouts; /* from the path of a program or library to what it was linked from */
    GHashTable *names;   /* of all units in those */
};

/* Fills in the build's units, files, programs and preprocess_seconds. `base` is NULL for the base itself. */
RtsInventory *rts_inventory_take(RtsBuildJob *job, const RtsInventory *base, GError **error);
void rts_inventory_free(RtsInventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsInventory, rts_inventory_free)
