/* A table as people see it: what the writers of text, Markdown, LaTeX and HTML share. */
#pragma once

#include "results/table.h"

typedef struct {
    const RtsTable *table;
    guint rows, columns;
    GPtrArray *cells; /* each one's text, not yet escaped, row after row */
    GPtrArray *notes; /* the table's own, then the reasons for what is not defined */
    gboolean has_groups;
} RtsLayout;

RtsLayout *rts_layout_new(const RtsTable *table);
void rts_layout_free(RtsLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsLayout, rts_layout_free)

const char *rts_layout_text(const RtsLayout *layout, guint row, guint column);
gboolean rts_layout_is_text(const RtsLayout *layout, guint column);

/* Whether the cell is a row group that, like all cells left of it, is the same as in the row above. */
gboolean rts_layout_repeats(const RtsLayout *layout, guint row, guint column);

/* Whether a rule goes above the row, since the outermost row group changes there. */
gboolean rts_layout_starts_group(const RtsLayout *layout, guint row);

/* The group heading above the column, or "", and the number of columns from there on that share it. */
const char *rts_layout_group(const RtsLayout *layout, guint column, guint *span);

void rts_layout_write_text(const RtsLayout *layout, GString *out);
void rts_layout_write_markdown(const RtsLayout *layout, GString *out);
void rts_layout_write_latex(const RtsLayout *layout, GString *out);
void rts_layout_write_html(const RtsLayout *layout, GString *out);
