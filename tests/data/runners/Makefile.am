# A test's name says what `act` is to do.
check_PROGRAMS = act
LOG_COMPILER = $(SHELL) -c 'IFS=-; set -- $$0; exec ./act $$2 $$3'
AM_TESTS_ENVIRONMENT = export V='b:a c';
XFAIL_TESTS = x-0-0 x-1-0 x-1-1 x-1-99 x-1-crash
TESTS = t-0-0 t-0-1 t-0-77 t-0-99 t-0-crash t-1-0 t-77-1 t-variable-1 t-read-read t-write-0 $(XFAIL_TESTS)
$(TESTS): act
	touch $@
t-read-read.log: t-write-0.log
