/* halyard-compile-check: compiles an embedded kernel file for a GPU, without one. */
#include "base/alloc.h"
#include "device/cuda/compiler.h"
#include "device/source.h"

#include <errno.h>
#include <getopt.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: halyard-compile-check [OPTION...] NAME ['A=1 B=2']\n"
    "Compiles the kernel file NAME.cl, as the last build embedded it, with those defines.\n"
    "Writes STEM.ptx and STEM.cubin, and prints each kernel's use of registers.\n"
    "--output STEM  By default NAME.\n"
    "--arch 90      NVIDIA's compute capability.\n"
    "--nvrtc FILE   By default the newest NVRTC that a run would find.\n"
    "--opencl       Writes STEM.opencl.cl, the text that NVIDIA's OpenCL gets, and has clang turn\n"
    "               it into STEM.opencl.s. That checks the language and the inline PTX's "
    "operands.\n"
    "--amd gfx90a   The same for an AMD GPU, down to its machine code. Needs clang-15 and ROCm's\n"
    "               device libraries, as Debian 12 has them.\n"
    "Exits with 77 if there is no NVRTC, or no clang.\n";

enum { NEWEST_CUDA = 19, AMD_GROUP_SIZE = 256, EXIT_SKIPPED = 77 };

typedef struct {
    hy_device_info info;
    const char *nvrtc, *amd; /* NULL unless the options name them. */
    const char *stem;
} target;

static hy_status read_kernel(const char *name, char **text, hy_error *err)
{
    char path[PATH_MAX];
    size_t capacity = 0;

    snprintf(path, sizeof path, "%s/%s.cl", HY_KERNEL_DIR, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return hy_fail(err, HY_IO, "%s: %s", path, strerror(errno));
    const bool read = getdelim(text, &capacity, '\0', file) > 0;
    fclose(file);
    return read ? HY_OK : hy_fail(err, HY_IO, "%s: cannot read it", path);
}

static hy_status write_file(const char *path, const void *data, size_t bytes, hy_error *err)
{
    FILE *file = fopen(path, "wb");

    if (!file)
        return hy_fail(err, HY_IO, "%s: %s", path, strerror(errno));
    const bool written = fwrite(data, 1, bytes, file) == bytes;
    return fclose(file) == 0 && written ? HY_OK : hy_fail(err, HY_IO, "%s: cannot write it", path);
}

static hy_status check_cuda(const char *text, hy_nvrtc_options options, const target *t,
                            hy_error *err)
{
    char ptx[PATH_MAX], cubin[PATH_MAX];
    hy_nvrtc nvrtc;
    hy_nvrtc_output output;

    if (t->nvrtc)
        HY_TRY(hy_nvrtc_try(t->nvrtc, options.arch, &nvrtc, err));
    else if (hy_nvrtc_find(NEWEST_CUDA, options.arch, &nvrtc, err) != HY_OK)
        return HY_UNSUPPORTED;
    snprintf(ptx, sizeof ptx, "%s.ptx", t->stem);
    snprintf(cubin, sizeof cubin, "%s.cubin", t->stem);

    hy_status status = hy_nvrtc_compile(&nvrtc, text, options, &output, err);
    if (output.log.data)
        fputs(output.log.data, stdout);
    if (status == HY_OK)
        status = write_file(ptx, output.ptx.data, strlen(output.ptx.data), err);
    if (status == HY_OK)
        status = write_file(cubin, output.cubin.data, output.cubin.bytes, err);
    hy_nvrtc_output_free(&output);
    return status;
}

static hy_status check_opencl(const char *text, const target *t, hy_error *err)
{
    char source[PATH_MAX], output[PATH_MAX], processor[64];
    char *const nvidia[] = {"clang",
                            "-cl-std=CL1.2",
                            "--target=nvptx64-nvidia-nvcl",
                            "-march=sm_80",
                            "-Xclang",
                            "-cl-ext=+cl_khr_int64_base_atomics",
                            "-O2",
                            "-S",
                            "-o",
                            output,
                            source,
                            NULL};
    char *const amd[] = {"clang-15",
                         "-cl-std=CL1.2",
                         "--target=amdgcn-amd-amdhsa",
                         processor,
                         ("--rocm-device-lib-path=" HY_ROCM_BITCODE),
                         "-w",
                         "-O3",
                         "-S",
                         "-o",
                         output,
                         source,
                         NULL};
    char *const *command = t->amd ? amd : nvidia;
    pid_t child = 0;
    int result = 0;

    snprintf(processor, sizeof processor, "-mcpu=%s", t->amd ? t->amd : "");
    snprintf(source, sizeof source, "%s.opencl.cl", t->stem);
    snprintf(output, sizeof output, "%s.opencl.s", t->stem);
    HY_TRY(write_file(source, text, strlen(text), err));
    if (t->amd && access(HY_ROCM_BITCODE, F_OK) != 0)
        return hy_fail(err, HY_UNSUPPORTED, "ROCm's device libraries are not installed");
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0)
        return hy_fail(err, HY_UNSUPPORTED, "cannot run %s", command[0]);
    if (waitpid(child, &result, 0) != child || result != 0)
        return hy_fail(err, HY_DEVICE, "clang cannot compile %s", source);
    return HY_OK;
}

static hy_status check(const target *t, const char *name, const char *defines, hy_error *err)
{
    const hy_nvrtc_options options = {.arch = t->info.nvidia_arch,
                                      .keep_denormals = hy_source_keeps_denormals(defines),
                                      .report = true};
    char *source = NULL, *text = NULL;
    hy_status status = read_kernel(name, &source, err);

    if (status == HY_OK)
        status = hy_source_assemble(&t->info, &(hy_source){.name = name, .text = source}, defines,
                                    &text, err);
    if (status == HY_OK)
        status = t->info.backend == HY_BACKEND_CUDA ? check_cuda(text, options, t, err)
                                                    : check_opencl(text, t, err);
    free(source);
    free(text);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {
        {"opencl", no_argument, NULL, 'c'},       {"arch", required_argument, NULL, 'a'},
        {"amd", required_argument, NULL, 'm'},    {"nvrtc", required_argument, NULL, 'n'},
        {"output", required_argument, NULL, 'o'}, {0}};
    target t = {.info = {.backend = HY_BACKEND_CUDA,
                         .is_gpu = true,
                         .native_subgroups = true,
                         .nvidia_arch = 90,
                         .max_group_size = 1024}};
    hy_error err;
    int flag = 0;

    while ((flag = getopt_long(argc, argv, "o:", flags, NULL)) != -1 && flag != '?') {
        if (flag == 'c')
            t.info.backend = HY_BACKEND_OPENCL;
        else if (flag == 'a')
            t.info.nvidia_arch = (int)strtol(optarg, NULL, 10);
        else if (flag == 'm')
            t.amd = optarg;
        else if (flag == 'n')
            t.nvrtc = optarg;
        else
            t.stem = optarg;
    }
    if (t.amd)
        t.info = (hy_device_info){
            .backend = HY_BACKEND_OPENCL, .is_gpu = true, .max_group_size = AMD_GROUP_SIZE};
    if (flag == '?' || argc - optind < 1 || argc - optind > 2) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }

    const char *name = argv[optind], *defines = optind + 1 < argc ? argv[optind + 1] : "";
    t.stem = t.stem ? t.stem : name;
    const hy_status status = check(&t, name, defines, &err);
    if (status == HY_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "halyard-compile-check: %s\n", err.message);
    return status == HY_UNSUPPORTED ? EXIT_SKIPPED : EXIT_FAILURE;
}
