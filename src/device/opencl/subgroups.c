/* Whether kernels can use the Khronos extensions for subgroups.
 *
 * The width of a subgroup is the compiler's choice for each kernel, and a compiler that is told a
 * width may fail. So the extensions are only tried, program by program, and the host launches every
 * kernel as if its subgroups went through local memory.
 */
#include "base/alloc.h"
#include "device/opencl/opencl.h"

#include <string.h>

enum { LANES = 32, MAX_KERNELS = 64 };

/* As in OpenCL 3.0's headers, which the build need not have. */
enum { DEVICE_OPENCL_C_ALL_VERSIONS = 0x1066, VERSION_MAJOR_SHIFT = 22 };
typedef struct {
    cl_uint version;
    char name[64];
} named_version;

static bool offers_32_lanes(const hy_opencl_api *api, cl_device_id device)
{
    size_t widths[16] = {0};

    if (hy_opencl_has_extension(api, device, "cl_amd_device_attribute_query"))
        return hy_opencl_number(api, device, CL_DEVICE_WAVEFRONT_WIDTH_AMD) == LANES;
    if (hy_opencl_has_extension(api, device, "cl_intel_required_subgroup_size"))
        api->GetDeviceInfo(device, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof widths, widths, NULL);
    for (size_t i = 0; i < HY_COUNT(widths); i++)
        if (widths[i] == LANES)
            return true;
    return false;
}

/* Subgroups need OpenCL C 2.0 or 3.0. An OpenCL 3.0 device need have neither, and only its list of
 * versions tells. */
static const char *language(const hy_opencl_api *api, cl_device_id device)
{
    named_version versions[16] = {0};
    char newest[64];

    api->GetDeviceInfo(device, DEVICE_OPENCL_C_ALL_VERSIONS, sizeof versions, versions, NULL);
    for (size_t i = 0; i < HY_COUNT(versions); i++)
        if (versions[i].version == 3U << VERSION_MAJOR_SHIFT)
            return "CL3.0";
    hy_opencl_text(api, device, CL_DEVICE_OPENCL_C_VERSION, newest, sizeof newest);
    return strncmp(newest, "OpenCL C 2.", strlen("OpenCL C 2.")) == 0 ? "CL2.0" : NULL;
}

const char *hy_opencl_subgroup_language(const hy_opencl_api *api, cl_device_id device)
{
    /* A CPU's compiler is best left to choose the width of its vectors. */
    if (!(hy_opencl_number(api, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) ||
        !api->GetKernelSubGroupInfo ||
        !hy_opencl_has_extension(api, device, "cl_khr_subgroup_shuffle") ||
        !hy_opencl_has_extension(api, device, "cl_khr_subgroup_ballot") ||
        !offers_32_lanes(api, device))
        return NULL;
    return language(api, device);
}

static bool has_32_lanes(const hy_opencl *cl, cl_kernel kernel)
{
    size_t group[3] = {0}, lanes = 0;

    cl->api.GetKernelWorkGroupInfo(kernel, cl->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                   sizeof group, group, NULL);
    if (group[0] == 0) {
        group[0] = 2 * (size_t)LANES;
        group[1] = group[2] = 1;
    }
    return cl->api.GetKernelSubGroupInfo(kernel, cl->device,
                                         CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR, sizeof group,
                                         group, sizeof lanes, &lanes, NULL) == CL_SUCCESS &&
           lanes == LANES;
}

bool hy_opencl_has_subgroups_of_32(const hy_opencl *cl, cl_program program)
{
    cl_kernel kernels[MAX_KERNELS];
    cl_uint count = 0;
    bool all = true;

    if (cl->api.CreateKernelsInProgram(program, MAX_KERNELS, kernels, &count) != CL_SUCCESS)
        return false;
    for (cl_uint i = 0; i < count; i++) {
        all = all && has_32_lanes(cl, kernels[i]);
        cl->api.ReleaseKernel(kernels[i]);
    }
    return all;
}
