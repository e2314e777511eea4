/* Puts a file into the program. Name the file as a prerequisite of the object in the folder's rules.mk. */
#pragma once

/* Declares the bytes name[] up to name_end[], where a NUL follows. The path starts at the top of the checkout. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RTS_EMBED(name, path)                                                            \
    __asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" path "\"\n" #name \
            "_end:\n.byte 0\n.popsection");                                              \
    extern const char name[] __attribute__((visibility("hidden"))), name##_end[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */
