#ifndef COMMANDS_H
#define COMMANDS_H

#include "words.h"

enum result { DONE, WRONG_KIND, NO_KEY, NO_NUMBER, OUT_OF_RANGE, TOO_LONG, FULL };

/* word[0] is the command's name, and word[1] is most often a key. */
typedef enum result action(struct store *store, const struct words *words);

action do_set, do_get, do_append, do_substr, do_incr, do_decr;
action do_lpush, do_rpush, do_lpop, do_rpop, do_range, do_remove, do_sort, do_sum;
action do_del, do_rename, do_keys, do_expire, do_ttl, do_tick, do_dump;

/* Turns two positions, negative ones counting from the end, into a span within the length. */
enum result read_span(const struct words *words, int length, int *first, int *last);

#endif
