/*
 * Preloaded into a test's processes, to list the cases of a unit-test program or to run just some. Each framework has
 * one function through which every case passes. It may be linked statically, so it is found in the program's symbol
 * table, and its first bytes are replaced by a jump to our filter, which puts them back while it calls the original.
 */
#include "harness/runners/runtime/filter.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "harness/watch/mark.h"

#define EXPORTED __attribute__((visibility("default")))

static const char *setting;
static char program[PATH_MAX];

/* A program's symbol table. */
typedef struct {
    const ElfW(Sym) * symbols;
    size_t count;
    const char *names;
    char *file;
    size_t size;
    uintptr_t bias;
} Symbols;

/* Reading the program must not count as the test's doing. */
static Symbols read_symbols(void)
{
    const int file = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/exe", O_RDONLY, 0L, 0L, (long)RTS_UNWATCHED_CALL);
    Symbols table = {.size = (size_t)lseek(file, 0, SEEK_END)};
    table.file = mmap(NULL, table.size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (table.file == MAP_FAILED)
        return (Symbols){0};
    const ElfW(Ehdr) *header = (const void *)table.file;
    const ElfW(Shdr) *sections = (const void *)(table.file + header->e_shoff);
    table.bias = getauxval(AT_ENTRY) - header->e_entry;
    for (size_t i = 0; header->e_shoff + (i + 1) * sizeof *sections <= table.size && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB) {
            table.symbols = (const void *)(table.file + sections[i].sh_offset);
            table.count = sections[i].sh_size / sizeof *table.symbols;
            table.names = table.file + sections[sections[i].sh_link].sh_offset;
        }
    }
    return table;
}

static void *find_symbol(const Symbols *table, const char *name)
{
    for (const ElfW(Sym) *symbol = table->symbols; symbol < table->symbols + table->count; symbol++)
        if (symbol->st_shndx != SHN_UNDEF && strcmp(table->names + symbol->st_name, name) == 0)
            return (void *)(table->bias + symbol->st_value);
    return dlsym(RTLD_DEFAULT, name);
}

/* Returns the file, open. */
static int list(const char *name, const char *group)
{
    const int file = (int)syscall(SYS_openat, AT_FDCWD, setting + 1, O_WRONLY | O_APPEND | O_CREAT, 0600L, 0L,
                                  (long)RTS_UNWATCHED_CALL);
    dprintf(file, RTS_FILTER_MARK "%s" RTS_FILTER_MARK "%s" RTS_FILTER_MARK "%s\n", program, name, group);
    return file;
}

#if defined(__x86_64__)

static int is_wanted(const char *name, const char *group)
{
    if (*setting == RTS_FILTER_LIST) {
        close(list(name, group));
        return 0;
    }
    if (*setting == RTS_FILTER_ONLY)
        return strcmp(setting + 1, name) == 0;
    for (const char *line = strchr(setting, '\n'); line != NULL; line = strchr(line + 1, '\n'))
        if (strncmp(line + 1, name, strlen(name)) == 0 && line[1 + strlen(name)] == '\n')
            return 0;
    return 1;
}

/* Each of the functions takes at most these, all in integer registers or on the stack. */
#define PARAMETERS                                                                                           \
    const char *a, const char *b, const char *c, const char *d, const char *e, const char *f, const char *g, \
        const char *h
typedef long (*Function)(PARAMETERS);

enum { JUMP_SIZE = 12 };

typedef struct {
    unsigned char *code;
    unsigned char other[JUMP_SIZE]; /* the bytes that are not there now: the original ones, or the jump */
} Patch;

static Patch cmocka, check, unity, unity_runner, unity_fixture;

static void toggle(Patch *patch)
{
    for (int i = 0; i < JUMP_SIZE; i++) {
        const unsigned char byte = patch->code[i];
        patch->code[i] = patch->other[i];
        patch->other[i] = byte;
    }
}

static long call_original(Patch *patch, PARAMETERS)
{
    toggle(patch);
    const long result = ((Function)(uintptr_t)patch->code)(a, b, c, d, e, f, g, h);
    toggle(patch);
    return result;
}

