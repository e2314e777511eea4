lib_LTLIBRARIES = libnumbers.la
libnumbers_la_SOURCES = numbers.c
bin_PROGRAMS = twice
twice_SOURCES = main.c
twice_LDADD = libnumbers.la
