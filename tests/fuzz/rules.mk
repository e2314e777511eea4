# `make fuzz TARGET=pool SECONDS=600` runs tests/fuzz/fuzz_pool.c under libFuzzer. It needs clang and its libclang-rt.
FUZZ_CC ?= clang-19
SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz
.PHONY: fuzz

fuzz:
	@$(MAKE) --no-print-directory -s -j$(JOBS) CC=$(FUZZ_CC) BUILD=$(FUZZ_BUILD) $(FUZZ_BUILD)/fuzz_$(TARGET) \
	    CFLAGS="-O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link"
	@mkdir -p $(FUZZ_BUILD)/corpus/$(TARGET)
	G_SLICE=always-malloc $(FUZZ_BUILD)/fuzz_$(TARGET) -max_total_time=$(SECONDS) -timeout=20 -artifact_prefix=$(FUZZ_BUILD)/ \
	    $(FUZZ_BUILD)/corpus/$(TARGET) $(SEEDS)

$(BUILD)/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(BUILD)/librtslab.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)
