#include "store.h"

#include <stdlib.h>
#include <string.h>

static struct entry **bucket_of(struct store *store, const char *key)
{
    unsigned hash = 5381;
    while (*key != '\0')
        hash = hash * 33 + (unsigned char)*key++;
    return &store->buckets[hash % BUCKETS];
}

struct entry *store_find(struct store *store, const char *key)
{
    struct entry *entry = *bucket_of(store, key);
    while (entry != NULL && strcmp(entry->key, key) != 0)
        entry = entry->next;
    return entry;
}

/* Returns NULL when the store is full. */
struct entry *store_add(struct store *store, const char *key, enum kind kind)
{
    struct entry **bucket = bucket_of(store, key);
    struct entry *entry;
    if (store->size >= MAX_KEYS)
        return NULL;
    entry = calloc(1, sizeof *entry);
    if (entry == NULL)
        abort();
    strcpy(entry->key, key);
    entry->kind = kind;
    entry->deadline = NEVER;
    entry->next = *bucket;
    *bucket = entry;
    store->size++;
    return entry;
}

static void unlink_entry(struct store *store, struct entry **link)
{
    struct entry *entry = *link;
    *link = entry->next;
    free(entry);
    store->size--;
}

int store_remove(struct store *store, const char *key)
{
    struct entry **link;
    for (link = bucket_of(store, key); *link != NULL; link = &(*link)->next) {
        if (strcmp((*link)->key, key) == 0) {
            unlink_entry(store, link);
            return 1;
        }
    }
    return 0;
}

/* Moves the clock on, and returns how many entries expired. */
int store_advance(struct store *store, int ticks)
{
    int expired = 0;
    int i;
    store->clock += ticks;
    for (i = 0; i < BUCKETS; i++) {
        struct entry **link = &store->buckets[i];
        while (*link != NULL) {
            if ((*link)->deadline != NEVER && (*link)->deadline <= store->clock) {
                unlink_entry(store, link);
                expired++;
            } else {
                link = &(*link)->next;
            }
        }
    }
    return expired;
}

/* Lists the entries in the order of their keys, and returns their number. */
int store_sorted(struct store *store, struct entry **entries)
{
    int count = 0;
    int i;
    for (i = 0; i < BUCKETS; i++) {
        struct entry *entry;
        for (entry = store->buckets[i]; entry != NULL; entry = entry->next) {
            int place = count++;
            while (place > 0 && strcmp(entries[place - 1]->key, entry->key) > 0) {
                entries[place] = entries[place - 1];
                place--;
            }
            entries[place] = entry;
        }
    }
    return count;
}

void store_clear(struct store *store)
{
    int i;
    for (i = 0; i < BUCKETS; i++)
        while (store->buckets[i] != NULL)
            unlink_entry(store, &store->buckets[i]);
}
