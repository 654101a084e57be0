/* How the Hamiltonian depends on lambda at one step, in kJ/mol. */
#ifndef HY_MD_ALCHEMY_SAMPLE_H
#define HY_MD_ALCHEMY_SAMPLE_H

#include "system/choices.h"

typedef struct {
    /* dH/dlambda. That of HY_LAMBDA_FEP includes every kind that the input does not separate. */
    double slope[HY_LAMBDA_KINDS];
    double *difference; /* For each of the input's states: H there, less H here. */
} hy_lambda_sample;

/* Of the selected record. `module` is that of free energy. */
const hy_lambda_sample *hy_alchemy_sample(const void *module);

#endif
