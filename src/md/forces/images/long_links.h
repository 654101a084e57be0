/* Finds the links of a topology that could grow to half the box. Most systems have none: the atoms
 * of an angle or a dihedral are held close by a few short bonds. */
#ifndef HY_MD_IMAGES_LONG_LINKS_H
#define HY_MD_IMAGES_LONG_LINKS_H

#include "md/forces/images/link.h"
#include "system/topology.h"

/* An atom, and one nearer to the root of the tree of bonds that spans its molecule. */
typedef struct {
    int atom, parent;
} hy_branch;

typedef struct {
    int count, branch_count;
    hy_long_link *links;
    hy_interaction *kinds; /* Of each link. */
    bool *in_one_piece;    /* Whether bonds lead from its one atom to the other. */
    hy_branch *branches;   /* Of the molecules with such links; parents come first. */
} hy_long_links;

/* Lists those that may exceed safe_length, in nm. Release them after a failure too. */
hy_status hy_find_long_links(const hy_topology *top, hy_box box, float (*x)[3], double safe_length,
                             hy_long_links *found, hy_error *err);
void hy_long_links_release(hy_long_links *found);

#endif
