# `make bench` prints the table of docs/performance.md, which describes PARTS, SUBJECTS, SAMPLE, LARGE and PROJECT.
.PHONY: bench
BENCH := $(BUILD)/tests/bench/bench

$(BENCH): $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/bench/*.c)) $(BUILD)/librtslab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

bench: packages
	@$(MAKE) --no-print-directory -s -j$(JOBS) all $(BENCH)
	@$(BENCH) $(addprefix --part=,$(PARTS)) $(addprefix --sample=,$(SAMPLE)) $(if $(LARGE),--large="$(LARGE)") \
	    $(if $(PROJECT),--project="$(PROJECT)") $(SUBJECTS)

# The tests keep it compiling.
run-tests: $(BENCH)
