#include "words.h"

#include <stddef.h>

/* Spaces part words, but not within double quotes or after a backslash. */
const char *split_words(const char *line, struct words *words)
{
    words->count = 0;
    for (;;) {
        int length = 0;
        int quoted = 0;
        while (*line == ' ')
            line++;
        if (*line == '\0')
            return NULL;
        if (words->count == MAX_WORDS)
            return "too many words";
        for (; *line != '\0' && (quoted || *line != ' '); line++) {
            if (*line == '"') {
                quoted = !quoted;
                continue;
            }
            if (*line == '\\' && line[1] != '\0')
                line++;
            if (length == MAX_TEXT)
                return "word too long";
            words->word[words->count][length++] = *line;
        }
        if (quoted)
            return "unclosed quote";
        words->word[words->count++][length] = '\0';
    }
}

int read_number(const char *text, int *number)
{
    int negative = *text == '-';
    int value = 0;
    if (negative || *text == '+')
        text++;
    if (*text == '\0')
        return 0;
    for (; *text != '\0'; text++) {
        if (*text < '0' || *text > '9')
            return 0;
        value = value * 10 + (*text - '0');
        if (value > MAX_NUMBER)
            return 0;
    }
    *number = negative ? -value : value;
    return 1;
}

/* Whether c is in the set that starts after a '['. Moves the pattern past the set. */
static int in_set(const char **pattern, char c)
{
    const char *p = *pattern;
    int inverted = *p == '^';
    int found = 0;
    if (inverted)
        p++;
    for (; *p != '\0' && *p != ']'; p++) {
        if (p[1] == '-' && p[2] != '\0' && p[2] != ']') {
            if (c >= p[0] && c <= p[2])
                found = 1;
            p += 2;
        } else if (*p == c) {
            found = 1;
        }
    }
    *pattern = *p == ']' ? p + 1 : p;
    return found != inverted;
}

/* A pattern may hold '*', '?' and sets such as [a-c] and [^x]. */
int matches(const char *pattern, const char *text)
{
    for (; *pattern != '\0'; text++) {
        char wanted = *pattern++;
        if (wanted == '*') {
            while (!matches(pattern, text))
                if (*text++ == '\0')
                    return 0;
            return 1;
        }
        if (*text == '\0')
            return 0;
        if (wanted == '[') {
            if (!in_set(&pattern, *text))
                return 0;
        } else if (wanted != '?' && wanted != *text) {
            return 0;
        }
    }
    return *text == '\0';
}
