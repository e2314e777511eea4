all:
	cc -c -fPIC one.c two.c lib.c other.c plugin.c
	cc -shared lib.o -o libfirst.so
	cc -shared other.o -o libsecond.so
	cc -shared plugin.o -o plugin.so
	cc one.o -L. -lfirst -o prog
	cc two.o -L. -lsecond -o prog-two
	cc host.c -o prog-host
