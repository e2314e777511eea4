$(BUILD)/tune_adaptive: $(BUILD)/tests/tuning/tune_adaptive.o $(BUILD)/librtslab.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)
