/* keystore: runs each argument as a command on a store of texts and lists. */
#include <stdio.h>
#include <string.h>

#include "commands.h"

static const struct command {
    const char *name;
    int least, most; /* operands */
    action *run;
} commands[] = {
    {"set", 2, 2, do_set},
    {"get", 1, 1, do_get},
    {"append", 2, 2, do_append},
    {"substr", 3, 3, do_substr},
    {"incr", 1, 2, do_incr},
    {"decr", 1, 2, do_decr},
    {"lpush", 2, MAX_WORDS, do_lpush},
    {"rpush", 2, MAX_WORDS, do_rpush},
    {"lpop", 1, 2, do_lpop},
    {"rpop", 1, 2, do_rpop},
    {"range", 3, 3, do_range},
    {"remove", 2, 2, do_remove},
    {"sort", 1, 2, do_sort},
    {"sum", 1, 1, do_sum},
    {"del", 1, MAX_WORDS, do_del},
    {"rename", 2, 2, do_rename},
    {"keys", 0, 1, do_keys},
    {"expire", 2, 2, do_expire},
    {"ttl", 1, 1, do_ttl},
    {"tick", 0, 1, do_tick},
    {"dump", 0, 0, do_dump},
};

static const char *const complaints[] = {
    [DONE] = NULL,
    [WRONG_KIND] = "wrong kind of value",
    [NO_KEY] = "no such key",
    [NO_NUMBER] = "not a number",
    [OUT_OF_RANGE] = "out of range",
    [TOO_LONG] = "value too long",
    [FULL] = "store is full",
};

static const struct command *find_command(char *name)
{
    size_t i;
    for (i = 0; name[i] != '\0'; i++)
        if (name[i] >= 'A' && name[i] <= 'Z')
            name[i] += 'a' - 'A';
    for (i = 0; i < sizeof commands / sizeof commands[0]; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

/* Returns what went wrong, or NULL. */
static const char *run_line(struct store *store, const char *line)
{
    struct words words;
    const struct command *command;
    const char *complaint = split_words(line, &words);
    if (complaint != NULL || words.count == 0)
        return complaint;
    command = find_command(words.word[0]);
    if (command == NULL)
        return "unknown command";
    if (words.count - 1 < command->least || words.count - 1 > command->most)
        return "wrong number of operands";
    return complaints[command->run(store, &words)];
}

int main(int argc, char **argv)
{
    struct store store = {{NULL}, 0, 0};
    int status = 0;
    int i;
    if (argc < 2) {
        puts("usage: keystore COMMAND...");
        return 2;
    }
    for (i = 1; i < argc; i++) {
        const char *complaint = run_line(&store, argv[i]);
        if (complaint != NULL) {
            printf("error in command %d: %s\n", i, complaint);
            status = 1;
        }
    }
    store_clear(&store);
    return status;
}
