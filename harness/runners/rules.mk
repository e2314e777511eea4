$(BUILD)/harness/runners/meson.o: harness/runners/meson_tests.py
