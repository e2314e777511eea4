# Cached measurements are keyed by the code that made them, so that none outlives a change to it.
MEASURING := $(sort $(shell find harness/subject harness/build harness/execution harness/frontend harness/probes \
    harness/watch harness/mutants harness/runners harness/record techniques/compare -type f) $(wildcard core/pro[fg]*.[ch] core/bucket.h))

$(BUILD)/harness/record/cache.o: $(MEASURING)
$(BUILD)/harness/record/cache.o: LANGUAGE += -DRTS_MEASURING='"$(shell cat $(MEASURING) | cksum)"'
