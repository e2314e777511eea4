#include "harness/history/read/xml.h"

#include <expat.h>

#include "core/error.h"

enum { MOST_DEPTH = 1000, LONGEST_TEXT = 256, CHUNK = 16 * 1024 };

typedef struct {
    XML_Parser parser;
    GPtrArray *open;    /* RtsElement, the innermost last */
    guint lines_before; /* those of earlier root elements */
    char *encoding;     /* one that Expat does not know */
} Parse;

static RtsElement *element_new(const char *tag, const char **attributes, guint line)
{
    RtsElement *element = g_new(RtsElement, 1);
    const char *colon = strrchr(tag, ':');
    *element = (RtsElement){g_strdup(colon != NULL ? colon + 1 : tag), g_strdupv((gpointer)attributes), NULL,
                            g_ptr_array_new_with_free_func((GDestroyNotify)rts_element_free), line};
    return element;
}

void rts_element_free(RtsElement *element)
{
    g_free(element->tag);
    g_strfreev(element->attributes);
    g_free(element->text);
    g_ptr_array_unref(element->children);
    g_free(element);
}

const char *rts_element_attribute(const RtsElement *element, const char *name)
{
    for (char **attribute = element->attributes; attribute != NULL && *attribute != NULL; attribute += 2)
        if (g_str_equal(attribute[0], name))
            return attribute[1];
    return "";
}

const RtsElement *rts_element_child(const RtsElement *element, const char *tag)
{
    for (guint i = 0; i < element->children->len; i++)
        if (g_str_equal(((const RtsElement *)element->children->pdata[i])->tag, tag))
            return element->children->pdata[i];
    return NULL;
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
    g_ptr_array_add(innermost(parse)->children, element);
    g_ptr_array_add(parse->open, element);
    if (parse->open->len > MOST_DEPTH + 1)
        XML_StopParser(parse->parser, XML_FALSE);
}

static void XMLCALL close_element(void *data, G_GNUC_UNUSED const char *tag)
{
    Parse *parse = data;
    g_ptr_array_remove_index(parse->open, parse->open->len - 1);
}

static void XMLCALL add_text(void *data, const char *text, int length)
{
    RtsElement *element = innermost(data);
    if (element->children->len > 0 || (element->text != NULL && strlen(element->text) >= LONGEST_TEXT))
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
    g_autoptr(RtsElement) document = element_new("", NULL, 1);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_ptr_array_add(open, document);
    Parse parse = {.parser = XML_ParserCreate(NULL), .open = open};
    enum XML_Error code = parse_roots(&parse, bytes, size, NULL);
    g_autofree char *encoding = parse.encoding;
    g_autofree char *converted =
        encoding != NULL ? g_convert(bytes, (gssize)size, "UTF-8", encoding, NULL, &size, NULL) : NULL;
    if (converted != NULL) {
        g_ptr_array_set_size(document->children, 0);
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
