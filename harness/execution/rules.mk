# What runs beside and inside subjects is built without CFLAGS, which may hold sanitizers, and is embedded.
EXECUTION := harness/execution/runtime
EXECUTION_COMPILE = $(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(STRICT) -O2 -s

$(BUILD)/$(EXECUTION)/keeper: $(EXECUTION)/keeper.c $(wildcard $(EXECUTION)/*.h)
	@mkdir -p $(@D)
	$(EXECUTION_COMPILE) -o $@ $(filter %.c,$^)

$(BUILD)/harness/execution/keeper.o: $(BUILD)/$(EXECUTION)/keeper
