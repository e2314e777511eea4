/*
 * A function's body in the source is read as a pattern for its body in the unit. A name that the unit's body lacks, or
 * never calls where the source does, is a macro, and with its arguments matches any lexemes with paired brackets, up to
 * its last line. Code that #if leaves out is dropped, and all else matches itself. A place is certain if every way of
 * matching agrees on it.
 */
#include "harness/mutants/atlas.h"

#include <stdlib.h>

#include "core/files.h"

/* Braces at file scope. */
typedef struct {
    guint unit, open;
    guint earliest; /* where the declaration that they belong to may start */
} Block;

struct RtsAtlas {
    const RtsBuilder *builder;
    GPtrArray *units;      /* RtsLexemes */
    GHashTable *blocks;    /* from the real path of a file to its Block in all units */
    GHashTable *sources;   /* from a path within the sources to its RtsLexemes */
    GHashTable *functions; /* from a file and an offset to its RtsCopy, or NULL */
    GHashTable *defined;   /* from a definition_key to its RtsFunction in the base */
};

static void unref_copies(gpointer copies)
{
    if (copies != NULL)
        g_array_unref(copies);
}

static void clear_copy(gpointer copy)
{
    g_free(((RtsCopy *)copy)->places);
    g_free(((RtsCopy *)copy)->is_left_out);
}

static char *real_path(const RtsAtlas *atlas, const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, rts_builder_base(atlas->builder)->folder);
    char *real = realpath(path, NULL);
    return real != NULL ? real : g_steal_pointer(&path);
}

static void find_blocks(RtsAtlas *atlas, guint unit, const RtsLexemes *text)
{
    g_autofree GArray **of_file = g_new0(GArray *, text->files->len);
    for (guint i = 0, earliest = 0; i < text->count; i = text->at[i].partner + 1) {
        if (!rts_lexeme_is(text, i, "{"))
            continue;
        GArray **blocks = &of_file[text->at[i].file];
        if (*blocks == NULL) {
            g_autofree char *path = real_path(atlas, text->files->pdata[text->at[i].file]);
            *blocks = g_hash_table_lookup(atlas->blocks, path);
            if (*blocks == NULL)
                g_hash_table_insert(atlas->blocks, g_steal_pointer(&path),
                                    *blocks = g_array_new(FALSE, FALSE, sizeof(Block)));
        }
        g_array_append_val(*blocks, ((Block){unit, i, earliest}));
        earliest = text->at[i].partner + 1;
    }
}

static gpointer definition_key(RtsHash unit, const char *name, guint line)
{
    return RTS_HASH_KEY(rts_hash_number(rts_hash_text(unit, name), line));
}

RtsAtlas *rts_atlas_new(const RtsBuilder *builder, const RtsProgram *base)
{
    RtsAtlas *atlas = g_new(RtsAtlas, 1);
    *atlas = (RtsAtlas){builder,
                        g_ptr_array_new_with_free_func((GDestroyNotify)rts_lexemes_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_copies),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)rts_lexemes_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_copies),
                        g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < base->functions->len; i++) {
        RtsFunction *function = RTS_FUNCTION(base, i);
        g_hash_table_insert(atlas->defined, definition_key(function->unit, function->name, function->line), function);
    }
    const GPtrArray *units = rts_builder_base(builder)->units;
    for (guint i = 0; i < units->len; i++) {
        g_ptr_array_add(atlas->units, rts_lexemes_new(((const RtsUnit *)units->pdata[i])->text));
        find_blocks(atlas, i, atlas->units->pdata[i]);
    }
    return atlas;
}

void rts_atlas_free(RtsAtlas *atlas)
{
    g_hash_table_unref(atlas->defined);
    g_hash_table_unref(atlas->functions);
    g_hash_table_unref(atlas->sources);
    g_hash_table_unref(atlas->blocks);
    g_ptr_array_unref(atlas->units);
    g_free(atlas);
}

const RtsLexemes *rts_atlas_unit(RtsAtlas *atlas, guint unit)
{
    return atlas->units->pdata[unit];
}

/* One way to match the pattern so far. */
typedef struct {
    guint place; /* in the unit */
    gboolean leads_to_end;
} Way;

/* A lexeme, or a macro with its arguments. */
typedef struct {
    guint first, last; /* in the source */
    gboolean is_macro;
    guint first_way; /* of those that arrive before it */
} Item;

/* Whether the unit has something from the lines of the source's lexemes from `first` up to the next directive. */
static gboolean is_kept(const RtsCopy *copy, guint first, guint end)
{
    for (guint i = copy->open; i <= copy->text->at[copy->open].partner; i++)
        if (copy->text->at[i].line >= copy->source->at[first].line &&
            copy->text->at[i].line <= copy->source->at[end - 1].line)
            return TRUE;
    return FALSE;
}

static gpointer name_key(const RtsLexemes *text, guint index, gboolean is_called)
{
    return RTS_HASH_KEY(rts_lexeme_hash(text, index) + (is_called ? 1 : 0));
}

static GArray *make_pattern(const RtsCopy *copy, guint source_close)
{
    const RtsLexemes *source = copy->source;
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    for (guint i = copy->open; i < copy->text->at[copy->open].partner; i++) {
        g_hash_table_add(names, name_key(copy->text, i, FALSE));
        g_hash_table_add(names, name_key(copy->text, i, rts_lexeme_is(copy->text, i + 1, "(")));
    }
    GArray *pattern = g_array_new(FALSE, FALSE, sizeof(Item));
    for (guint i = copy->source_open, end = i; i <= source_close;) {
        const gboolean starts_stretch = i >= end;
        for (end = MAX(end, i);
             starts_stretch && end <= source_close && source->at[end].stretch == source->at[i].stretch;)
            end++;
        if (starts_stretch && !is_kept(copy, i, end)) {
            memset(copy->is_left_out + (i - copy->source_open), TRUE, end - i);
            i = end;
            continue;
        }
        Item item = {i, i,
                     rts_lexeme_is_name(source, i) &&
                         !g_hash_table_contains(names, name_key(source, i, rts_lexeme_is(source, i + 1, "("))),
                     0};
        if (item.is_macro && rts_lexeme_is(source, i + 1, "("))
            item.last = source->at[i + 1].partner;
        g_array_append_val(pattern, item);
        i = item.last + 1;
    }
    return pattern;
}

/* After the item has matched up to `place` from `start`, where it can end next; or RTS_NONE. */
static guint next_end(const RtsCopy *copy, const Item *item, guint start, guint place)
{
    const RtsLexemes *text = copy->text;
    if (place == RTS_NONE && item->is_macro)
        return start;
    if (place != RTS_NONE && !item->is_macro)
        return RTS_NONE;
    place = item->is_macro ? place : start;
    if (place > text->at[copy->open].partner || text->at[place].line > copy->source->at[item->last].line)
        return RTS_NONE;
    if (item->is_macro)
        return rts_lexeme_is(text, place, ") ] }") ? RTS_NONE : text->at[place].partner + 1;
    return rts_lexeme_hash(text, place) == rts_lexeme_hash(copy->source, item->first) ? place + 1 : RTS_NONE;
}

#define WAY(index) (&g_array_index(ways, Way, (index)))
#define EACH_END(end, item, start)                     \
    guint end = next_end(copy, item, start, RTS_NONE); \
    (end) != RTS_NONE;                                 \
    (end) = next_end(copy, item, start, end)

static Way *find_way(GArray *ways, guint first, guint end, guint place)
{
    for (guint i = first; i < end; i++)
        if (WAY(i)->place == place)
            return WAY(i);
    return NULL;
}

