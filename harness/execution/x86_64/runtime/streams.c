/* The standard streams of a test in process. Its input is in the mailbox, and its output goes there. */
#include "harness/execution/x86_64/runtime/in_process.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

static long read_input(char *to, size_t size)
{
    const RtsJob *job = current_job();
    const size_t left = TEST->input_position < job->input_status.st_size
                            ? (size_t)(job->input_status.st_size - TEST->input_position)
                            : 0;
    require(size <= INT32_MAX);
    size = size < left ? size : left;
    memcpy(to, MAILBOX->text + job->input + TEST->input_position, size);
    TEST->input_position += (long)size;
    return (long)size;
}

static long seek_input(long offset, int whence)
{
    const struct stat *status = &current_job()->input_status;
    const long origin = whence == SEEK_CUR ? TEST->input_position : whence == SEEK_END ? status->st_size : 0;
    require((unsigned)whence <= SEEK_END);
    if (!S_ISREG(status->st_mode))
        return 0; /* /dev/null */
    require(offset >= -origin && offset <= INT32_MAX);
    return TEST->input_position = origin + offset;
}

static bool is_expected(const RtsJob *job, int stream, const char *bytes, size_t size)
{
    const uint32_t written = job->output_sizes[stream];
    if (written + size > job->expected_sizes[stream])
        return false;
    const char *expected = MAILBOX->text + job->expected[stream] + written;
    uint64_t differences = 0;
    size_t i = 0;
    for (uint64_t a, b; i + sizeof a <= size; i += sizeof a) {
        __builtin_memcpy(&a, bytes + i, sizeof a);
        __builtin_memcpy(&b, expected + i, sizeof b);
        differences |= a ^ b;
    }
    for (; i < size; i++)
        differences |= bytes[i] != expected[i];
    return differences == 0;
}

static bool has_printed_enough(const RtsJob *job, int stream, const char *bytes, size_t size)
{
    const size_t total = job->output_sizes[stream] + size;
    if (job->expected_sizes[0] + job->expected_sizes[1] > 0 && !TEST->has_misprinted)
        TEST->has_misprinted = !is_expected(job, stream, bytes, size);
    return total > job->output_limit || (TEST->has_misprinted && total >= RTS_LONG_OUTPUT_BYTES);
}

static long write_output(int file, const char *from, size_t size)
{
    const int stream = MAILBOX->streams[file - STDOUT_FILENO] - RTS_FD_STDOUT;
    if (stream == RTS_FD_NULL - RTS_FD_STDOUT)
        return (long)size;
    uint32_t *written = &current_job()->output_sizes[stream];
    require(size <= RTS_JOB_OUTPUT_BYTES - *written);
    if (has_printed_enough(current_job(), stream, from, size))
        conclude(RTS_JOB_FLOODED, 0);
    memcpy(MAILBOX->outputs[stream] + PROCESS->output_sizes[stream], from, size);
    PROCESS->output_sizes[stream] += (uint32_t)size;
    *written += (uint32_t)size;
    return (long)size;
}

static long write_pieces(int file, const struct iovec *pieces, int count)
{
    long size = 0;
    require(count >= 0 && count <= UIO_MAXIOV);
    for (int i = 0; i < count; i++)
        size += write_output(file, pieces[i].iov_base, pieces[i].iov_len);
    return size;
}

long call_on_stream(const SystemCall *call, int file)
{
    const long *a = call->arguments;
    const bool is_input = file == STDIN_FILENO;
    if (TEST->closed_streams >> file & 1)
        return -EBADF;
    switch (call->number) {
    case SYS_close:
        TEST->closed_streams |= 1U << file;
        return 0;
    case SYS_fstat:
        *(struct stat *)a[1] = is_input ? current_job()->input_status : PROCESS->output_status[file - STDOUT_FILENO];
        return 0;
    case SYS_ioctl:
        return -ENOTTY;
    case SYS_lseek:
        return is_input ? seek_input(a[1], (int)a[2]) : pass_on(call);
    case SYS_write:
        require(!is_input);
        return write_output(file, (const char *)a[1], (size_t)a[2]);
    case SYS_writev:
        require(!is_input);
        return write_pieces(file, (const struct iovec *)a[1], (int)a[2]);
    default:
        require(call->number == SYS_read && is_input);
        return read_input((char *)a[1], (size_t)a[2]);
    }
}

void take_over_streams(void)
{
    for (int stream = 0; stream < STREAM_COUNT - 1; stream++)
        KERNEL(fstat, STDOUT_FILENO + stream, &PROCESS->output_status[stream]);
    /* A test that opens /dev/stdin then finds a device, and is declined. */
    KERNEL(close, STDIN_FILENO);
    if (KERNEL(open, "/dev/null", 0) != STDIN_FILENO)
        give_up();
}
