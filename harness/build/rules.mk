# The compiler wrapper is a program of its own, since rtslab with libclang is slow to start. It and the library that
# diverts compilers to it are built without CFLAGS, which may hold sanitizers, and are embedded.
WRAPPER_SOURCES := $(addprefix harness/build/,runtime/wrapper.c runtime/call.c runtime/compile.c runtime/parts.c \
    elf.c flags.c link.c work.c) \
    core/files.c core/error.c core/text.c

$(BUILD)/harness/build/runtime/wrapper: $(WRAPPER_SOURCES) \
    $(addprefix harness/build/,runtime/call.h runtime/divert.h elf.h flags.h link.h work.h)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(STRICT) -O1 -s -o $@ $(WRAPPER_SOURCES) $(shell pkg-config --libs glib-2.0 libxxhash)

$(BUILD)/harness/build/runtime/divert.so: harness/build/runtime/divert.c harness/build/runtime/divert.h
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(STRICT) -O1 -s -shared -fPIC -Wl,-z,initfirst -o $@ $<

$(BUILD)/harness/build/wrapped.o: $(addprefix $(BUILD)/harness/build/runtime/,wrapper divert.so)
