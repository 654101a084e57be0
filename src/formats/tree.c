#include "formats/tree.h"

#include <string.h>

/* An object or an array whose members are being read. */
typedef struct container {
    int members, read;
    bool has_keys;
} container;

static void get_value(hy_decoder *in, int tag, hy_tree_leaf *leaf)
{
    leaf->text = NULL;
    leaf->number = 0;
    leaf->integer = 0;
    leaf->type = tag == 's'                 ? HY_LEAF_TEXT
                 : tag == 'b'               ? HY_LEAF_BOOL
                 : tag == 'f' || tag == 'd' ? HY_LEAF_REAL
                                            : HY_LEAF_INTEGER;
    if (tag == 's')
        leaf->text = hy_get_long_string(in);
    else if (tag == 'b' || tag == 'c' || tag == 'u')
        leaf->integer = hy_get_byte(in);
    else if (tag == 'i')
        leaf->integer = hy_get_int(in);
    else if (tag == 'l')
        leaf->integer = hy_get_int64(in);
    else if (tag == 'f')
        leaf->number = hy_get_float(in);
    else if (tag == 'd')
        leaf->number = hy_get_double(in);
    else
        hy_damaged(in, "a value has the unknown type %d", tag);
    if (leaf->type != HY_LEAF_REAL)
        leaf->number = (double)leaf->integer;
}

void hy_walk_tree(hy_decoder *in, hy_tree_visitor *visit, void *context)
{
    container open[HY_TREE_MAX_DEPTH] = {{hy_get_count(in, 1), 0, true}};
    hy_tree_leaf leaf = {.depth = 1};

    while (leaf.depth > 0 && hy_decoding(in)) {
        container *parent = &open[leaf.depth - 1];

        if (parent->read == parent->members) {
            leaf.depth--;
            continue;
        }
        leaf.index = parent->read++;
        leaf.siblings = parent->members;
        leaf.path[leaf.depth - 1] = parent->has_keys ? hy_get_long_string(in) : "";
        const int tag = hy_get_byte(in);

        if (tag != 'O' && tag != 'A') {
            get_value(in, tag, &leaf);
            if (visit && hy_decoding(in))
                visit(in, &leaf, context);
        } else if (leaf.depth < HY_TREE_MAX_DEPTH) {
            open[leaf.depth++] = (container){hy_get_count(in, 1), 0, tag == 'O'};
        } else {
            hy_damaged(in, "settings are nested more than %d deep", HY_TREE_MAX_DEPTH);
        }
    }
}

void hy_put_tree_key(hy_encoder *out, const char *key)
{
    hy_put_int(out, (int64_t)strlen(key) + 1);
    hy_put_string(out, key);
}