/* Sets the copy's places. FALSE if the bodies do not match. */
static gboolean align(RtsCopy *copy, guint source_close)
{
    const guint size = source_close - copy->source_open + 1;
    copy->is_left_out = g_malloc0(size);
    g_autoptr(GArray) pattern = make_pattern(copy, source_close), ways = g_array_new(FALSE, FALSE, sizeof(Way));
    const guint count = pattern->len;
    Item *items = &g_array_index(g_array_set_size(pattern, count + 2), Item, 0);
    g_array_append_val(ways, ((Way){copy->open, FALSE}));
    for (guint i = 0; i < count; i++) {
        items[i + 1].first_way = ways->len;
        for (guint way = items[i].first_way; way < items[i + 1].first_way; way++)
            for (EACH_END(end, &items[i], WAY(way)->place))
                if (find_way(ways, items[i + 1].first_way, ways->len, end) == NULL)
                    g_array_append_val(ways, ((Way){end, FALSE}));
    }
    items[count + 1].first_way = ways->len;
    Way *last =
        count > 0 ? find_way(ways, items[count].first_way, ways->len, copy->text->at[copy->open].partner + 1) : NULL;
    if (last == NULL)
        return FALSE;
    last->leads_to_end = TRUE;
    copy->places = memset(g_new(guint, size), 0xff, size * sizeof(guint));
    for (guint i = count; i-- > 0;) {
        guint found = 0, *place = &copy->places[items[i].first - copy->source_open];
        for (guint way = items[i].first_way; way < items[i + 1].first_way; way++) {
            for (EACH_END(end, &items[i], WAY(way)->place))
                WAY(way)->leads_to_end |=
                    find_way(ways, items[i + 1].first_way, items[i + 2].first_way, end)->leads_to_end;
            if (WAY(way)->leads_to_end)
                *place = found++ == 0 ? WAY(way)->place : RTS_NONE;
        }
    }
    return TRUE;
}

/* Old-style parameters have semicolons, so the header is found from the name. */
static gboolean find_header(RtsCopy *copy, guint earliest, const char *function)
{
    const RtsLexemes *text = copy->text;
    for (copy->name = copy->open; copy->name > earliest; copy->name--)
        if (rts_lexeme_is(text, copy->name, function) && rts_lexeme_is(text, copy->name + 1, "("))
            break;
    for (copy->header = copy->name; copy->header > earliest && !rts_lexeme_is(text, copy->header - 1, ";");)
        copy->header--;
    return rts_lexeme_is(text, copy->name, function);
}

/* A build may copy a header to where its tests include it. A witness (sample.c) then shows that the twin follows it. */
static void adopt_twins(const RtsAtlas *atlas, const char *file, GBytes *text)
{
    const char *folder = rts_builder_base(atlas->builder)->folder;
    g_autofree char *own_path = real_path(atlas, file);
    GArray *own = g_hash_table_lookup(atlas->blocks, own_path);
    if (own == NULL || !rts_builder_has_other_use(atlas->builder, file))
        return;
    GHashTableIter each;
    gpointer path = NULL, blocks = NULL;
    for (g_hash_table_iter_init(&each, atlas->blocks); g_hash_table_iter_next(&each, &path, &blocks);) {
        const char *name = rts_path_within(path, folder);
        g_autofree char *original =
            name != NULL ? g_build_filename(rts_builder_sources(atlas->builder), name, NULL) : NULL;
        g_autoptr(GBytes) made =
            name != NULL && !g_file_test(original, G_FILE_TEST_EXISTS) ? rts_file_read(path, NULL) : NULL;
        if (made != NULL && blocks != own && g_bytes_equal(made, text)) {
            g_array_append_vals(own, ((GArray *)blocks)->data, ((GArray *)blocks)->len);
            g_array_set_size(blocks, 0);
        }
    }
}

static const RtsLexemes *read_source(RtsAtlas *atlas, const char *file)
{
    RtsLexemes *source = g_hash_table_lookup(atlas->sources, file);
    if (source != NULL)
        return source;
    g_autofree char *path = g_build_filename(rts_builder_base(atlas->builder)->folder, file, NULL);
    g_autofree char *original = g_build_filename(rts_builder_sources(atlas->builder), file, NULL);
    g_autoptr(GBytes) built = rts_file_read(path, NULL), written = rts_file_read(original, NULL),
                      empty = g_bytes_new(NULL, 0);
    source = rts_lexemes_new(built != NULL && written != NULL && g_bytes_equal(built, written) ? written : empty);
    adopt_twins(atlas, file, source->bytes);
    g_hash_table_insert(atlas->sources, g_strdup(file), source);
    return source;
}