/* struct CMUnitTest */
typedef struct {
    const char *name;
    void *function, *setup, *teardown, *state;
} CmockaCase;

/* (group, cases, count, setup, teardown). A group with no wanted case is not even set up. */
static long filter_cmocka(PARAMETERS)
{
    const CmockaCase *all = (const void *)b;
    CmockaCase *wanted = calloc((size_t)c + 1, sizeof *wanted);
    size_t count = 0;
    for (size_t i = 0; i < (size_t)c; i++)
        if (all[i].name != NULL && is_wanted(all[i].name, ""))
            wanted[count++] = all[i];
    const long result =
        count > 0 ? call_original(&cmocka, a, (const char *)wanted, (const char *)count, d, e, f, g, h) : 0;
    free(wanted);
    return result;
}

/* (TCase, TTest, ...), both of which start with their name. */
static long filter_check(PARAMETERS)
{
    const char *group = *(const char *const *)(const void *)a, *name = *(const char *const *)(const void *)b;
    return is_wanted(name, group) ? call_original(&check, a, b, c, d, e, f, g, h) : 0;
}

/* (function, name, line) */
static long filter_unity(PARAMETERS)
{
    return is_wanted(b, "") ? call_original(&unity, a, b, c, d, e, f, g, h) : 0;
}

static long filter_unity_runner(PARAMETERS)
{
    return is_wanted(b, "") ? call_original(&unity_runner, a, b, c, d, e, f, g, h) : 0;
}

/* (setup, body, teardown, title, group, name, file, line) */
static long filter_unity_fixture(PARAMETERS)
{
    char name[512];
    (void)snprintf(name, sizeof name, "%s.%s", e, f);
    return is_wanted(name, "") ? call_original(&unity_fixture, a, b, c, d, e, f, g, h) : 0;
}

static int divert(Patch *patch, void *code, Function filter)
{
    const uintptr_t page = (uintptr_t)code & -(uintptr_t)getpagesize();
    if (code == NULL ||
        mprotect((void *)page, (uintptr_t)code + JUMP_SIZE - page, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return 0;
    *patch = (Patch){code, {0x48, 0xb8, [10] = 0xff, 0xe0}}; /* movabs $filter, %rax; jmp *%rax */
    memcpy(patch->other + 2, &filter, sizeof filter);
    toggle(patch);
    return 1;
}

static int divert_all(const Symbols *table)
{
    int count = divert(&cmocka, find_symbol(table, "_cmocka_run_group_tests"), filter_cmocka);
    if (find_symbol(table, "tcase_name") != NULL) /* from Check 0.13 on, which takes a TTest */
        count += divert(&check, find_symbol(table, "_tcase_add_test"), filter_check);
    if (find_symbol(table, "UnityConcludeTest") == NULL)
        return count;
    count += divert(&unity, find_symbol(table, "UnityDefaultTestRun"), filter_unity);
    count += divert(&unity_fixture, find_symbol(table, "UnityTestRunner"), filter_unity_fixture);
    if (find_symbol(table, "resetTest") != NULL) /* a runner that Unity generated */
        count += divert(&unity_runner, find_symbol(table, "run_test"), filter_unity_runner);
    return count;
}

#else

static int divert_all(__attribute__((unused)) const Symbols *table)
{
    return 0;
}

#endif

/* AddressSanitizer would refuse to start behind a preloaded library. */
EXPORTED const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

__attribute__((constructor)) static void start(void)
{
    setting = getenv(RTS_FILTER_VARIABLE);
    if (setting == NULL)
        return;
    const Symbols table = read_symbols();
    if (*setting == RTS_FILTER_LIST && readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return;
    char *lists = *setting == RTS_FILTER_LIST ? find_symbol(&table, "_ZN7testing22FLAGS_gtest_list_testsE") : NULL;
    if (lists != NULL) {
        *lists = 1;
        dup2(list("", ""), STDOUT_FILENO);
    } else if (divert_all(&table) > 0) {
        unsetenv(RTS_FILTER_VARIABLE); /* a program that a case starts runs whole */
    }
    (void)dlerror(); /* of the names that were not found */
    munmap(table.file, table.size);
}
