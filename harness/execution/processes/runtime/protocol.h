/*
 * How rtslab talks to the process that starts tests for it. Both map one mailbox. rtslab fills in jobs and sends a byte
 * down the bell; a byte comes back when they are done, and once at the start, when the other side is ready.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "harness/execution/trace.h"

/* A fresh process defines the truth; the others are shortcuts to the same outcome. */
typedef enum { RTS_LAUNCH_FRESH, RTS_LAUNCH_FORK, RTS_LAUNCH_IN_PROCESS } RtsLaunchMode;

/* The working directory of tests, in their worker's folder. */
#define RTS_WORKDIR_INPUTS "inputs"

/* Whether a path is sure to stay in the working directory, out of which no link leads. */
static inline bool rts_is_among_inputs(const char *path)
{
    const char *const itself = "../" RTS_WORKDIR_INPUTS "/";
    unsigned i = 0;
    while (itself[i] != '\0' && path[i] == itself[i])
        i++;
    bool is_among = *path != '/';
    for (path += itself[i] == '\0' ? i : 0; is_among && *path != '\0'; path++)
        is_among = path[0] != '.' || path[1] != '.';
    return is_among;
}

/* Descriptors that no test is meant to see. They fit the smallest table that a fork has to copy. */
enum {
    RTS_FD_FIRST = RTS_TRACE_DESCRIPTOR,
    RTS_FD_TRACE = RTS_FD_FIRST, /* the one that stays open in tests, if the build has probes */
    RTS_FD_BELL,
    RTS_FD_LIFELINE, /* when its other end closes, the supervisor kills all that it started */
    RTS_FD_MAILBOX,
    RTS_FD_SUPERVISOR, /* the two executables */
    RTS_FD_SERVER,
    RTS_FD_STDOUT, /* pipes */
    RTS_FD_STDERR,
    RTS_FD_NULL,
    RTS_FD_WRITES, /* has something to read once a test has written to its folder */
    RTS_FD_END,
};

enum {
    RTS_MOST_JOBS = 256,
    RTS_MOST_WORDS = 1 << 16,
    RTS_TEXT_BYTES = 4 << 20,
    RTS_JOB_INPUT_BYTES = 256 << 10, /* a test with more input or output than this does not run in process */
    RTS_JOB_OUTPUT_BYTES = 1 << 20,
    RTS_OUTPUT_BYTES = 2 << 20,
    RTS_LONG_OUTPUT_BYTES = 8 << 10, /* with less, a test is as good as over, and may show how it ends */
    RTS_MOVED_TRACE_BYTES = 512 << 10,
    RTS_STACK_BYTES = 8 << 20,
    RTS_FILE_BYTES = 1 << 30, /* of any file that a test writes */
};

typedef enum {
    RTS_JOB_ENDED,     /* status is a wait status */
    RTS_JOB_FAILED,    /* the test never started; status is an errno */
    RTS_JOB_DECLINED,  /* it needs a process of its own */
    RTS_JOB_CRASHED,   /* in process */
    RTS_JOB_TIMED_OUT, /* it used up its time in process, or was proved to loop */
    RTS_JOB_FLOODED,   /* it passed its limit on output in process, or printed what was not expected */
    RTS_JOB_UNLOADED,  /* it was followed, and the loader gave up the mailbox's `unloaded` program */
} RtsJobState;

typedef struct {
    uint32_t input; /* where in the text the name of its standard input is; in process, the content */
    uint32_t words; /* where its words are, each ending in NUL: the arguments, then variables to set or unset */
    uint32_t word_bytes;
    uint32_t word_count;
    uint32_t argument_count;
    uint32_t variable_count;  /* without the pads before them */
    uint32_t is_command;      /* its program is found and started as by execvp */
    int64_t cpu_limit;        /* in nanoseconds, as the other times; for a test in process */
    struct stat input_status; /* likewise, as the next two */
    uint32_t output_limit;
    RtsControl control;                      /* if it names a mutant */
    uint32_t expected[2], expected_sizes[2]; /* where in the text each stream of the base is, if either has a size */

    RtsJobState state;
    int32_t status;
    uint32_t left_children;
    uint32_t has_crashed;     /* it was followed, and a signal ended a process with code of the build */
    uint32_t output_sizes[2]; /* in process, of this job; else of all up to this one. Each follows the one before. */
    uint32_t trace_size;      /* likewise, if its trace was moved to the mailbox; only the last job may have none */
    int64_t start_time;
    int64_t cpu_time;
    int64_t wall_time;
} RtsJob;

/* Where a server lives inside the subject: terabytes away from anything that the subject can point to. */
#define RTS_SERVER_ADDRESS 0x4f0000000000
#define RTS_SERVER_STATE 0x4f0000010000
#define RTS_SERVER_STACK 0x4f0000050000 /* its top; it grows down towards the state */
#define RTS_SERVER_MAILBOX RTS_SERVER_STACK
enum {
    RTS_SERVER_CODE_BYTES = RTS_SERVER_STATE - RTS_SERVER_ADDRESS,
    RTS_SERVER_STATE_BYTES = RTS_SERVER_STACK - RTS_SERVER_STATE,
    RTS_MOST_REGIONS = 128,
};

typedef struct {
    uint64_t start, end;
    uint32_t is_file;
} RtsRegion;

/* What a callee may save or read at a program's entry point, in the order of enter() in x86_64/runtime/server.c. */
typedef struct {
    uint64_t rip, rsp, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r13, r14, r15;
} RtsRegisters;

/* The subject as the supervisor found it at its entry point. */
typedef struct {
    RtsRegisters registers;
    RtsRegion clock_code;   /* the vDSO */
    RtsRegion library_code; /* the C library's, if that is shared */
    RtsRegion loader_code;
    uint32_t is_probed;
    uint32_t may_hide_changes; /* to its memory, which the list of its mappings would not show */
    uint32_t region_count;
    RtsRegion regions[RTS_MOST_REGIONS]; /* all its private writable memory; the stack is the last */
} RtsEntry;

/* rtslab adds this to the turn of a job that it wants to hold to its limits, and no other then follows. */
enum { RTS_LAST_TURN = 1 << 30 };

typedef struct {
    RtsLaunchMode mode;
    RtsEntry entry;
    int32_t streams[2]; /* the descriptors that the jobs' standard output and error go to */
    uint32_t is_in_inputs;
    char folder[4096];   /* the working directory */
    char followed[4096]; /* the build's folder and a slash, if fresh processes are to be followed; see follow.h */
    char unloaded[4096];
    int32_t parent; /* the process whose children the tests are */
    uint32_t job_count;
    volatile uint32_t done_count; /* in process. It can stay below job_count, when the output is full. */
    _Atomic uint32_t turn;        /* else the job that is running, or was the last to; see batch.h */
    RtsJob jobs[RTS_MOST_JOBS];
    char text[RTS_TEXT_BYTES];
    char outputs[2][RTS_OUTPUT_BYTES];
    RtsTraceShape trace_shape;
    _Alignas(8) uint8_t traces[RTS_MOVED_TRACE_BYTES];
} RtsMailbox;
