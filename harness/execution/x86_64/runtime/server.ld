/* Code and constants, with serve() first. The server has no variables outside its state. */
ENTRY(serve)
SECTIONS {
    . = 0x4f0000000000; /* RTS_SERVER_ADDRESS */
    .text : { *(.text.first) *(.text .text.* .rodata .rodata.* .data.rel.ro*) }
    .data : { *(.data .data.* .bss .bss.*) }
    ASSERT(SIZEOF(.data) == 0, "the server has a variable")
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
