CFLAGS = -O0
all:
	$(CC) $(CFLAGS) -c main.c
	$(CC) -c other.c
	$(CC) -o program main.o other.o
