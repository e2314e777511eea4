/*
 * One table holds what each name means now. A declaration in a block pushes what it hides on a stack, from which the
 * end of the block restores it.
 */
#include "harness/frontend/names.h"

#include <dlfcn.h>
#include <elf.h>
#include <gnu/lib-names.h>

#include "core/tool.h"

/* A declaration in a block. Entities and entries are counted from 1 here, and 0 is none. */
typedef struct {
    RtsHash name;
    guint entity, outermost; /* what the name meant just before, and outside all blocks */
    guint previous, depth;   /* the entry that this one hides, and how many it does with itself */
} Hidden;

RtsNames *rts_names_new(RtsTokens *tokens, RtsParsedUnit *parsed, RtsHash flags)
{
    RtsNames *names = g_new(RtsNames, 1);
    *names = (RtsNames){
        .tokens = tokens,
        .parsed = parsed,
        .visible = g_hash_table_new(NULL, NULL),
        .hidden = g_array_new(FALSE, FALSE, sizeof(Hidden)),
        .locals = g_hash_table_new(NULL, NULL),
        .statics = g_hash_table_new(NULL, NULL),
        .setting = flags,
        .named = g_array_new(FALSE, FALSE, sizeof(guint)),
    };
    return names;
}

void rts_names_free(RtsNames *names)
{
    g_hash_table_unref(names->visible);
    g_array_unref(names->hidden);
    g_hash_table_unref(names->locals);
    g_hash_table_unref(names->statics);
    g_array_unref(names->named);
    g_free(names);
}

static guint visible(const RtsNames *names, RtsHash name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(names->visible, RTS_HASH_KEY(name)));
}

static guint make_visible(RtsNames *names, RtsHash name, guint entity)
{
    g_hash_table_insert(names->visible, RTS_HASH_KEY(name), GUINT_TO_POINTER(entity + 1));
    return entity;
}

guint rts_names_open_block(const RtsNames *names)
{
    return names->hidden->len;
}

void rts_names_close_block(RtsNames *names, guint block)
{
    while (names->hidden->len > block) {
        const Hidden *hidden = &g_array_index(names->hidden, Hidden, names->hidden->len - 1);
        g_hash_table_insert(names->visible, RTS_HASH_KEY(hidden->name), GUINT_TO_POINTER(hidden->entity));
        g_hash_table_insert(names->locals, RTS_HASH_KEY(hidden->name), GUINT_TO_POINTER(hidden->previous));
        g_array_set_size(names->hidden, names->hidden->len - 1);
    }
}

static RtsHash name_of(RtsHash word, gboolean is_tag)
{
    return is_tag ? rts_hash_number(word, RTS_TOKEN_TAG) : word;
}

static guint find_name(RtsNames *names, RtsHash name)
{
    const guint found = visible(names, name);
    return found != 0 ? found - 1 : make_visible(names, name, rts_unit_add_entity(names->parsed, name, 0));
}

guint rts_names_find(RtsNames *names, guint token)
{
    const RtsToken *at = &names->tokens->at[token];
    return find_name(names, name_of(at->word, at->role == RTS_TOKEN_TAG));
}

/* The entry that a new declaration of the name in a block would have. */
static Hidden hide(RtsNames *names, RtsHash name)
{
    const guint entity = find_name(names, name) + 1;
    const guint previous = GPOINTER_TO_UINT(g_hash_table_lookup(names->locals, RTS_HASH_KEY(name)));
    const Hidden *before = previous != 0 ? &g_array_index(names->hidden, Hidden, previous - 1) : NULL;
    return (Hidden){name, entity, before != NULL ? before->outermost : entity, previous,
                    before != NULL ? before->depth + 1 : 1};
}

/*
 * An automatic variable is told from its namesakes by how many it hides, which an edit elsewhere in the function does
 * not change. Static ones keep their values from block to block, so they are counted.
 */
static guint declare_in_block(RtsNames *names, RtsHash name, guint flags)
{
    const Hidden hidden = hide(names, name);
    guint number = hidden.depth, entity = hidden.outermost - 1;
    if (flags & RTS_ENTITY_UNLINKED) {
        const RtsHash local = rts_hash_number(names->function, name);
        if (!(flags & RTS_ENTITY_AUTOMATIC) && (flags & RTS_ENTITY_DEFINED)) {
            number = GPOINTER_TO_UINT(g_hash_table_lookup(names->statics, RTS_HASH_KEY(local))) + 1;
            g_hash_table_insert(names->statics, RTS_HASH_KEY(local), GUINT_TO_POINTER(number));
        }
        entity = rts_unit_add_entity(names->parsed, rts_hash_number(rts_hash_number(local, number), flags),
                                     flags | RTS_ENTITY_LOCAL);
        RTS_ENTITY(names->parsed, entity)->name = rts_hash_number(rts_hash_number(name, number), flags);
    }
    g_hash_table_insert(names->locals, RTS_HASH_KEY(name),
                        GUINT_TO_POINTER(g_array_append_val(names->hidden, hidden)->len));
    return make_visible(names, name, entity);
}

