# What runs beside and inside subjects is built without CFLAGS, which may hold sanitizers, and is embedded.
EXECUTION := harness/execution/runtime
EXECUTION_COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(STRICT) -O2 -s
EXECUTION_HEADERS := $(wildcard $(EXECUTION)/*.h) harness/execution/trace.h

$(BUILD)/$(EXECUTION)/keeper: $(EXECUTION)/keeper.c $(EXECUTION)/inject.c $(EXECUTION_HEADERS)
	@mkdir -p $(@D)
	$(EXECUTION_COMPILE) -o $@ $(filter %.c,$^)

# The server is bare code for one address. It exists for x86-64 alone; elsewhere every test gets a fresh process.
EXECUTION_SERVER := server.c forking.c lending.c in_process.c calls.c streams.c memory.c shortcuts.c snapshot.c server.ld
$(BUILD)/$(EXECUTION)/server: $(addprefix $(EXECUTION)/,$(EXECUTION_SERVER)) $(EXECUTION_HEADERS)
	@mkdir -p $(@D)
ifeq ($(shell uname -m),x86_64)
	$(EXECUTION_COMPILE) -ffreestanding -fPIE -fvisibility=hidden -fno-stack-protector -fno-jump-tables \
	    -mgeneral-regs-only -U_FORTIFY_SOURCE -nostdlib -static -Wl,--build-id=none -T $(filter %.ld,$^) \
	    -o $@.elf $(filter %.c,$^)
	objcopy -O binary $@.elf $@
else
	: > $@
endif

$(BUILD)/harness/execution/keeper.o: $(BUILD)/$(EXECUTION)/keeper $(BUILD)/$(EXECUTION)/server
