# A small, model-written library with unit tests, which docs/tutorial.md makes a subject of.
cmake_minimum_required(VERSION 3.16)
project(dates C)
add_library(dates calendar.c text.c)

option(DATES_BUILD_TESTS "Build the unit tests, which need cmocka" OFF)
if(DATES_BUILD_TESTS)
  enable_testing()
  foreach(name calendar text)
    add_executable(test_${name} tests/test_${name}.c)
    target_link_libraries(test_${name} dates cmocka)
    add_test(NAME ${name} COMMAND test_${name})
  endforeach()
endif()
