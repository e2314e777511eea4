# Prints the commands of the CTestTestfile.cmake files below HERE into OUTPUT, by running them with our own functions.
# A command is its words, each followed by the character 31, and then the character 30.
string(ASCII 31 word_end)
string(ASCII 30 command_end)
file(WRITE "${OUTPUT}" "")

macro(print_command kind)
    file(APPEND "${OUTPUT}" "${kind}${word_end}${HERE}${word_end}")
    set(count ARGC)
    math(EXPR last "${${count}} - 1")
    foreach(i RANGE ${last})
        set(word ARGV${i})
        file(APPEND "${OUTPUT}" "${${word}}${word_end}")
    endforeach()
    file(APPEND "${OUTPUT}" "${command_end}")
endmacro()

function(add_test)
    print_command(test)
endfunction()

function(set_tests_properties)
    print_command(properties)
endfunction()

function(set_directory_properties)
endfunction()

function(subdirs folder)
    get_filename_component(HERE "${folder}" ABSOLUTE BASE_DIR "${HERE}")
    include("${HERE}/CTestTestfile.cmake" OPTIONAL)
endfunction()

subdirs("${HERE}")
