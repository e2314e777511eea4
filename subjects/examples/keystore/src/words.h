/* Splitting a command into words, and reading numbers and patterns. */
#ifndef WORDS_H
#define WORDS_H

#include "store.h"

#define MAX_WORDS 12
#define MAX_NUMBER 99999

struct words {
    int count;
    char word[MAX_WORDS][MAX_TEXT + 1];
};

/* Returns what is wrong with the line, or NULL. */
const char *split_words(const char *line, struct words *words);
int read_number(const char *text, int *number);
int matches(const char *pattern, const char *text);

#endif
