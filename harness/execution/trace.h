/*
 * How a probed program finds its trace. The variable names a file, which the program maps shared, whole, at the fixed
 * address. If a launcher has mapped it there already, that is as good. The file is also open as the descriptor, for a
 * process that was started without the variable. Code inside subjects includes this too.
 */
#pragma once

#define RTS_TRACE_VARIABLE "RTSLAB_TRACE"
#define RTS_TRACE_DESCRIPTOR 51

/* A process that finds its trace neither way looks for this file, which tells the watcher. */
#define RTS_TRACE_LOST "/rtslab-has-no-trace"

/* Low enough for an instruction to name. */
#define RTS_TRACE_ADDRESS 0x60000000UL

/*
 * On x86-64 a program asks whether the trace is mapped with just these instructions, so that a server can answer once
 * for all tests: mov $RTS_TRACE_ADDRESS, %edi; mov $SYS_mincore, %eax; syscall.
 */
#define RTS_TRACE_QUESTION 0xbf, 0, 0, 0, 0x60, 0xb8, 27, 0, 0, 0, 0x0f, 0x05

/* What a process of a mutant ran out of. */
typedef enum { RTS_BUDGET_NONE, RTS_BUDGET_STEPS, RTS_BUDGET_DEPTH } RtsBudget;

/* The trace of a build with mutant schemata begins with this. rtslab sets it before each run. */
typedef struct {
    unsigned mutant;         /* 0 marks what a test reaches */
    unsigned char spent;     /* an RtsBudget */
    unsigned char has_begun; /* the mutant's function was called */
    long steps;              /* are counted down; from 0 they never run out */
    unsigned long depth;     /* of the stack: what the mutant's function may be called at, or with 0 the most seen */
} RtsControl;

enum { RTS_NO_MUTANT = 0x7fffffff }; /* runs the code as it is */

/* A trace is a head, and after it perhaps items, whose number the head holds as a uint32_t. The rest stays zero. */
typedef struct {
    unsigned long size; /* of the whole */
    unsigned long head_size, count_offset, item_size;
} RtsTraceShape;
