# The compiler wrapper is a program of its own, since rtslab with libclang is slow to start. It is built without
# CFLAGS, which may hold sanitizers, and is embedded.
WRAPPER_SOURCES := $(wildcard harness/build/runtime/*.c) harness/build/flags.c harness/build/wrapper_log.c \
    core/files.c core/error.c core/text.c

$(BUILD)/harness/build/runtime/wrapper: $(WRAPPER_SOURCES) $(wildcard harness/build/runtime/*.h) \
    harness/build/flags.h harness/build/wrapper_log.h
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(STRICT) -O1 -s -o $@ $(WRAPPER_SOURCES) $(shell pkg-config --libs glib-2.0 libxxhash)

$(BUILD)/harness/build/wrapped.o: $(BUILD)/harness/build/runtime/wrapper
