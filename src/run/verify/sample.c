#include "run/verify/sample.h"

#include "import/tpr.h"

enum { WIDE_MESH_POINTS = 120 }; /* Along y and z: a plane of floats then has 56 KB. */

__asm__(".pushsection .rodata\n"
        "hy_sample_begin: .incbin \"" HY_SAMPLE_FILE "\"\n"
        "hy_sample_end:\n"
        ".popsection");
extern const char hy_sample_begin[] __attribute__((visibility("hidden")));
extern const char hy_sample_end[] __attribute__((visibility("hidden")));

hy_status hy_sample_input(bool wide_mesh, hy_system **out, hy_error *err)
{
    HY_TRY(hy_import_tpr_bytes(hy_sample_begin,
                               (uintptr_t)hy_sample_end - (uintptr_t)hy_sample_begin, out, err));
    if (wide_mesh)
        (*out)->hamiltonian.ewald.grid[1] = (*out)->hamiltonian.ewald.grid[2] = WIDE_MESH_POINTS;
    return HY_OK;
}

hy_status hy_compare_sample_with_cpu(hy_device *dev, bool wide_mesh, hy_agreement *agreement,
                                     hy_error *err)
{
    hy_system *system = NULL;
    hy_md *md = NULL;
    hy_status status = hy_sample_input(wide_mesh, &system, err);

    if (status == HY_OK)
        status = hy_md_create(dev, system, &md, err);
    if (status == HY_OK)
        status = hy_compare_with_cpu(md, system, agreement, err);
    hy_md_destroy(md);
    hy_system_free(system);
    return status;
}
