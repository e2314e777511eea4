/* The one syntax for parameters: numbers follow a name, as in random25, divran3, for20/20 and faz:0.9/0.1/0.1. */
#pragma once

#include <glib.h>

typedef struct {
    guint count;
    double least, most; /* of each */
    gboolean whole;
} RtsParameters;

/* Whether `typed` is the name and then such numbers, after an optional ':' and parted by '/'. */
gboolean rts_parameters_read(const char *typed, const char *name, RtsParameters wanted, double *numbers);

/* A technique's name as results have it: in lower case, and with the ':' only before several numbers. */
char *rts_parameters_spell(const char *typed);
