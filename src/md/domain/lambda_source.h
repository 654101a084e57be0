/* The run's lambdas, for forces that are linear in them. A kernel passes both to hy_lambda_now. */
#ifndef HY_MD_LAMBDA_SOURCE_H
#define HY_MD_LAMBDA_SOURCE_H

#include "md/domain/module.h"
#include "system/perturbation.h"

typedef struct {
    hy_lambda_path path;
    hy_double_buffer table;
} hy_lambda_source;

#define HY_LAMBDA_SOURCE "lambda source" /* The name of this part. */

/* Its table is empty unless `needed`, which needs free energy. */
static inline hy_lambda_source hy_find_lambdas(const hy_setup *setup, bool needed)
{
    const hy_lambda_source *source = hy_find_part(setup->registry, HY_LAMBDA_SOURCE);

    return needed ? *source : (hy_lambda_source){0};
}

#endif