/* NULL if some unit has code from the function's lines that is not such a copy. */
static GArray *find_copies(RtsAtlas *atlas, const RtsMutation *mutation)
{
    const RtsLexemes *source = read_source(atlas, mutation->file);
    const guint open = rts_lexeme_at(source, mutation->body.start),
                close = rts_lexeme_at(source, mutation->body.end) - 1;
    g_autofree char *path = real_path(atlas, mutation->file);
    const GArray *blocks = g_hash_table_lookup(atlas->blocks, path);
    if (blocks == NULL || mutation->body.end == 0 || !rts_lexeme_is(source, open, "{") ||
        !rts_lexeme_is(source, close, "}"))
        return NULL;
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(RtsCopy));
    g_array_set_clear_func(copies, clear_copy);
    for (const Block *block = &g_array_index(blocks, Block, 0); block < &g_array_index(blocks, Block, blocks->len);
         block++) {
        RtsCopy copy = {block->unit,        NULL, atlas->units->pdata[block->unit], source, .open = block->open,
                        .source_open = open};
        const RtsLexeme *first = &copy.text->at[block->open], *last = &copy.text->at[first->partner];
        if (first->line > source->at[close].line || last->line < source->at[open].line)
            continue;
        const gboolean is_named = find_header(&copy, block->earliest, mutation->function), fits = align(&copy, close);
        const gboolean is_neighbour = first->line == source->at[close].line || last->line == source->at[open].line;
        if (!is_named && !fits && is_neighbour) {
            clear_copy(&copy);
            continue;
        }
        const RtsUnit *unit = rts_builder_base(atlas->builder)->units->pdata[copy.unit];
        copy.function =
            g_hash_table_lookup(atlas->defined, definition_key(rts_hash_text(0, unit->name), mutation->function,
                                                               copy.text->at[copy.name].line));
        g_array_append_val(copies, copy);
        if (copy.function == NULL || !is_named || !fits || last->stretch != copy.text->at[copy.header].stretch)
            return NULL;
    }
    return copies->len > 0 ? g_steal_pointer(&copies) : NULL;
}

guint rts_copy_place(const RtsCopy *copy, guint offset)
{
    const guint lexeme = rts_lexeme_at(copy->source, offset);
    const RtsLexeme *before = &copy->source->at[MAX(lexeme, 1) - 1];
    return lexeme > copy->source_open && before->offset + before->length <= offset
               ? copy->places[lexeme - copy->source_open]
               : RTS_NONE;
}

gboolean rts_copy_holds(const RtsCopy *copy, const RtsMutation *mutation)
{
    const guint lexeme = rts_lexeme_at(copy->source, mutation->start);
    return lexeme <= copy->source_open || !copy->is_left_out[lexeme - copy->source_open];
}

const RtsCopy *rts_copies_first_holder(const GArray *copies, const RtsMutation *mutation)
{
    for (guint i = 0; i < copies->len; i++)
        if (rts_copy_holds(&g_array_index(copies, RtsCopy, i), mutation))
            return &g_array_index(copies, RtsCopy, i);
    return NULL;
}

RtsSplice rts_copy_splice(const RtsCopy *copy, const RtsMutation *mutation)
{
    const gboolean negates = g_str_has_prefix(mutation->text, "!(");
    return (RtsSplice){rts_copy_place(copy, mutation->start),
                       rts_copy_place(copy, mutation->end),
                       negates,
                       mutation->text,
                       negates ? ")" : "",
                       negates ? strlen("!(") : strcspn(mutation->text, "\r\n")};
}

const GArray *rts_atlas_find(RtsAtlas *atlas, const RtsMutation *mutation)
{
    g_autofree char *key = g_strdup_printf("%u %s", mutation->body.start, mutation->file);
    if (!g_hash_table_contains(atlas->functions, key))
        g_hash_table_insert(atlas->functions, g_strdup(key), find_copies(atlas, mutation));
    const GArray *copies = g_hash_table_lookup(atlas->functions, key);
    for (guint i = 0; copies != NULL && i < copies->len; i++) {
        const RtsCopy *copy = &g_array_index(copies, RtsCopy, i);
        if (!rts_copy_holds(copy, mutation))
            continue;
        const RtsSplice splice = rts_copy_splice(copy, mutation);
        if (splice.first == RTS_NONE || splice.end == RTS_NONE ||
            (mutation->gate.kind != RTS_GATE_ENTRY && rts_copy_place(copy, mutation->gate.offset) == RTS_NONE))
            return NULL;
    }
    return copies != NULL && rts_copies_first_holder(copies, mutation) != NULL ? copies : NULL;
}
