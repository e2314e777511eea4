/* Probes as changes to a unit's text, gathered in any order and applied at once. */
#pragma once

#include "core/record.h"
#include "harness/frontend/tokens.h"

typedef struct RtsEdits RtsEdits;

/* Every function here that changes edits accepts NULL, for a unit that gets no probes. */
RtsEdits *rts_edits_new(void);
void rts_edits_free(RtsEdits *edits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsEdits, rts_edits_free)

/*
 * Puts text before or after a span, or in place of a token, when `part` is profiled. Text around a longer span goes
 * outside that around a shorter one; for one span, later text goes outside.
 */
void rts_edits_before(RtsEdits *edits, RtsProfileParts part, const RtsTokens *tokens, RtsSpan span, const char *format,
                      ...) G_GNUC_PRINTF(5, 6);
void rts_edits_after(RtsEdits *edits, RtsProfileParts part, const RtsTokens *tokens, RtsSpan span, const char *format,
                     ...) G_GNUC_PRINTF(5, 6);
void rts_edits_replace(RtsEdits *edits, RtsProfileParts part, const RtsTokens *tokens, guint token, const char *text);

/* Undoing, with what marking returned, drops the edits made since. */
guint rts_edits_mark(const RtsEdits *edits);
void rts_edits_undo(RtsEdits *edits, guint mark);

/* Makes the edits since the mark count only if this term of the unit turns out to be dispensable. */
void rts_edits_guard(RtsEdits *edits, guint mark, guint term);

/* Appends the text, with the edits of these parts, to the result. `dispensable` has a byte for each term of the unit.
 */
void rts_edits_apply(RtsEdits *edits, RtsProfileParts parts, const guint8 *dispensable, GBytes *text, GString *result);
