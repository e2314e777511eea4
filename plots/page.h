/* The report: one self-contained page, and beside it the files of its tables and figures. All text is plain text. */
#pragma once

#include "plots/figure.h"

typedef struct RtsPage RtsPage;

RtsPage *rts_page_new(const char *title, gboolean one_column);
gboolean rts_page_is_one_column(const RtsPage *page); /* of its figures */
void rts_page_free(RtsPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsPage, rts_page_free)

/* A section is listed in the page's contents. */
void rts_page_add_section(RtsPage *page, const char *heading);
void rts_page_add_subsection(RtsPage *page, const char *heading);
void rts_page_add_paragraph(RtsPage *page, const char *text);
void rts_page_add_warning(RtsPage *page, const char *text);
void rts_page_add_list(RtsPage *page, const char *const *items);
void rts_page_add_code(RtsPage *page, const char *text);

/* The page takes the table or figure. A table with a name also gets its files. */
void rts_page_add_table(RtsPage *page, RtsTable *table);
void rts_page_add_figure(RtsPage *page, RtsFigure *figure);

/* Replaces report.html, tables/ and figures/ in the folder. See outputs.h for the stamp. */
gboolean rts_page_write(const RtsPage *page, const char *folder, const char *stamp, guint jobs, GError **error);
