$(BUILD)/harness/subject/hold.o: harness/subject/hold.sh
