all:
	cc main.c -o prog
	cc -ftrapv main.c -o prog-trapping
	cc attribute.c -o prog-attribute
	cc chars.c -o prog-signed
	cc -funsigned-char chars.c -o prog-unsigned
