/* What probes call. This text also goes in front of each probed unit, so it is C89 with no directives. */
struct __rts_frame {
    unsigned caller, result;
};

/* __rts_shape, which each probed unit defines, holds the trace's scale, and whether it has facts. */
__attribute__((weak, visibility("hidden"))) extern const unsigned __rts_shape[2];

/* The unit with main defines this, so a library can tell whether the program that loads it is ours. */
__attribute__((weak, visibility("default"))) extern const char __rts_host;

__attribute__((visibility("hidden"))) void __rts_read(unsigned site, const volatile void *address, unsigned long size),
    __rts_read_text(unsigned site, const volatile void *address),
    __rts_write(unsigned site, const volatile void *address, unsigned long size), __rts_call(unsigned site),
    __rts_leave(struct __rts_frame *frame), __rts_signed(unsigned site, unsigned sides, long left, long right),
    __rts_unsigned(unsigned site, unsigned sides, unsigned long left, unsigned long right),
    __rts_real(unsigned site, unsigned sides, double left, double right);
__attribute__((visibility("hidden"))) unsigned __rts_caller(void);
__attribute__((visibility("hidden"))) char __rts_begin(void);
__attribute__((visibility("hidden"))) void __rts_end(const char *step);
