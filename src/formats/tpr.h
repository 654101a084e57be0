/* Run inputs (.tpr) of GROMACS 4.6 to 2026, in single or double precision. */
#ifndef HY_FORMATS_TPR_H
#define HY_FORMATS_TPR_H

#include "formats/mdp.h"
#include "formats/tree.h"
#include "system/topology.h"

/* One setting of one of GROMACS's modules, whether the module is in use or not. */
typedef struct hy_module_setting {
    hy_tree_leaf leaf; /* Its path is SECTION/MODULE/OPTION. */
    struct hy_module_setting *next;
} hy_module_setting;

typedef struct hy_tpr {
    const char *written_by; /* "VERSION 2026.3" */
    int version;            /* Of the format. */
    bool double_precision;
    hy_mdp mdp;
    const hy_module_setting *module_settings; /* In the file's order; none before GROMACS 2018. */
    hy_topology topology;
    /* The rows are the box vectors; the upper triangle of box is zero. */
    double box[3][3], box_rel[3][3], box_v[3][3];
    float (*x)[3];
    float (*v)[3]; /* Zero if the file has none. */
    bool has_velocities;
    struct hy_arena *arena; /* Owns everything above. */
} hy_tpr;

/* On failure *out is NULL, and err names the file and the cause. */
hy_status hy_tpr_read(const char *path, hy_tpr **out, hy_error *err);

/* The same from memory, which the result does not refer to. */
hy_status hy_tpr_decode(const void *data, size_t size, hy_tpr **out, hy_error *err);

/* Accepts NULL. */
void hy_tpr_free(hy_tpr *tpr);

#endif
