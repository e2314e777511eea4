/* One version's control-flow graphs. But for the names of files and functions, all names and strings are hashed. */
#pragma once

#include "core/bucket.h"
#include "core/record.h"

#define RTS_NONE G_MAXUINT32

typedef enum {
    RTS_NODE_ENTRY, /* the function's header; always node RTS_ENTRY, left by edge RTS_ENTRY_EDGE */
    RTS_NODE_EXIT,  /* always node RTS_EXIT */
    RTS_NODE_INERT, /* does nothing but lead on: a jump, a label, a declaration that computes nothing */
    RTS_NODE_STATEMENT,
    RTS_NODE_RETURN,
    RTS_NODE_BRANCH,
    RTS_NODE_SWITCH,
    RTS_NODE_OPAQUE, /* the whole body of a function that was not understood */
} RtsNodeKind;

enum { RTS_ENTRY = 0, RTS_EXIT = 1, RTS_ENTRY_EDGE = 0 };

typedef struct {
    RtsHash hash;       /* of its tokens, and of all declarations that they depend on */
    guint32 kind;       /* RtsNodeKind */
    guint32 line;       /* counted from the function's line */
    guint32 context;    /* a hash of the branches and cases that it is nested in */
    guint32 first_edge; /* or RTS_NONE */
    guint32 term;       /* the root of its expression, or RTS_NONE */
    guint32 blind;      /* its reads and writes are not probed */
} RtsNode;

typedef enum {
    RTS_EDGE_NEXT,
    RTS_EDGE_TRUE,
    RTS_EDGE_FALSE,
    RTS_EDGE_CASE, /* for the values from low to high */
    RTS_EDGE_DEFAULT,
    RTS_EDGE_ASIDE, /* to the failure of assertion number `low` in the node */
} RtsEdgeKind;

typedef struct {
    gint64 low, high;
    guint32 kind; /* RtsEdgeKind */
    guint32 from, to;
    guint32 next; /* a later edge from the same node, or RTS_NONE */
} RtsEdge;

typedef enum {
    RTS_ACCESS_READ = 1,
    RTS_ACCESS_WRITE = 2,
    RTS_ACCESS_CALL = 4,      /* defines the parameters of the function `variable`, and uses its result */
    RTS_ACCESS_SURE = 8,      /* happens whenever the node runs */
    RTS_ACCESS_LOCAL = 16,    /* the variable is automatic */
    RTS_ACCESS_DISCARDS = 32, /* the call's result is not used */
} RtsAccessFlags;

/* A definition or a use; a `return` writes its result. A node's accesses are adjacent, in the order of the nodes. */
typedef struct {
    RtsHash variable; /* a variable, or a fixed field or element of one; 0 where it is known only at run time */
    guint32 node;
    guint32 flags;
} RtsAccess;

typedef enum {
    RTS_TERM_OTHER, /* an operation on its children; with none, a whole expression that holds no condition */
    RTS_TERM_CONSTANT,
    RTS_TERM_COMPARE, /* a bare condition `x` is `x != 0` */
    RTS_TERM_NOT,
    RTS_TERM_AND,
    RTS_TERM_OR,
    RTS_TERM_CHOICE, /* ?: */
    RTS_TERM_STORE,  /* a statement that only writes the lvalue that is its first child, from its second */
} RtsTermKind;

typedef enum {
    RTS_TERM_EFFECT = 1,  /* evaluating it may change something */
    RTS_TERM_TRAP = 2,    /* evaluating it may crash or never end */
    RTS_TERM_PRIVATE = 4, /* of a store or a variable: every access to the variable names it and is probed */
    RTS_TERM_VALUED = 8,  /* of a comparison: its relations are profiled; of its operand: its values are */
} RtsTermFlags;

/* The shape of an expression, down to its conditions. Terms are in prefix order: children follow their parent. */
typedef struct {
    RtsHash hash;      /* equal terms compute the same in the same state */
    RtsHash operation; /* the same without the children */
    RtsHash variable;  /* of a term that is an automatic variable */
    double constant;
    guint32 size;      /* of its subtree */
    guint8 kind;       /* RtsTermKind */
    guint8 flags;      /* RtsTermFlags */
    guint16 relations; /* those under which a comparison is true */
} RtsTerm;

/* Whether a version may leave the term out: it has no effect, or none but to write a private variable. */
gboolean rts_term_is_dispensable(const RtsTerm *term);

/* Counted by reference, since versions share most of their graphs. */
typedef struct {
    RtsHash identity; /* of all the content */
    GArray *nodes;    /* RtsNode; from the third on, in the order of the source */
    GArray *edges;    /* RtsEdge */
    GArray *accesses; /* RtsAccess */
    GArray *terms;    /* RtsTerm */
} RtsGraph;

