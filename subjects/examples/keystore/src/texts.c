/* Commands on texts, which may be numbers. */
#include <stdio.h>
#include <string.h>

#include "commands.h"

/* Finds the text of that key, or makes one. */
static enum result open_text(struct store *store, const char *key, const char *initial, char **text)
{
    struct entry *entry = store_find(store, key);
    if (entry == NULL) {
        entry = store_add(store, key, TEXT);
        if (entry == NULL)
            return FULL;
        entry->count = 1;
        strcpy(entry->items[0], initial);
    }
    if (entry->kind != TEXT)
        return WRONG_KIND;
    *text = entry->items[0];
    return DONE;
}

/* Replaces a value of either kind, and its deadline with it. */
enum result do_set(struct store *store, const struct words *words)
{
    char *text;
    store_remove(store, words->word[1]);
    return open_text(store, words->word[1], words->word[2], &text);
}

enum result do_get(struct store *store, const struct words *words)
{
    const struct entry *entry = store_find(store, words->word[1]);
    if (entry == NULL)
        return NO_KEY;
    if (entry->kind != TEXT)
        return WRONG_KIND;
    puts(entry->items[0]);
    return DONE;
}

enum result do_append(struct store *store, const struct words *words)
{
    char *text;
    enum result result = open_text(store, words->word[1], "", &text);
    if (result != DONE)
        return result;
    if (strlen(text) + strlen(words->word[2]) > MAX_TEXT)
        return TOO_LONG;
    strcat(text, words->word[2]);
    printf("%d\n", (int)strlen(text));
    return DONE;
}

enum result read_span(const struct words *words, int length, int *first, int *last)
{
    if (!read_number(words->word[2], first) || !read_number(words->word[3], last))
        return NO_NUMBER;
    if (*first < 0)
        *first += length;
    if (*last < 0)
        *last += length;
    if (*first < 0)
        *first = 0;
    if (*last >= length)
        *last = length - 1;
    return DONE;
}

enum result do_substr(struct store *store, const struct words *words)
{
    const struct entry *entry = store_find(store, words->word[1]);
    int first, last;
    if (entry == NULL)
        return NO_KEY;
    if (entry->kind != TEXT)
        return WRONG_KIND;
    if (read_span(words, (int)strlen(entry->items[0]), &first, &last) != DONE)
        return NO_NUMBER;
    while (first <= last)
        putchar(entry->items[0][first++]);
    putchar('\n');
    return DONE;
}

static enum result count_by(struct store *store, const struct words *words, int sign)
{
    char *text;
    int step = 1;
    int value;
    enum result result;
    if (words->count > 2 && !read_number(words->word[2], &step))
        return NO_NUMBER;
    result = open_text(store, words->word[1], "0", &text);
    if (result != DONE)
        return result;
    if (!read_number(text, &value))
        return NO_NUMBER;
    value += sign * step;
    if (value > MAX_NUMBER || value < -MAX_NUMBER)
        return OUT_OF_RANGE;
    sprintf(text, "%d", value);
    puts(text);
    return DONE;
}

enum result do_incr(struct store *store, const struct words *words)
{
    return count_by(store, words, 1);
}

enum result do_decr(struct store *store, const struct words *words)
{
    return count_by(store, words, -1);
}
