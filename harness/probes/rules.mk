# The hooks run inside subjects, so they take none of CFLAGS, such as sanitizers.
$(BUILD)/harness/probes/runtime/hooks.o: harness/probes/runtime/hooks.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(STRICT) -O2 -fPIC -fno-builtin -fno-stack-protector -MMD -MP -c -o $@ $<

$(BUILD)/harness/probes/profiler.o: $(BUILD)/harness/probes/runtime/hooks.o harness/probes/runtime/hooks.h
