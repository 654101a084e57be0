/* An OpenCL layer (OPENCL_LAYERS) that makes the real device look, and refuse, like another. It is
 * set through the environment, and reads it at each call.
 *
 * HY_AS_TYPE          The bits of CL_DEVICE_TYPE: 4 for a GPU.
 * HY_AS_WITHOUT       An extension that the device lacks.
 * HY_AS_GROUP         The device's limit on a group.
 * HY_AS_KERNEL_GROUP  Each kernel's limit on a group.
 * HY_AS_LOCAL         The bytes of local memory that the device reports.
 * HY_AS_GRANTED       Those that a kernel may have, if they are more.
 * HY_AS_WAVEFRONT     An AMD device that reports this width.
 * HY_AS_LANES         The width that every kernel is compiled to. Needs Intel's compiler.
 * HY_AS_NO_C2         1: OpenCL C 2.0 is neither listed nor accepted, as OpenCL 3.0 allows.
 * HY_AS_OPTIONS       More options for the compiler.
 * HY_AS_LLVM_OPTION   An option for the LLVM that the driver is linked to. Only the first counts.
 * HY_AS_HOPPER        An NVIDIA H100 with this version of the driver. Its PTX cannot run.
 * HY_AS_MISREADING    "OLD|NEW": the compiler reads one text as the other.
 */
#include "kernel_log.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdbool.h>

static const cl_icd_dispatch *next;
static cl_icd_dispatch layer;

/* Where the answer to a query goes. */
typedef struct {
    size_t capacity;
    void *value;
    size_t *bytes;
} reply;

static cl_int answer(reply to, const void *value, size_t bytes)
{
    if (to.value && to.capacity < bytes)
        return CL_INVALID_VALUE;
    if (to.value)
        memcpy(to.value, value, bytes);
    if (to.bytes)
        *to.bytes = bytes;
    return CL_SUCCESS;
}

#define ANSWER(to, type, value) answer(to, &(type){(type)(value)}, sizeof(type))

static cl_int answer_text(reply to, const char *text)
{
    return answer(to, text, strlen(text) + 1);
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                             cl_device_id *devices, cl_uint *count)
{
    const cl_device_type pretended = (cl_device_type)setting("HY_AS_TYPE", 0);

    if (pretended && !(type & (pretended | CL_DEVICE_TYPE_DEFAULT)))
        return CL_DEVICE_NOT_FOUND;
    return next->clGetDeviceIDs(platform, pretended ? CL_DEVICE_TYPE_ALL : type, capacity, devices,
                                count);
}

static cl_int answer_extensions(cl_device_id device, reply to)
{
    const char *without = getenv("HY_AS_WITHOUT");
    char real[8192] = "", names[sizeof real + 128];

    next->clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof real, real, NULL);
    char *absent = without ? strstr(real, without) : NULL;
    if (absent)
        memset(absent, ' ', strlen(without));
    snprintf(names, sizeof names, "%s%s%s", real,
             setting("HY_AS_WAVEFRONT", 0) ? " cl_amd_device_attribute_query" : "",
             setting("HY_AS_HOPPER", 0) ? " cl_nv_device_attribute_query" : "");
    return answer_text(to, names);
}

