/* Commands on keys of either kind, and on the clock. */
#include <stdio.h>
#include <string.h>

#include "commands.h"

enum result do_del(struct store *store, const struct words *words)
{
    int removed = 0;
    int i;
    for (i = 1; i < words->count; i++)
        removed += store_remove(store, words->word[i]);
    printf("%d\n", removed);
    return DONE;
}

/* The value and its deadline move to the new key, replacing what was there. */
enum result do_rename(struct store *store, const struct words *words)
{
    struct entry *entry = store_find(store, words->word[1]);
    struct entry old;
    if (entry == NULL)
        return NO_KEY;
    old = *entry;
    store_remove(store, words->word[1]);
    store_remove(store, words->word[2]);
    entry = store_add(store, words->word[2], old.kind);
    entry->deadline = old.deadline;
    entry->count = old.count;
    memcpy(entry->items, old.items, sizeof old.items);
    return DONE;
}

enum result do_keys(struct store *store, const struct words *words)
{
    struct entry *entries[MAX_KEYS];
    int count = store_sorted(store, entries);
    int i;
    for (i = 0; i < count; i++)
        if (words->count == 1 || matches(words->word[1], entries[i]->key))
            puts(entries[i]->key);
    return DONE;
}

enum result do_expire(struct store *store, const struct words *words)
{
    struct entry *entry = store_find(store, words->word[1]);
    int ticks;
    if (entry == NULL)
        return NO_KEY;
    if (strcmp(words->word[2], "never") == 0)
        entry->deadline = NEVER;
    else if (!read_number(words->word[2], &ticks))
        return NO_NUMBER;
    else if (ticks <= 0)
        store_remove(store, words->word[1]);
    else
        entry->deadline = store->clock + ticks;
    return DONE;
}

enum result do_ttl(struct store *store, const struct words *words)
{
    const struct entry *entry = store_find(store, words->word[1]);
    if (entry == NULL)
        return NO_KEY;
    if (entry->deadline == NEVER)
        puts("never");
    else
        printf("%d\n", entry->deadline - store->clock);
    return DONE;
}

enum result do_tick(struct store *store, const struct words *words)
{
    int ticks = 1;
    if (words->count > 1 && !read_number(words->word[1], &ticks))
        return NO_NUMBER;
    if (ticks < 0 || store->clock + ticks > MAX_NUMBER)
        return OUT_OF_RANGE;
    printf("%d expired\n", store_advance(store, ticks));
    return DONE;
}

/* Prints a space, then the word in a form that split_words reads back. */
static void print_word(const char *word)
{
    putchar(' ');
    if (*word == '\0')
        fputs("\"\"", stdout);
    for (; *word != '\0'; word++) {
        if (*word == ' ' || *word == '"' || *word == '\\')
            putchar('\\');
        putchar(*word);
    }
}

/* Prints the commands that would fill an empty store with the same values. */
enum result do_dump(struct store *store, const struct words *words)
{
    struct entry *entries[MAX_KEYS];
    int count = store_sorted(store, entries);
    int i, j;
    (void)words;
    for (i = 0; i < count; i++) {
        fputs(entries[i]->kind == TEXT ? "set" : "rpush", stdout);
        print_word(entries[i]->key);
        for (j = 0; j < entries[i]->count; j++)
            print_word(entries[i]->items[j]);
        putchar('\n');
        if (entries[i]->deadline != NEVER) {
            fputs("expire", stdout);
            print_word(entries[i]->key);
            printf(" %d\n", entries[i]->deadline - store->clock);
        }
    }
    return DONE;
}
