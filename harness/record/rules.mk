# Cached measurements are keyed by the code that made them, so that none outlives a change to it.
MEASURING := $(sort $(shell find harness/subject harness/build harness/execution harness/front harness/probes \
    harness/record -name '*.[ch]') $(wildcard harness/core/pro[fg]*.[ch] harness/core/bucket.h))

$(BUILD)/harness/record/observe.o: $(MEASURING)
$(BUILD)/harness/record/observe.o: LANGUAGE += -DRTS_MEASURING='"$(shell cat $(MEASURING) | cksum)"'
