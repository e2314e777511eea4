AC_INIT([twice], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT
AC_CHECK_FUNC([no_such_function], [AC_MSG_ERROR([a test that must fail has passed])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