/* Within the function. */
static gboolean is_named_earlier(const RtsNames *names, guint tag)
{
    const RtsToken *at = names->tokens->at;
    for (guint i = tag; i-- > names->body_start;)
        if (at[i].word == at[tag].word && at[i].role == RTS_TOKEN_TAG)
            return TRUE;
    return FALSE;
}

guint rts_names_declare(RtsNames *names, guint token, gboolean is_tag, guint flags)
{
    const RtsHash name = name_of(names->tokens->at[token].word, is_tag);
    const guint earlier = find_name(names, name);
    const guint index = names->function != 0 ? declare_in_block(names, name, flags) : earlier;
    if (is_tag && index != earlier &&
        is_named_earlier(names, token)) /* `struct b *` may come before its `struct b {` */
        rts_unit_prepend(names->parsed, &RTS_ENTITY(names->parsed, earlier)->first_need, index);
    RtsEntity *entity = RTS_ENTITY(names->parsed, index);
    if (flags & ~entity->flags & RTS_ENTITY_UNLINKED)
        entity->symbol = rts_hash_text(name, names->parsed->name);
    entity->flags |= flags;
    return index;
}

static void note(RtsNames *names, guint entity, gboolean escapes)
{
    g_array_append_val(names->named, entity);
    if (escapes)
        RTS_ENTITY(names->parsed, entity)->flags |= RTS_ENTITY_ESCAPES;
}

void rts_names_note_words(RtsNames *names, const char *text, gsize length)
{
    for (gsize start = 0, end = 0; start < length; start = end + 1) {
        start += text[start] == '\\' ? 2 : 0;
        for (end = start; end < length && (g_ascii_isalnum(text[end]) || text[end] == '_');)
            end++;
        if (end > start)
            note(names, hide(names, rts_hash_bytes(0, text + start, end - start)).outermost - 1, TRUE);
        else if (end < length && text[end] == '\\')
            end--;
    }
}

RtsHash rts_names_digest(RtsNames *names, RtsHash hash, RtsSpan span)
{
    const RtsTokens *tokens = names->tokens;
    guint strings_name_symbols_until = 0;
    for (guint i = span.first; i < span.end; i++) {
        const RtsToken *token = &tokens->at[i];
        if (token->role == RTS_TOKEN_IGNORED || token->aside)
            continue;
        hash = rts_hash_number(hash, token->hash);
        if (token->role != RTS_TOKEN_PLAIN)
            note(names, rts_names_find(names, i), !token->probed);
        if (i < strings_name_symbols_until && tokens->text[token->offset] == '"')
            rts_names_note_words(names, tokens->text + token->offset, token->length);
        if (rts_token_is_one_of(tokens, i, RTS_WORDS(RTS_ASSEMBLY_WORDS, RTS_ATTRIBUTE_WORDS)))
            strings_name_symbols_until = tokens->at[rts_span_find(tokens, (RtsSpan){i, span.end}, "(")].partner;
    }
    return hash;
}

void rts_names_take_needs(RtsNames *names, guint entity)
{
    for (guint i = 0; i < names->named->len; i++)
        rts_unit_prepend(names->parsed, &RTS_ENTITY(names->parsed, entity)->first_need,
                         g_array_index(names->named, guint, i));
    g_array_set_size(names->named, 0);
}

void rts_names_add_unparsed(RtsNames *names, RtsHash hash)
{
    RtsEntity *unparsed = RTS_ENTITY(names->parsed, names->parsed->unparsed);
    unparsed->own = rts_hash_number(unparsed->own, hash);
    rts_names_take_needs(names, names->parsed->unparsed);
}

void rts_names_take_mentions(RtsNames *names, RtsDraft *draft, RtsMentionKind kind, guint index)
{
    for (guint i = 0; i < names->named->len; i++) {
        const RtsMention mention = {kind, index, g_array_index(names->named, guint, i)};
        g_array_append_val(draft->mentions, mention);
    }
    g_array_set_size(names->named, 0);
}

gboolean rts_library_defines(const RtsTokens *tokens, guint token, gboolean as_function)
{
    g_autofree char *name = rts_token_text(tokens, token);
    void *library = dlopen(LIBM_SO, RTLD_LAZY); /* which depends on libc */
    const void *address = library != NULL ? dlsym(library, name) : NULL;
    Dl_info object;
    void *symbol = NULL; /* dladdr1 is slow, and a function named like a library's variable is rare */
    const gboolean defined =
        address != NULL && (as_function || (dladdr1(address, &object, &symbol, RTLD_DL_SYMENT) != 0 && symbol != NULL &&
                                            ELF64_ST_TYPE(((const Elf64_Sym *)symbol)->st_info) == STT_OBJECT));
    if (library != NULL)
        dlclose(library);
    return defined;
}
