#include "run/verify/sample.h"

enum { WIDE_MESH_POINTS = 120 }; /* Along y and z: a plane of floats then has 56 KB. */

__asm__(".pushsection .rodata\n"
        "hy_sample_begin: .incbin \"" HY_SAMPLE_FILE "\"\n"
        "hy_sample_end:\n"
        ".popsection");
extern const char hy_sample_begin[] __attribute__((visibility("hidden")));
extern const char hy_sample_end[] __attribute__((visibility("hidden")));

hy_status hy_sample_input(bool wide_mesh, hy_tpr **out, hy_error *err)
{
    HY_TRY(hy_tpr_decode(hy_sample_begin, (uintptr_t)hy_sample_end - (uintptr_t)hy_sample_begin,
                         out, err));
    if (wide_mesh)
        (*out)->mdp.fourier_n[1] = (*out)->mdp.fourier_n[2] = WIDE_MESH_POINTS;
    return HY_OK;
}

hy_status hy_compare_sample_with_cpu(hy_device *dev, bool wide_mesh, hy_agreement *agreement,
                                     hy_error *err)
{
    hy_tpr *tpr = NULL;
    hy_md *md = NULL;
    hy_status status = hy_sample_input(wide_mesh, &tpr, err);

    if (status == HY_OK)
        status = hy_md_create(dev, tpr, &md, err);
    if (status == HY_OK)
        status = hy_compare_with_cpu(md, tpr, agreement, err);
    hy_md_destroy(md);
    hy_tpr_free(tpr);
    return status;
}
