/* What the entities of all units mean together. */
#pragma once

#include "harness/frontend/parsed_unit.h"

typedef struct RtsSymbols RtsSymbols;

/* The units must outlive the result. `foreign`: code that is not C is linked in too. */
RtsSymbols *rts_symbols_new(const RtsParsedUnit *const *units, guint count, gboolean foreign);
void rts_symbols_free(RtsSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsSymbols, rts_symbols_free)

/* A hash of an entity with all that it depends on, however far away. */
RtsHash rts_symbols_meaning(RtsSymbols *symbols, guint unit, guint entity);

/* Whether other units define the entity's name too. */
gboolean rts_symbols_is_ambiguous(const RtsSymbols *symbols, guint unit, guint entity);

/* Whether code that has no graph may use a definition. */
gboolean rts_symbols_is_exported(const RtsSymbols *symbols, guint unit, guint entity);

/* Whether all accesses to a variable name it and are probed. */
gboolean rts_symbols_is_private(const RtsSymbols *symbols, guint unit, guint entity);

/* Whether the entity is a function that may change something. */
gboolean rts_symbols_has_effect(const RtsSymbols *symbols, guint unit, guint entity);
