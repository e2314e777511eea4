# What runs beside and inside subjects is built without CFLAGS, which may hold sanitizers, and is embedded.
SUPERVISOR := harness/execution/processes/runtime
SERVER := harness/execution/x86_64/runtime
EXECUTION_COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(STRICT) -O2 -s
EXECUTION_HEADERS := $(wildcard $(SUPERVISOR)/*.h $(SERVER)/*.h) harness/execution/trace.h harness/watch/mark.h

$(BUILD)/$(SUPERVISOR)/supervisor: $(wildcard $(SUPERVISOR)/*.c) $(SERVER)/inject.c $(EXECUTION_HEADERS)
	@mkdir -p $(@D)
	$(EXECUTION_COMPILE) -o $@ $(filter %.c,$^)

# The server is bare code for one address. It exists for x86-64 alone; elsewhere every test gets a fresh process.
$(BUILD)/$(SERVER)/server: $(filter-out %/inject.c,$(wildcard $(SERVER)/*.c)) $(SERVER)/server.ld $(EXECUTION_HEADERS)
	@mkdir -p $(@D)
ifeq ($(shell uname -m),x86_64)
	$(EXECUTION_COMPILE) -ffreestanding -fPIE -fvisibility=hidden -fno-stack-protector -fno-jump-tables \
	    -mgeneral-regs-only -U_FORTIFY_SOURCE -nostdlib -static -Wl,--build-id=none -T $(filter %.ld,$^) \
	    -o $@.elf $(filter %.c,$^)
	objcopy -O binary $@.elf $@
else
	: > $@
endif

$(BUILD)/harness/execution/processes/supervisor.o: $(BUILD)/$(SUPERVISOR)/supervisor $(BUILD)/$(SERVER)/server
