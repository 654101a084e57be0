/* Of two columns (domain/cells.h), one lists the atoms of the other. Each rule says whether
 * `column` lists a periodic image of `other`. Its central image aside, which a column shares with
 * itself, the answer is the opposite with the two exchanged and the image reversed. */
#ifndef HY_MD_PAIR_HALF_SHELL_H
#define HY_MD_PAIR_HALF_SHELL_H

#include "md/domain/cells.h"

/* It takes the image that is ahead in c; or else in a, as the order of the columns is; or else in
 * b. */
HY_INLINE bool hy_lists_on_host(int column, int other, int image)
{
    const int na = image % HY_IMAGES_A - HY_REACH_A;
    const int nb = image / HY_IMAGES_A % HY_IMAGES_B - HY_REACH_B;
    const int nc = image / (HY_IMAGES_A * HY_IMAGES_B) - HY_REACH_C;

    return (nc ? nc : na ? na : nb ? nb : other - column) >= 0;
}

/* On a GPU with domains, it takes the image that is ahead in x, or else in y, or else in z. So the
 * halo lies on one side of a slab, and every cluster lists half of its neighbours, in a skewed box
 * too. This is for two different columns: within one, the order of the slots decides. */
HY_INLINE bool hy_lists_in_domain(hy_cells cells, hy_box box, int column, int other, hy_vec3 shift)
{
    const int x = other / cells.columns_y - column / cells.columns_y +
                  hy_round_to_int(shift.x * box.inv_ax * (float)cells.columns_x);
    const int y = other % cells.columns_y - column % cells.columns_y +
                  hy_round_to_int(shift.y * box.inv_by * (float)cells.columns_y);

    return x ? x > 0 : y ? y > 0 : shift.z >= 0;
}

#endif
