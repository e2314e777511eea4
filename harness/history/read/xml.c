#include "harness/history/read/xml.h"

#include <expat.h>

#include "core/error.h"

enum { MOST_DEPTH = 1000, LONGEST_TEXT = 256, CHUNK = 16 * 1024 };

typedef struct {
    XML_Parser parser;
    GPtrArray *open;    /* RtsElement, the innermost last */
    RtsElement **place; /* of the next one that opens */
    guint lines_before; /* those of earlier root elements */
    char *encoding;     /* one that Expat does not know */
} Parse;

/* One block holds it all, since a report may have a million elements. */
static RtsElement *element_new(const char *tag, const char *const *attributes, guint line)
{
    const char *colon = strrchr(tag, ':'), *bare = colon != NULL ? colon + 1 : tag;
    gsize size = strlen(bare) + 2;
    for (const char *const *word = attributes; *word != NULL; word++)
        size += strlen(*word) + 1;
    RtsElement *element = g_malloc0(sizeof *element + size);
    element->line = line;
    char *end = g_stpcpy(element->tag, bare);
    for (const char *const *word = attributes; *word != NULL; word++)
        end = g_stpcpy(end + 1, *word);
    return element;
}

void rts_element_free(RtsElement *element)
{
    for (RtsElement *next; element != NULL; element = next) {
        next = element->next;
        rts_element_free(element->first_child);
        g_free(element->text);
        g_free(element);
    }
}

static const char *word_after(const char *word)
{
    return word + strlen(word) + 1;
}

const char *rts_element_attribute(const RtsElement *element, const char *name)
{
    for (const char *own = word_after(element->tag); *own != '\0'; own = word_after(word_after(own)))
        if (g_str_equal(own, name))
            return word_after(own);
    return "";
}

gboolean rts_element_has_attributes(const RtsElement *element, const char *names)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (const char *own = word_after(element->tag); *own != '\0'; own = word_after(word_after(own)))
        g_string_append_printf(all, "%s%s", all->len > 0 ? " " : "", own);
    return g_str_equal(all->str, names);
}

const RtsElement *rts_element_child(const RtsElement *element, const char *tag)
{
    const RtsElement *child = element->first_child;
    while (child != NULL && !g_str_equal(child->tag, tag))
        child = child->next;
    return child;
}

const char *rts_element_child_text(const RtsElement *element, const char *tag)
{
    const RtsElement *child = rts_element_child(element, tag);
    return child != NULL && child->text != NULL ? child->text : "";
}

static guint line(const Parse *parse)
{
    return parse->lines_before + (guint)XML_GetCurrentLineNumber(parse->parser);
}

static RtsElement *innermost(const Parse *parse)
{
    return parse->open->pdata[parse->open->len - 1];
}

static void XMLCALL open_element(void *data, const char *tag, const char **attributes)
{
    Parse *parse = data;
    RtsElement *element = element_new(tag, attributes, line(parse));
    *parse->place = element;
    parse->place = &element->first_child;
    g_ptr_array_add(parse->open, element);
    if (parse->open->len > MOST_DEPTH + 1)
        XML_StopParser(parse->parser, XML_FALSE);
}

static void XMLCALL close_element(void *data, G_GNUC_UNUSED const char *tag)
{
    Parse *parse = data;
    parse->place = &innermost(parse)->next;
    g_ptr_array_remove_index(parse->open, parse->open->len - 1);
}

static void XMLCALL add_text(void *data, const char *text, int length)
{
    RtsElement *element = innermost(data);
    if (element->first_child != NULL || (element->text != NULL && strlen(element->text) >= LONGEST_TEXT))
        return;
    g_autofree char *before = element->text;
    element->text = g_strdup_printf("%s%.*s", before != NULL ? before : "", MIN(length, LONGEST_TEXT), text);
}

static int XMLCALL note_encoding(void *data, const char *name, G_GNUC_UNUSED XML_Encoding *encoding)
{
    ((Parse *)data)->encoding = g_strdup(name);
    return XML_STATUS_ERROR;
}

/* Parses one root element after another. `encoding` overrules what they declare, unless it is NULL. */
static enum XML_Error parse_roots(Parse *parse, const char *bytes, gsize size, const char *encoding)
{
    for (; size > 0 && g_ascii_isspace(*bytes); bytes++, size--)
        parse->lines_before += *bytes == '\n';
    while (size > 0) {
        XML_ParserReset(parse->parser, encoding);
        XML_SetUserData(parse->parser, parse);
        XML_SetElementHandler(parse->parser, open_element, close_element);
        XML_SetCharacterDataHandler(parse->parser, add_text);
        XML_SetUnknownEncodingHandler(parse->parser, note_encoding, parse);
        enum XML_Status status = XML_STATUS_OK;
        /* Expat copies what it is given; growing chunks keep both many roots and long tokens linear. */
        for (gsize done = 0, length = 0; status == XML_STATUS_OK && done < size; done += length) {
            length = MIN(size - done, CLAMP(done, CHUNK, G_MAXINT / 4));
            status = XML_Parse(parse->parser, bytes + done, (int)length, done + length == size);
        }
        if (XML_GetErrorCode(parse->parser) != XML_ERROR_JUNK_AFTER_DOC_ELEMENT)
            return XML_GetErrorCode(parse->parser);
        parse->lines_before = line(parse) - 1;
        bytes += XML_GetCurrentByteIndex(parse->parser);
        size -= (gsize)XML_GetCurrentByteIndex(parse->parser);
    }
    return XML_ERROR_NONE;
}

RtsElement *rts_xml_parse(const char *path, const char *bytes, gsize size, GError **error)
{
    g_autoptr(RtsElement) document = element_new("", (const char *[]){NULL}, 1);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_ptr_array_add(open, document);
    Parse parse = {.parser = XML_ParserCreate(NULL), .open = open, .place = &document->first_child};
    enum XML_Error code = parse_roots(&parse, bytes, size, NULL);
    g_autofree char *encoding = parse.encoding;
    g_autofree char *converted =
        encoding != NULL ? g_convert(bytes, (gssize)size, "UTF-8", encoding, NULL, &size, NULL) : NULL;
    if (converted != NULL) {
        g_clear_pointer(&document->first_child, rts_element_free);
        parse.place = &document->first_child;
        g_ptr_array_set_size(open, 1);
        parse.lines_before = 0;
        code = parse_roots(&parse, converted, size, "UTF-8");
    }
    const gboolean ends_early =
        code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN || code == XML_ERROR_UNCLOSED_CDATA_SECTION;
    if (code == XML_ERROR_ABORTED)
        rts_fail(error, RTS_ERROR_INPUT, "%s:%u: elements are nested more than %d deep", path, line(&parse),
                 MOST_DEPTH);
    else if (code == XML_ERROR_UNKNOWN_ENCODING)
        rts_fail(error, RTS_ERROR_INPUT, "%s:%u: its text cannot be read as '%s'", path, line(&parse), encoding);
    else if (code != XML_ERROR_NONE)
        rts_fail(error, RTS_ERROR_INPUT, "%s:%u: faulty XML: %s", path, line(&parse),
                 ends_early ? "it is cut short" : XML_ErrorString(code));
    XML_ParserFree(parse.parser);
    return code == XML_ERROR_NONE ? g_steal_pointer(&document) : NULL;
}
