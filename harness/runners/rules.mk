$(BUILD)/harness/runners/meson.o: harness/runners/meson_tests.py

# The filter runs inside subjects, so it takes none of CFLAGS, such as sanitizers.
$(BUILD)/harness/runners/runtime/filter.so: $(wildcard harness/runners/runtime/*) harness/watch/mark.h
	@mkdir -p $(@D)
	$(CC) -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(STRICT) -O2 -s -shared -fPIC -fvisibility=hidden -o $@ $(filter %.c,$^) -ldl

$(BUILD)/harness/runners/cases.o: $(BUILD)/harness/runners/runtime/filter.so
