# `make` builds build/rtslab; `make experiment` and `make test` first install what is missing.
# A folder with rules of its own keeps them in a rules.mk, which is included below.
VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
JOBS := $(shell nproc)

LLVM ?= $(patsubst %/include/clang-c/Index.h,%,$(lastword $(sort $(wildcard /usr/lib/llvm-??/include/clang-c/Index.h))))
LIBRARIES := glib-2.0 libseccomp sqlite3 gsl libxxhash libzstd expat jansson
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla $(WERROR)
STRICT := -Wconversion -Wcast-qual -Wwrite-strings
POPCOUNT := $(if $(filter x86_64,$(shell uname -m)),-mpopcnt)
INCLUDES := -I. -I$(BUILD) $(if $(LLVM),-isystem $(LLVM)/include) \
    $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LANGUAGE := -std=c11 -D_GNU_SOURCE -DRTS_VERSION='"$(VERSION)"' -DRTS_BUILD='"$(BUILD)"' $(INCLUDES)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(POPCOUNT) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LIBS := -Wl,--as-needed $(if $(LLVM),-L$(LLVM)/lib) -lclang -lglpk -lcsv \
    $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm

# Code in a runtime/ folder runs inside subjects, so it is built apart and embedded.
SOURCES := $(sort $(shell find core harness techniques suites results plots -name '*.c' -not -path '*/runtime/*' 2>/dev/null))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
MAIN := $(BUILD)/harness/cli/main.o
COMMANDS := $(patsubst harness/cli/command_%.c,%,$(filter harness/cli/command_%.c,$(SOURCES)))
TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/test_*.c)))
SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))

.PHONY: all packages libraries experiment test run-tests sanitize lint format clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/rtslab

packages:
	@sh .ci/packages

libraries:
	@pkg-config --exists $(LIBRARIES) || { echo "Libraries are missing; 'make packages' installs them." >&2; exit 1; }

$(OBJECTS): | libraries

experiment: packages
	@$(MAKE) --no-print-directory -s -j$(JOBS) all
	$(BUILD)/rtslab run

test: packages
	@$(MAKE) --no-print-directory -s -j$(JOBS) -Otarget run-tests

run-tests: $(TESTS:=.run)

# The same tests under AddressSanitizer and UndefinedBehaviorSanitizer, or with SANITIZERS=-fsanitize=thread.
SANITIZERS ?= -fsanitize=address,undefined -fno-sanitize-recover=all
THREADS = $(findstring thread,$(SANITIZERS))
SHOW_MUTEXES := tests/thread_sanitizer.c -Wl,--wrap=g_mutex_lock,--wrap=g_mutex_unlock,--wrap=g_cond_wait
sanitize:
	@G_SLICE=always-malloc $(MAKE) --no-print-directory test CFLAGS="-O1 -g1 $(SANITIZERS)" \
	    BUILD=$(BUILD)/$(or $(THREADS),address) LDFLAGS="$(if $(THREADS),$(SHOW_MUTEXES))"

# `make build/tests/test_pool.run` runs one test program, with a cache of its own and none of our settings.
%.run: % $(BUILD)/rtslab FORCE
	@unset MAKEFLAGS MAKELEVEL CFLAGS CC; cache=$$(mktemp -d) && XDG_CACHE_HOME=$$cache $<; \
	    status=$$?; rm -rf "$$cache"; exit $$status

$(BUILD)/rtslab: $(MAIN) $(BUILD)/librtslab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/librtslab.a: $(filter-out $(MAIN),$(OBJECTS))
	@rm -f $@
	$(AR) rcsT $@ $^

$(BUILD)/libsupport.a: $(SUPPORT)
	@rm -f $@
	$(AR) rcsT $@ $^

$(BUILD)/tests/test_%: $(BUILD)/tests/test_%.o $(BUILD)/libsupport.a $(BUILD)/librtslab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

# One test builds a technique as a user would.
FOR_TESTS := -DRTS_LINK_WITH='"$(CC) -std=c11 -D_GNU_SOURCE $(INCLUDES) $(WARNINGS) $(CFLAGS)"' -DRTS_LIBRARIES='"$(LDFLAGS) $(LIBS)"'

$(BUILD)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(FOR_TESTS) -c -o $@ $<

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(STRICT) -c -o $@ $<

# Each harness/cli/command_NAME.c is a command.
$(MAIN): $(BUILD)/commands.def
$(BUILD)/commands.def: FORCE
	@mkdir -p $(@D)
	@for name in $(COMMANDS); do echo "COMMAND($$name)"; done > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# Subjects and test-case programs are data, and exempt.
OUR_CODE = $(shell find core harness techniques suites results plots tests -name '*.[ch]' \
    -not -path 'tests/cases/*' -not -path 'tests/data/*')

lint: $(BUILD)/commands.def
	@clang-format --dry-run --Werror $(OUR_CODE)
	@printf '%s\n' $(filter %.c,$(OUR_CODE)) | xargs -P$(JOBS) -I{} clang-tidy --quiet {} -- $(LANGUAGE) $(FOR_TESTS) -fno-caret-diagnostics

format:
	@clang-format -i $(OUR_CODE)

clean:
	rm -rf $(BUILD)

include $(wildcard */rules.mk */*/rules.mk)
-include $(shell find $(addprefix $(BUILD)/,core harness techniques suites results plots tests) -name '*.d' 2>/dev/null)
