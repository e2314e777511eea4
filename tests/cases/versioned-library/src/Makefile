VERSION = 1.2
SONAME = libcalc.so.1
LIBRARY = libcalc.so.$(VERSION)

prog: main.c $(LIBRARY)
	$(CC) -o $@ main.c $(LIBRARY) -Wl,-rpath,'$$ORIGIN'

$(LIBRARY): calc.c
	$(CC) -shared -fPIC -DVERSION='"$(VERSION)"' -Wl,-soname,$(SONAME) -o $@ calc.c
	ln -s $@ $(SONAME)
