$(BUILD)/harness/authoring/ctest.o: harness/authoring/ctest.cmake
