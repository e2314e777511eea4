# This runs inside subjects, so it takes none of CFLAGS, such as sanitizers.
$(BUILD)/harness/mutants/runtime/control.o: harness/mutants/runtime/control.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(STRICT) -O2 -fPIC -fno-builtin -fno-stack-protector -MMD -MP -c -o $@ $<

$(BUILD)/harness/mutants/schemata.o: $(BUILD)/harness/mutants/runtime/control.o
