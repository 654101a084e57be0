/* GROMACS's key-value trees, in which its modules keep their settings and state. */
#ifndef HY_FORMATS_TREE_H
#define HY_FORMATS_TREE_H

#include "formats/decoder.h"
#include "formats/encoder.h"

enum { HY_TREE_MAX_DEPTH = 16 };

typedef struct hy_tree_leaf {
    int depth;
    const char *path[HY_TREE_MAX_DEPTH]; /* The keys from the root; "" for an array's element. */
    const char *text;                    /* NULL unless the value is a string. */
    double number;                       /* A bool is 0 or 1. */
    int64_t integer;                     /* The same in full, if it is one. */
    int index, siblings;                 /* Its place in the object or array, and their size. */
    enum { HY_LEAF_TEXT, HY_LEAF_BOOL, HY_LEAF_INTEGER, HY_LEAF_REAL } type;
} hy_tree_leaf;

typedef void hy_tree_visitor(hy_decoder *in, const hy_tree_leaf *leaf, void *context);

/* Reads a tree, and calls visit, unless it is NULL, for each plain value. */
void hy_walk_tree(hy_decoder *in, hy_tree_visitor *visit, void *context);

/* Starts a member of an object. A letter for its type follows, and then its value. */
void hy_put_tree_key(hy_encoder *out, const char *key);

#endif
