all:
	$(CC) -o program main.c