#define RTS_NODE(graph, index) (&g_array_index((graph)->nodes, RtsNode, (index)))
#define RTS_EDGE(graph, index) (&g_array_index((graph)->edges, RtsEdge, (index)))
#define RTS_ACCESS(graph, index) (&g_array_index((graph)->accesses, RtsAccess, (index)))
#define RTS_TERM(graph, index) (&g_array_index((graph)->terms, RtsTerm, (index)))

RtsGraph *rts_graph_new(void);
RtsGraph *rts_graph_ref(RtsGraph *graph);
void rts_graph_unref(RtsGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsGraph, rts_graph_unref)

/* The hash that `identity` holds once the graph is complete. */
RtsHash rts_graph_hash(const RtsGraph *graph);

/* Whether the function is one node, because its body was not understood. */
gboolean rts_graph_is_opaque(const RtsGraph *graph);

/* The node that an edge leads to, past inert ones. It is inert itself only in an endless empty loop. */
guint rts_graph_target(const RtsGraph *graph, guint edge);

typedef struct {
    RtsHash key;    /* the same function has the same key in every version */
    RtsHash symbol; /* what calls know it by */
    RtsHash unit;   /* its translation unit's name */
    RtsHash text;   /* its own tokens */
    const char *name;
    const char *file;
    guint line;
    RtsGraph *graph;
    /* Where the function's edges, accesses and terms start among those of the program, as a profile numbers them. */
    guint first_edge, first_access, first_term;
} RtsFunction;

/*
 * What belongs to no function. Each but RTS_AMBIENT_UNIT is about one file of the build, and a change to it can reach
 * the tests that touched that file. Records hold these numbers.
 */
typedef enum {
    RTS_AMBIENT_UNIT,        /* all of a translation unit's tokens */
    RTS_AMBIENT_LINKING,     /* what the units of a program or library do not account for */
    RTS_AMBIENT_DATA,        /* any other file: its mode and content; of a folder, only that it is there */
    RTS_AMBIENT_STARTUP,     /* a program's or library's constructors, destructors and named sections */
    RTS_AMBIENT_EXPORTED,    /* its definitions whose names outside libraries know */
    RTS_AMBIENT_UNPARSED,    /* its assembly, linking pragmas, and declarations that were not understood */
    RTS_AMBIENT_CONTENT,     /* its bytes, or the names in a folder, which reach only the tests that read them */
    RTS_AMBIENT_INTERFACE,   /* its other external definitions, which reach only the tests that run foreign code */
    RTS_AMBIENT_FOREIGN,     /* it has such code, which may use any name: not our C, dlsym, --wrap */
    RTS_AMBIENT_CONSTRUCTOR, /* the key of one function among its RTS_AMBIENT_STARTUP, to name it by */
    RTS_AMBIENT_TEST,        /* only in a version: the test of this name changed; the hash is its index in the base */
    RTS_AMBIENT_CASE,        /* how one case is registered; the path is the program's, a slash and the case's name */
    RTS_AMBIENT_WHOLE_RUN,   /* all registrations, and the lines in a framework's messages; reaches no case */
    RTS_AMBIENT_IDENTITY,    /* of a unit that was renamed: what its static variables go by, for the next commit */
    RTS_AMBIENT_KINDS,
} RtsAmbientKind;

typedef struct {
    RtsAmbientKind kind;
    const char *path; /* the unit's name or the file's path; "" stands for a file that every test touches */
    RtsHash hash;
} RtsAmbient;

struct RtsProgram {
    GArray *functions; /* RtsFunction */
    GArray *ambients;  /* RtsAmbient */
    guint edge_count, access_count, term_count;
    GHashTable *by_key;
    GStringChunk *names;
};

#define RTS_FUNCTION(program, index) (&g_array_index((program)->functions, RtsFunction, (index)))

RtsProgram *rts_program_new(void);
void rts_program_free(RtsProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsProgram, rts_program_free)

/* Copies the function, with its names and a reference to its graph, and numbers its parts. */
void rts_program_add_function(RtsProgram *program, const RtsFunction *function);
void rts_program_add_ambient(RtsProgram *program, RtsAmbientKind kind, const char *path, RtsHash hash);

/*
 * A program of just the functions and units' tokens in which the version differs from the base; or NULL if it differs
 * in anything else, such as in which functions it has.
 */
RtsProgram *rts_program_changes(const RtsProgram *base, const RtsProgram *version);

/* The version that has these changes. */
RtsProgram *rts_program_apply(const RtsProgram *base, const RtsProgram *changes);

/* NULL if there is none. */
const RtsFunction *rts_program_find(const RtsProgram *program, RtsHash key);

/* The function that holds the access with this number in the program. */
const RtsFunction *rts_program_access_owner(const RtsProgram *program, guint access);
