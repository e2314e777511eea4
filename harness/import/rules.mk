$(BUILD)/harness/import/ctest.o: harness/import/ctest.cmake
