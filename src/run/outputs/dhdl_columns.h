/* Which free-energy quantities a run reports, in dhdl.xvg or in the energy file. */
#ifndef HY_RUN_DHDL_COLUMNS_H
#define HY_RUN_DHDL_COLUMNS_H

#include "base/alloc.h"
#include "system/system.h"

typedef struct {
    int kinds; /* Of lambda that are reported apart. */
    int first_state, end_state;
    bool lone_lambda; /* The older form, with one lambda and no numbered state. */
    bool pv;
} hy_dhdl_columns;

static inline hy_dhdl_columns hy_dhdl_columns_of(const hy_system *system)
{
    const hy_fep_options *fep = &system->hamiltonian.fep;
    hy_dhdl_columns c = {.end_state = fep->lambda_count};

    for (int kind = 0; kind < HY_LAMBDA_KINDS; kind++)
        c.kinds += fep->separate_dvdl[kind];
    if (fep->calc_lambda_neighbors >= 0 && fep->init_lambda < 0) {
        const int reach = HY_MIN(fep->calc_lambda_neighbors, fep->lambda_count);

        c.first_state = HY_MAX(fep->init_lambda_state - reach, 0);
        c.end_state = HY_MIN(fep->init_lambda_state + reach + 1, fep->lambda_count);
    }
    c.lone_lambda = fep->init_lambda >= 0 && c.kinds == 1;
    c.pv = system->protocol.barostat.type != HY_PCOUPL_NO && fep->lambda_count > 0 &&
           fep->init_lambda < 0;
    return c;
}

#endif
