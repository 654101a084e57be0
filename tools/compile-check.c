/* halyard-compile-check: compiles an embedded kernel file for an NVIDIA GPU, without one. */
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
    "usage: halyard-compile-check [--opencl] [--arch 90] [--output STEM] NAME ['A=1 B=2']\n"
    "Compiles the kernel file NAME.cl, as the last build embedded it, with those defines.\n"
    "Writes STEM.ptx and STEM.cubin (default: NAME), and prints each kernel's use of registers.\n"
    "--opencl: writes STEM.opencl.cl, the text that NVIDIA's OpenCL gets, and has clang turn it\n"
    "          into STEM.opencl.ptx. That checks the language and the inline PTX's operands only.\n"
    "Exits with 77 if there is no NVRTC, or no clang.\n";

enum { NEWEST_CUDA = 19, EXIT_SKIPPED = 77 };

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

static hy_status check_cuda(const char *text, hy_nvrtc_options options, const char *stem,
                            hy_error *err)
{
    char ptx[PATH_MAX], cubin[PATH_MAX];
    hy_nvrtc nvrtc;
    hy_nvrtc_output output;

    if (hy_nvrtc_find(NEWEST_CUDA, options.arch, &nvrtc, err) != HY_OK)
        return HY_UNSUPPORTED;
    snprintf(ptx, sizeof ptx, "%s.ptx", stem);
    snprintf(cubin, sizeof cubin, "%s.cubin", stem);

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

static hy_status check_opencl(const char *text, const char *stem, hy_error *err)
{
    char source[PATH_MAX], ptx[PATH_MAX];
    char *const command[] = {"clang",
                             "-cl-std=CL1.2",
                             "--target=nvptx64-nvidia-nvcl",
                             "-march=sm_80",
                             "-Xclang",
                             "-cl-ext=+cl_khr_int64_base_atomics",
                             "-O2",
                             "-S",
                             "-o",
                             ptx,
                             source,
                             NULL};
    pid_t child = 0;
    int result = 0;

    snprintf(source, sizeof source, "%s.opencl.cl", stem);
    snprintf(ptx, sizeof ptx, "%s.opencl.ptx", stem);
    HY_TRY(write_file(source, text, strlen(text), err));
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0)
        return hy_fail(err, HY_UNSUPPORTED, "cannot run clang");
    if (waitpid(child, &result, 0) != child || result != 0)
        return hy_fail(err, HY_DEVICE, "clang cannot compile %s", source);
    return HY_OK;
}

static hy_status check(const hy_device_info *info, const char *name, const char *defines,
                       const char *stem, hy_error *err)
{
    const hy_nvrtc_options options = {.arch = info->nvidia_arch,
                                      .keep_denormals = hy_source_keeps_denormals(defines),
                                      .report = true};
    char *source = NULL, *text = NULL;
    hy_status status = read_kernel(name, &source, err);

    if (status == HY_OK)
        status = hy_source_assemble(info, source, defines, &text, err);
    if (status == HY_OK)
        status = info->backend == HY_BACKEND_CUDA ? check_cuda(text, options, stem, err)
                                                  : check_opencl(text, stem, err);
    free(source);
    free(text);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {{"opencl", no_argument, NULL, 'c'},
                                          {"arch", required_argument, NULL, 'a'},
                                          {"output", required_argument, NULL, 'o'},
                                          {0}};
    hy_device_info info = {.backend = HY_BACKEND_CUDA,
                           .is_gpu = true,
                           .native_subgroups = true,
                           .nvidia_arch = 90,
                           .max_group_size = 1024};
    const char *stem = NULL;
    hy_error err;
    int flag = 0;

    while ((flag = getopt_long(argc, argv, "o:", flags, NULL)) != -1 && flag != '?') {
        if (flag == 'c')
            info.backend = HY_BACKEND_OPENCL;
        else if (flag == 'a')
            info.nvidia_arch = (int)strtol(optarg, NULL, 10);
        else
            stem = optarg;
    }
    if (flag == '?' || argc - optind < 1 || argc - optind > 2) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }

    const char *name = argv[optind], *defines = optind + 1 < argc ? argv[optind + 1] : "";
    const hy_status status = check(&info, name, defines, stem ? stem : name, &err);
    if (status == HY_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "halyard-compile-check: %s\n", err.message);
    return status == HY_UNSUPPORTED ? EXIT_SKIPPED : EXIT_FAILURE;
}
