/* Commands on lists. A list that loses its last item is removed. */
#include <stdio.h>
#include <string.h>

#include "commands.h"

static enum result find_list(struct store *store, const char *key, struct entry **list)
{
    *list = store_find(store, key);
    if (*list == NULL)
        return NO_KEY;
    return (*list)->kind == LIST ? DONE : WRONG_KIND;
}

static void insert_item(struct entry *list, int place, const char *item)
{
    int i;
    for (i = list->count; i > place; i--)
        strcpy(list->items[i], list->items[i - 1]);
    strcpy(list->items[place], item);
    list->count++;
}

static void drop_item(struct entry *list, int place)
{
    list->count--;
    for (; place < list->count; place++)
        strcpy(list->items[place], list->items[place + 1]);
}

static enum result push(struct store *store, const struct words *words, int at_front)
{
    struct entry *list;
    int i;
    if (find_list(store, words->word[1], &list) == WRONG_KIND)
        return WRONG_KIND;
    if ((list != NULL ? list->count : 0) + words->count - 2 > MAX_ITEMS)
        return TOO_LONG;
    if (list == NULL)
        list = store_add(store, words->word[1], LIST);
    if (list == NULL)
        return FULL;
    for (i = 2; i < words->count; i++)
        insert_item(list, at_front ? 0 : list->count, words->word[i]);
    printf("%d\n", list->count);
    return DONE;
}

enum result do_lpush(struct store *store, const struct words *words)
{
    return push(store, words, 1);
}

enum result do_rpush(struct store *store, const struct words *words)
{
    return push(store, words, 0);
}

static enum result pop(struct store *store, const struct words *words, int at_front)
{
    struct entry *list;
    int wanted = 1;
    enum result result = find_list(store, words->word[1], &list);
    if (result != DONE)
        return result;
    if (words->count > 2 && !read_number(words->word[2], &wanted))
        return NO_NUMBER;
    if (wanted < 1)
        return OUT_OF_RANGE;
    for (; wanted > 0 && list->count > 0; wanted--) {
        int place = at_front ? 0 : list->count - 1;
        puts(list->items[place]);
        drop_item(list, place);
    }
    if (list->count == 0)
        store_remove(store, words->word[1]);
    return DONE;
}

enum result do_lpop(struct store *store, const struct words *words)
{
    return pop(store, words, 1);
}

enum result do_rpop(struct store *store, const struct words *words)
{
    return pop(store, words, 0);
}

enum result do_range(struct store *store, const struct words *words)
{
    struct entry *list;
    int first, last;
    enum result result = find_list(store, words->word[1], &list);
    if (result == DONE)
        result = read_span(words, list->count, &first, &last);
    if (result != DONE)
        return result;
    if (first > last)
        puts("(empty)");
    for (; first <= last; first++)
        printf("%d) %s\n", first, list->items[first]);
    return DONE;
}

/* Removes the items that match a pattern. */
enum result do_remove(struct store *store, const struct words *words)
{
    struct entry *list;
    int removed = 0;
    int i = 0;
    enum result result = find_list(store, words->word[1], &list);
    if (result != DONE)
        return result;
    while (i < list->count) {
        if (matches(words->word[2], list->items[i])) {
            drop_item(list, i);
            removed++;
        } else {
            i++;
        }
    }
    printf("%d\n", removed);
    if (list->count == 0)
        store_remove(store, words->word[1]);
    return DONE;
}

/* Numbers come first, by value. */
static int compare_items(const char *a, const char *b)
{
    int x, y;
    int a_is_number = read_number(a, &x);
    int b_is_number = read_number(b, &y);
    if (a_is_number && b_is_number)
        return x - y;
    if (a_is_number || b_is_number)
        return a_is_number ? -1 : 1;
    return strcmp(a, b);
}

/* Sorts in place, and keeps equal items in their order. */
enum result do_sort(struct store *store, const struct words *words)
{
    struct entry *list;
    int direction = words->count > 2 && strcmp(words->word[2], "desc") == 0 ? -1 : 1;
    int i;
    enum result result = find_list(store, words->word[1], &list);
    if (result != DONE)
        return result;
    for (i = 1; i < list->count; i++) {
        char item[MAX_TEXT + 1];
        int place = i;
        strcpy(item, list->items[i]);
        while (place > 0 && direction * compare_items(list->items[place - 1], item) > 0)
            place--;
        drop_item(list, i);
        insert_item(list, place, item);
    }
    for (i = 0; i < list->count; i++)
        puts(list->items[i]);
    return DONE;
}

enum result do_sum(struct store *store, const struct words *words)
{
    struct entry *list;
    int total = 0;
    int i;
    enum result result = find_list(store, words->word[1], &list);
    if (result != DONE)
        return result;
    for (i = 0; i < list->count; i++) {
        int value;
        if (!read_number(list->items[i], &value))
            return NO_NUMBER;
        total += value;
    }
    printf("%d\n", total);
    return DONE;
}
