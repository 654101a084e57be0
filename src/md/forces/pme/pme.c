#include "md/forces/pme/pme.h"

#include "base/alloc.h"
#include "base/units.h"
#include "md/forces/pme/gpu_mesh.h"
#include "md/forces/pme/host_mesh.h"

#include <math.h>

struct hy_pme {
    hy_pme_plan plan;
    hy_mesh_share shared;
    hy_mesh_share *share; /* That, with domains; otherwise NULL. */
    hy_host_mesh *host;   /* One of the two. */
    hy_gpu_mesh *gpu;
};

/* Only a coarse grid leaves the waves at z's Nyquist frequency any weight. */
static bool twins_matter(const hy_pme_plan *plan, hy_box box)
{
    const int n = plan->settings.grid[2];
    const double least_m2 = 0.25 * n * n / (box.cx * box.cx + box.cy * box.cy + box.cz * box.cz);

    return !plan->settings.prolate && n % 2 == 0 && (box.cx != 0 || box.cy != 0) &&
           exp(-pow(HY_PI / plan->settings.beta, 2) * least_m2) > 1e-6;
}

static hy_status init(hy_pme *pme, const hy_pme_settings *settings, hy_atoms *atoms, hy_error *err)
{
    hy_box box;

    HY_TRY(hy_pme_plan_init(&pme->plan, settings, err));
    HY_TRY(HY_DOWNLOAD(&atoms->box, &box, 1, err));
    pme->plan.twins = twins_matter(&pme->plan, box);
    if (atoms->domain) {
        pme->share = &pme->shared;
        HY_TRY(hy_mesh_share_init(pme->share, &pme->plan, atoms, err));
    }
    if (hy_device_describe(atoms->dev)->backend == HY_BACKEND_HOST)
        return hy_host_mesh_create(&pme->plan, atoms, pme->share, &pme->host, err);
    return hy_gpu_mesh_create(&pme->plan, atoms, pme->share, &pme->gpu, err);
}

hy_status hy_pme_create(const hy_pme_settings *settings, hy_atoms *atoms, hy_pme **out,
                        hy_error *err)
{
    HY_TRY(HY_NEW(out, 1, err));
    const hy_status status = init(*out, settings, atoms, err);

    if (status != HY_OK) {
        hy_pme_destroy(*out);
        *out = NULL;
    }
    return status;
}

void hy_pme_destroy(hy_pme *pme)
{
    if (!pme)
        return;
    hy_host_mesh_destroy(pme->host);
    hy_gpu_mesh_destroy(pme->gpu);
    hy_mesh_share_release(&pme->shared);
    hy_pme_plan_release(&pme->plan);
    free(pme);
}

void hy_pme_compute_stage(hy_pme *pme, hy_stream *stream, hy_pme_stage stage,
                          hy_quantities quantities)
{
    const bool summing = quantities != HY_COMPUTE_FORCES;

    if (pme->host)
        hy_host_mesh_compute(pme->host, stream, stage, summing);
    else
        hy_gpu_mesh_compute(pme->gpu, stream, stage, summing);
}

void hy_pme_compute(hy_pme *pme, hy_stream *stream, hy_quantities quantities)
{
    hy_pme_compute_stage(pme, stream, HY_PME_BEGIN, quantities);
    hy_pme_compute_stage(pme, stream, HY_PME_RESUME, quantities);
    hy_pme_compute_stage(pme, stream, HY_PME_FINISH, quantities);
}

void hy_pme_copy_potential(const hy_pme *pme, hy_stream *stream, hy_float_buffer *to)
{
    if (pme->host)
        hy_host_mesh_copy_potential(pme->host, HY_HOST(to));
    else
        hy_gpu_mesh_copy_potential(pme->gpu, stream, to);
}
