/*
 * Tests with a process of their own follow one another without a word to rtslab, for as long as they leave nothing to
 * clear away and their output fits the pipes. The supervisor and the fork server both include this.
 */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <time.h>

#include "harness/execution/processes/runtime/protocol.h"

/* The server has no C library, and brings its own. */
#ifndef BATCH_CALL
#define BATCH_CALL(name, ...) name(__VA_ARGS__)
#endif

enum { MOST_HELD_OUTPUT = 32 << 10 };

static inline int64_t now(void)
{
    struct timespec time = {0};
    BATCH_CALL(clock_gettime, CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static inline uint32_t count_unread(int file)
{
    uint32_t size = 0;
    BATCH_CALL(ioctl, file, FIONREAD, &size);
    return size;
}

/* Whether the job after this one, which has ended, is to start. */
static inline bool pass_turn(RtsMailbox *mailbox, uint32_t turn)
{
    RtsJob *job = &mailbox->jobs[turn];
    bool goes_on = turn + 1 < mailbox->job_count && job->state == RTS_JOB_ENDED && !job->left_children &&
                   count_unread(RTS_FD_WRITES) == 0;
    for (int stream = 0; stream < 2; stream++) {
        BATCH_CALL(fcntl, RTS_FD_STDOUT + stream, F_SETFL, 0); /* the test may have changed them */
        job->output_sizes[stream] = count_unread(RTS_FD_STDOUT + stream);
        goes_on &= job->output_sizes[stream] <= MOST_HELD_OUTPUT;
    }
    if (goes_on)
        job[1].start_time = now();
    return goes_on && atomic_compare_exchange_strong(&mailbox->turn, &turn, turn + 1);
}