static cl_int get_device_info(cl_device_id device, cl_device_info property, size_t capacity,
                              void *value, size_t *bytes)
{
    static const cl_name_version without_c2[] = {{CL_MAKE_VERSION(1, 2, 0), "OpenCL C"},
                                                 {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"}};
    const reply to = {capacity, value, bytes};

    if (property == CL_DEVICE_EXTENSIONS)
        return answer_extensions(device, to);
    if (property == CL_DEVICE_TYPE && setting("HY_AS_TYPE", 0))
        return ANSWER(to, cl_device_type, setting("HY_AS_TYPE", 0));
    if (property == CL_DEVICE_MAX_WORK_GROUP_SIZE && setting("HY_AS_GROUP", 0))
        return ANSWER(to, size_t, setting("HY_AS_GROUP", 0));
    if (property == CL_DEVICE_LOCAL_MEM_SIZE && setting("HY_AS_LOCAL", 0))
        return ANSWER(to, cl_ulong, setting("HY_AS_LOCAL", 0));
    if (property == CL_DEVICE_WAVEFRONT_WIDTH_AMD && setting("HY_AS_WAVEFRONT", 0))
        return ANSWER(to, cl_uint, setting("HY_AS_WAVEFRONT", 0));
    if (property == CL_DEVICE_VENDOR && setting("HY_AS_WAVEFRONT", 0))
        return answer_text(to, "Advanced Micro Devices, Inc.");
    if (property == CL_DEVICE_OPENCL_C_VERSION && setting("HY_AS_NO_C2", 0))
        return answer_text(to, "OpenCL C 1.2 ");
    if (property == CL_DEVICE_OPENCL_C_ALL_VERSIONS && setting("HY_AS_NO_C2", 0))
        return answer(to, without_c2, sizeof without_c2);
    if (property == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV && setting("HY_AS_HOPPER", 0))
        return ANSWER(to, cl_uint, 9);
    if (property == CL_DRIVER_VERSION && setting("HY_AS_HOPPER", 0))
        return answer_text(to, getenv("HY_AS_HOPPER"));
    return next->clGetDeviceInfo(device, property, capacity, value, bytes);
}

static void write_misread(FILE *out, const char *text)
{
    const char *rule = getenv("HY_AS_MISREADING");
    const size_t length = rule ? strcspn(rule, "|") : 0;

    for (const char *at; length && (at = memmem(text, strlen(text), rule, length));
         text = at + length)
        fprintf(out, "%.*s%s", (int)(at - text), text, rule + length + 1);
    fputs(text, out);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *code)
{
    if (count != 1 || lengths)
        return next->clCreateProgramWithSource(context, count, texts, lengths, code);

    const size_t first_line = strcspn(texts[0], "\n");
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);

    fprintf(out, "%.*s\n", (int)first_line, texts[0]);
    /* Intel's compiler has no saturating conversion for its widest vectors. */
    if (setting("HY_AS_LANES", 0))
        fprintf(out,
                "#undef cl_intel_required_subgroup_size\n"
                "#define __kernel __kernel __attribute__((intel_reqd_sub_group_size(%ld)))\n"
                "#define convert_int_sat convert_int\n#define convert_long_sat convert_long\n",
                setting("HY_AS_LANES", 0));
    write_misread(out, texts[0] + first_line);
    fclose(out);

    cl_program program =
        next->clCreateProgramWithSource(context, 1, (const char **)&text, NULL, code);
    free(text);
    return program;
}

/* A driver's objects start with its table of functions, which leads to its library. */
static void pass_llvm_option(cl_program program)
{
    static bool passed;
    const char *arguments[] = {"disguise", getenv("HY_AS_LLVM_OPTION")};
    void (*parse)(int count, const char *const *arguments, const char *overview) = NULL;
    Dl_info driver;

    if (passed || !arguments[1] || !dladdr(*(const void **)program, &driver))
        return;
    *(void **)&parse = dlsym(dlopen(driver.dli_fname, RTLD_LAZY), "LLVMParseCommandLineOptions");
    if (parse)
        parse(2, arguments, NULL);
    passed = true;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *context)
{
    const char *more = getenv("HY_AS_OPTIONS");
    char all[1024];

    snprintf(all, sizeof all, "%s %s", options ? options : "", more ? more : "");
    if (setting("HY_AS_NO_C2", 0) && strstr(all, "-cl-std=CL2."))
        return CL_INVALID_BUILD_OPTIONS;
    pass_llvm_option(program);
    return next->clBuildProgram(program, count, devices, all, notify, context);
}

static cl_int get_kernel_info(cl_kernel kernel, cl_device_id device,
                              cl_kernel_work_group_info property, size_t capacity, void *value,
                              size_t *bytes)
{
    const long limit = setting("HY_AS_KERNEL_GROUP", setting("HY_AS_GROUP", 0));

    if (property == CL_KERNEL_WORK_GROUP_SIZE && limit)
        return ANSWER(((reply){capacity, value, bytes}), size_t, limit);
    return next->clGetKernelWorkGroupInfo(kernel, device, property, capacity, value, bytes);
}

static void log_launch(cl_kernel kernel, size_t group)
{
    cl_program program = NULL;
    char name[256] = "";
    size_t bytes = 0;

    next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &bytes);
    char *text = calloc(bytes + 1, 1);
    next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, bytes, text, NULL);
    log_kernel(text, name, group, 0);
    free(text);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    const long granted = setting("HY_AS_GRANTED", setting("HY_AS_LOCAL", 0));
    size_t group = 1, limit = 0;
    cl_ulong local_bytes = 0;

    for (cl_uint d = 0; local && d < dimensions; d++)
        group *= local[d];
    if (get_kernel_info(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL) ==
            CL_SUCCESS &&
        group > limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    get_kernel_info(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
    if (granted && local_bytes > (cl_ulong)granted)
        return CL_OUT_OF_RESOURCES;
    if (getenv("HY_KERNEL_LOG"))
        log_launch(kernel, group);
    return next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                        wait_count, waits, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const reply to = {param_value_size, param_value, param_value_size_ret};

    return param_name == CL_LAYER_API_VERSION
               ? ANSWER(to, cl_layer_api_version, CL_LAYER_API_VERSION_100)
               : CL_INVALID_VALUE;
}

/* The loader fills the entries that are left NULL from the next table. */
cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint known = sizeof layer / sizeof layer.clGetDeviceIDs;

    next = target_dispatch;
    layer.clGetDeviceIDs = get_device_ids;
    layer.clGetDeviceInfo = get_device_info;
    layer.clCreateProgramWithSource = create_program;
    layer.clBuildProgram = build_program;
    layer.clGetKernelWorkGroupInfo = get_kernel_info;
    layer.clEnqueueNDRangeKernel = launch;
    *num_entries_ret = num_entries < known ? num_entries : known;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
