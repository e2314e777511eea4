# A fixed compiler, a generator, an archive, a shared library, assembly, one source compiled twice, a response file,
# dependency files, and a call that both compiles and links.
CC = gcc
CFLAGS = -O0 -Wall -Werror -MD -DHOME=\"$(CURDIR)\"
OBJECTS = plus.o minus.o

tool: main.c table.h $(OBJECTS) seven.o lib/libparts.a libshared.so
	echo $(OBJECTS) seven.o > objects.rsp
	$(CC) $(CFLAGS) main.c @objects.rsp -Llib -lparts -L. -lshared -Wl,-rpath,$(CURDIR) -o $@.new
	mv $@.new $@
	strip $@
	test -f plus.d && test -f lib/parts.d

table.h: generate.c
	$(CC) -o generate generate.c
	./generate > $@

plus.o: sign.c
	$(CC) $(CFLAGS) -DNAME=plus -DSIGN=1 -c -o $@ sign.c

minus.o: sign.c
	$(CC) $(CFLAGS) -DNAME=minus -DSIGN=-1 -c -o $@ sign.c

seven.o: seven.S
	$(CC) -c seven.S

lib/libparts.a: lib/parts.c
	cd lib && $(CC) $(CFLAGS) -c parts.c && ar rcs libparts.a parts.o

libshared.so: shared.c
	$(CC) -shared -fPIC -o $@ shared.c
