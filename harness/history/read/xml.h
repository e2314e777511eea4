/* An XML report as a tree, without the text that tests printed. */
#pragma once

#include <glib.h>

typedef struct RtsElement {
    struct RtsElement *first_child, *next;
    char *text; /* only its start; or NULL */
    guint line;
    /* Without a prefix. The attributes' names and values follow it, by turns, and then an empty name. */
    char tag[];
} RtsElement;

/* An element without a tag, whose children are the roots: cmocka writes several. `path` is only for errors. */
RtsElement *rts_xml_parse(const char *path, const char *bytes, gsize size, GError **error);
void rts_element_free(RtsElement *element);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsElement, rts_element_free)

/* These give "" for what is missing. */
const char *rts_element_attribute(const RtsElement *element, const char *name);
const char *rts_element_child_text(const RtsElement *element, const char *tag);

/* Whether it has just these attributes, in this order, parted by spaces. */
gboolean rts_element_has_attributes(const RtsElement *element, const char *names);

/* The first child with this tag, or NULL. */
const RtsElement *rts_element_child(const RtsElement *element, const char *tag);
