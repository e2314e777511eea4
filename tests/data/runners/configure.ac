AC_INIT([act], [1])
AC_CONFIG_AUX_DIR([.])
AM_INIT_AUTOMAKE([foreign no-dependencies])
AC_PROG_CC
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
