/* The eigenvalues of an order tensor, from the largest in magnitude down, and their vectors. */
#ifndef HY_MD_ORIENTATION_PRINCIPAL_AXES_H
#define HY_MD_ORIENTATION_PRINCIPAL_AXES_H

typedef struct {
    float value[3];
    float vector[3][3];
} hy_principal_axes;

hy_principal_axes hy_principal_axes_of(const float tensor[9]);

#endif
