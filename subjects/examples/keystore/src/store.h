/* A table of named values, each a text or a list, that may expire. */
#ifndef STORE_H
#define STORE_H

#define BUCKETS 7
#define MAX_KEYS 10
#define MAX_ITEMS 8
#define MAX_TEXT 24
#define NEVER (-1)

enum kind { TEXT, LIST };

struct entry {
    struct entry *next;
    char key[MAX_TEXT + 1];
    enum kind kind;
    int deadline;
    int count; /* a text is one item */
    char items[MAX_ITEMS][MAX_TEXT + 1];
};

struct store {
    struct entry *buckets[BUCKETS];
    int size;
    int clock;
};

struct entry *store_find(struct store *store, const char *key);
struct entry *store_add(struct store *store, const char *key, enum kind kind);
int store_remove(struct store *store, const char *key);
int store_advance(struct store *store, int ticks);
int store_sorted(struct store *store, struct entry **entries);
void store_clear(struct store *store);

#endif
