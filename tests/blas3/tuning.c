/* The tuning file, the shipped defaults and the search. */
#include "blas/level3/plan.h"
#include "blas/tuning/file.h"
#include "blas/tuning/neighbours.h"
#include "blas/tuning/search.h"
#include "blas3/fixture.h"
#include "blas3/oracle.h"

#include <stdio.h>
#include <unistd.h>

static const hy_device_info hopper = {.backend = HY_BACKEND_CUDA,
                                      .name = "NVIDIA H100 80GB (HBM3)",
                                      .is_gpu = true,
                                      .has_double = true,
                                      .nvidia_arch = 90,
                                      .has_wgmma = true,
                                      .compute_units = 132,
                                      .max_group_size = 1024,
                                      .local_bytes = 48 << 10,
                                      .dynamic_local_bytes = 227 << 10};

#define HEAD "halyard-tuning 1\ndevice cuda-nvidia-h100-80gb-hbm3\n"
#define ENTRY "double tall mma 64x32x8 32x16 4 3 21000 7\n"

typedef struct {
    char folder[32], path[PATH_MAX];
} place;

static place make_place(const hy_device_info *info)
{
    place at = {.folder = "/tmp/halyard-tuning-XXXXXX"};

    assert_non_null(mkdtemp(at.folder));
    setenv("HALYARD_TUNING_DIR", at.folder, 1);
    assert_true(hy_tuning_path(info, at.path));
    return at;
}

/* Fails if anything else was left in the folder. */
static void remove_place(const place *at)
{
    unlink(at->path);
    assert_int_equal(rmdir(at->folder), 0);
}

static void write_bytes(const place *at, const char *bytes, size_t count)
{
    FILE *file = fopen(at->path, "w");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, count, file), count);
    assert_int_equal(fclose(file), 0);
}

static hy_status read_text(const place *at, const char *text, hy_tuning *tuning, hy_error *err)
{
    write_bytes(at, text, strlen(text));
    hy_tuning_defaults(&hopper, tuning);
    return hy_tuning_read(at->path, &hopper, tuning, err);
}

static void test_reads_what_users_save(void **state)
{
    static const char *const texts[] = {
        HEAD ENTRY "end\n",
        "\xef\xbb\xbfHalyard-Tuning 1\r\n\r\nDEVICE cuda-NVIDIA-h100-80gb-hbm3 \r\n# mine\r\n"
        "\tDouble  TALL mma 64X32x8 32x16\t4 3 21000 7 # faster\r\nEnd",
        "halyard-tuning 1\rdevice cuda-nvidia-h100-80gb-hbm3\r" ENTRY "end\r",
    };
    const hy_gemm_variant expected = {HY_GEMM_MMA, 64, 32, 8, 32, 16, 4, 3};
    const int index = hy_precision_index(HY_DOUBLE);
    const place at = make_place(&hopper);
    hy_tuning tuning, again;

    (void)state;
    for (size_t i = 0; i < HY_COUNT(texts); i++) {
        HY_EXPECT_OK(read_text(&at, texts[i], &tuning, &err));
        assert_memory_equal(&tuning.gemm[index][HY_SHAPE_TALL], &expected, sizeof expected);
        assert_int_equal(tuning.search[index][HY_SHAPE_TALL].tried, 7);
    }
    HY_EXPECT_OK(hy_tuning_write(at.path, &hopper, &tuning, &err));
    hy_tuning_defaults(&hopper, &again);
    HY_EXPECT_OK(hy_tuning_read(at.path, &hopper, &again, &err));
    assert_memory_equal(tuning.gemm, again.gemm, sizeof tuning.gemm);
    assert_int_equal(again.search[index][HY_SHAPE_TALL].tried, 7);
    remove_place(&at);
}

static void test_names_the_damage(void **state)
{
    static const char *const cases[][2] = {
        {"", "expected 'halyard-tuning 1'"},
        {"halyard-tuning 2\n", "has version 2"},
        {"halyard-tuning 1\ndevice other\nend\n", ".tuning:2: expected 'device cuda-nvidia"},
        {HEAD ENTRY, "cut short"},
        {HEAD ENTRY ENTRY "end\n", ".tuning:4: a second entry for double tall"},
        {HEAD "end\n" ENTRY, "text follows"},
        {HEAD "quad tall mma 64x32x8 32x16 4 3 1 7\nend\n", "'quad' is not a precision"},
        {HEAD "double tall mma 64x32 32x16 4 3 1 7\nend\n", "expected numbers"},
        {HEAD "double tall mma 64x32x8 0x16 4 3 1 7\nend\n", "does not take these sizes"},
        {HEAD "single tall mma 64x32x8 32x16 4 3 1 7\nend\n", "no such kernel"},
        {HEAD "single tall tile 512x512x8 8x8 2 1 1 7\nend\n", "groups are too large"},
        {HEAD "single tall tile 128x128x64 8x8 8 1 1 7\nend\n", "too much local memory"},
    };
    const place at = make_place(&hopper);
    hy_tuning tuning, defaults;

    (void)state;
    hy_tuning_defaults(&hopper, &defaults);
    for (size_t i = 0; i < HY_COUNT(cases); i++) {
        HY_EXPECT_ERROR(read_text(&at, cases[i][0], &tuning, &err), cases[i][1]);
        assert_memory_equal(tuning.gemm, defaults.gemm, sizeof tuning.gemm);
    }
    remove_place(&at);
}

static void expect_all_run(const hy_tuning *tuning, const hy_device_info *info)
{
    for (int index = 0; index < HY_PRECISIONS; index++) {
        for (int shape = 0; shape < HY_SHAPES; shape++)
            assert_null(
                hy_gemm_variant_fault(&tuning->gemm[index][shape], hy_precision_at(index), info));
    }
}

/* Whatever is accepted can be run. */
static void test_fuzz(void **state)
{
    static const char good[] = HEAD ENTRY "half large wgmma 256x256x64 256x128 4 1 9 done\nend\n";
    static const char likely[] = "0123456789x \n#-";
    fixture *f = *state;
    const place at = make_place(&hopper);
    int accepted = 0;

    for (int i = 0; i < 4000; i++) {
        char text[sizeof good];
        hy_tuning tuning;

        memcpy(text, good, sizeof good);
        for (int changes = random_in(&f->seed, 1, 3); changes > 0; changes--) {
            const int byte = i % 2 ? random_in(&f->seed, 0, 255)
                                   : likely[random_in(&f->seed, 0, sizeof likely - 2)];

            text[random_in(&f->seed, 0, sizeof good - 2)] = (char)byte;
        }
        write_bytes(&at, text, i % 8 ? sizeof good - 1 : (size_t)i / 8 % sizeof good);
        hy_tuning_defaults(&hopper, &tuning);
        accepted += hy_tuning_read(at.path, &hopper, &tuning, NULL) == HY_OK;
        expect_all_run(&tuning, &hopper);
    }
    assert_in_range(accepted, 1, 1000);
    remove_place(&at);
}

static void test_defaults_fit_any_device(void **state)
{
    static const int archs[] = {0, 61, 75, 80, 86, 90, 100, 120};
    fixture *f = *state;

    for (int i = 0; i < 500; i++) {
        hy_device_info info = hopper;
        hy_tuning tuning;

        info.nvidia_arch = archs[i % HY_COUNT(archs)];
        info.is_gpu = info.nvidia_arch || random_in(&f->seed, 0, 1);
        info.backend = random_in(&f->seed, 0, 1) ? HY_BACKEND_CUDA : HY_BACKEND_OPENCL;
        info.has_wgmma = info.backend == HY_BACKEND_CUDA && info.nvidia_arch == 90;
        info.max_group_size = 1 << random_in(&f->seed, 0, 10);
        info.dynamic_local_bytes = (size_t)1024 << random_in(&f->seed, 0, 8);
        hy_tuning_defaults(&info, &tuning);
        expect_all_run(&tuning, &info);

        const hy_neighbours list = hy_neighbours_of(&tuning.gemm[0][0], hy_precision_at(0), &info,
                                                    (hy_trial_size){4096, 4096, 4096, 1});

        for (int n = 0; n < list.count; n++)
            assert_null(hy_gemm_variant_fault(&list.variant[n], hy_precision_at(0), &info));
    }
}

/* NVRTC 11.8 knows Hopper, but neither wgmma nor bulk copies. */
static void test_pieces_need_nvrtc_12(void **state)
{
    const hy_product large = {.m = 4096, .n = 4096, .k = 4096, .batches = 1};
    hy_device_info info = hopper;
    const hy_call call = {.info = &info, .precision = HY_SINGLE};
    hy_tuning tuning;

    (void)state;
    for (int major = 11; major <= 12; major++) {
        info.has_wgmma = major == 12;
        hy_tuning_defaults(&info, &tuning);
        assert_int_equal(hy_pieces_apply(&call, &tuning, &large), major == 12);
    }
}

/* With only the 48 KB that it reports, of which the driver and the stages' alignment take 128. */
static void test_nvidia_opencl_keeps_its_tensor_cores(void **state)
{
    static const hy_precision precisions[] = {HY_HALF, HY_DOUBLE, HY_COMPLEX_DOUBLE};
    hy_device_info info = hopper;
    hy_tuning tuning;

    (void)state;
    info.backend = HY_BACKEND_OPENCL;
    info.dynamic_local_bytes = info.local_bytes;
    hy_tuning_defaults(&info, &tuning);
    for (size_t i = 0; i < HY_COUNT(precisions) * HY_SHAPES; i++) {
        const hy_precision precision = precisions[i / HY_SHAPES];
        const hy_gemm_variant *v = &tuning.gemm[hy_precision_index(precision)][i % HY_SHAPES];

        assert_int_equal(v->family, HY_GEMM_MMA);
        assert_in_range(hy_gemm_local_bytes(v, precision), 1, info.local_bytes - 128);
    }
}

static void test_calls_report_damage(void **state)
{
    fixture *f = *state;
    const place at = make_place(&f->device.info);
    operand c = operand_create(HY_SINGLE, HY_COL_MAJOR, 1, 1, 1, true, &f->seed);
    const hy_matrix x = operand_upload(&c, f->device.dev), y = {x.memory, x.offset + 1, 1};

    write_bytes(&at, "halyard", 7);
    HY_EXPECT_ERROR(hy_blas_gemm(&f->blas, HY_SINGLE, HY_COL_MAJOR, HY_NO_TRANS, HY_NO_TRANS, 1, 1,
                                 1, (hy_scalar){1, 0}, x, x, (hy_scalar){0, 0}, y, &err),
                    at.path);
    remove_place(&at);
    check_case(&f->blas, random_case(GEMM, HY_SINGLE, 9, &f->seed), &f->seed);
    operand_destroy(&c);
}

static void test_trial_rejects_wrong_results(void **state)
{
    fixture *f = *state;
    hy_sample values[2];
    hy_tuning defaults;
    hy_trial trial;

    hy_tuning_defaults(&f->device.info, &defaults);
    HY_EXPECT_OK(hy_sample_create(HY_SINGLE, 1, &values[0], &err));
    HY_EXPECT_OK(hy_sample_create(HY_SINGLE, 2, &values[1], &err));
    HY_EXPECT_OK(hy_trial_create(f->device.dev, (hy_trial_size){50, 40, 30, 2}, &values[0],
                                 &values[1], &trial, &err));
    HY_EXPECT_OK(hy_trial_run(&trial, &defaults.gemm[0][0], NULL, &err));
    HY_EXPECT_ERROR(hy_trial_run(&trial, &(hy_gemm_variant){0}, NULL, &err), "these sizes");
    trial.b_values = &values[0];
    HY_EXPECT_ERROR(hy_trial_run(&trial, &defaults.gemm[0][0], NULL, &err), "result is wrong");
    hy_trial_destroy(&trial);
    hy_sample_destroy(&values[0]);
    hy_sample_destroy(&values[1]);
}

static void count_turns(const hy_search_report *report, void *context)
{
    *(int *)context += report->event == HY_SEARCH_TURN;
    assert_int_not_equal(report->event, HY_SEARCH_REJECTED);
}

/* A search that has tried every neighbour ends after one turn, and calls then use its variant. */
static void test_search_resumes(void **state)
{
    fixture *f = *state;
    const hy_device_info *info = &f->device.info;
    const place at = make_place(info);
    int turns = 0, unfinished;
    hy_search_options options = {at.path, 600, .report = count_turns, .context = &turns};
    hy_tuning tuning;

    hy_tuning_defaults(info, &tuning);
    tuning.gemm[0][0].tile_m /= 2;
    tuning.search[0][0] = (hy_search_state){.gflops = 1, .tried = 1000};
    HY_EXPECT_OK(hy_tuning_write(at.path, info, &tuning, &err));
    for (int run = 0; run < 2; run++) {
        HY_EXPECT_OK(hy_tuning_search(f->device.dev, &options, &unfinished, &err));
        assert_int_equal(turns, 1);
        assert_int_equal(unfinished, 0);
    }

    hy_call call = hy_call_begin(&f->blas, "test", HY_SINGLE, NULL);
    const hy_tuning *used = hy_tuning_of(&call);

    assert_int_equal(hy_call_end(&call), HY_OK);
    assert_memory_equal(used->gemm, tuning.gemm, sizeof tuning.gemm);
    assert_true(used->search[0][0].finished);

    /* A restart forgets that, and stops when its time is up. */
    options.restart = true;
    options.seconds = 1;
    HY_EXPECT_OK(hy_tuning_search(f->device.dev, &options, &unfinished, &err));
    assert_true(turns > 1);
    HY_EXPECT_OK(hy_tuning_read(at.path, info, &tuning, &err));
    assert_int_equal(tuning.search[0][0].finished, unfinished == 0);
    remove_place(&at);
}

static void stop_at_first_report(const hy_search_report *report, void *stop)
{
    (void)report;
    *(atomic_bool *)stop = true;
}

static void test_stopped_search_skips_no_candidate(void **state)
{
    fixture *f = *state;
    const place at = make_place(&f->device.info);
    atomic_bool stop = false;
    const hy_search_options options = {at.path, 600, .stop = &stop, .report = stop_at_first_report,
                                       .context = &stop};
    hy_tuning tuning = {0};
    int unfinished;

    HY_EXPECT_OK(hy_tuning_search(f->device.dev, &options, &unfinished, &err));
    HY_EXPECT_OK(hy_tuning_read(at.path, &f->device.info, &tuning, &err));
    assert_int_equal(unfinished, 1);
    assert_true(tuning.search[0][0].gflops > 0);
    assert_int_equal(tuning.search[0][0].tried, 0);
    remove_place(&at);
}

int main(int argc, char **argv)
{
    const level3_test tests[] = {
        {"reads_what_users_save", test_reads_what_users_save, 1},
        {"names_the_damage", test_names_the_damage, 1},
        {"fuzz", test_fuzz, 1},
        {"defaults_fit_any_device", test_defaults_fit_any_device, 1},
        {"pieces_need_nvrtc_12", test_pieces_need_nvrtc_12, 1},
        {"nvidia_opencl_keeps_its_tensor_cores", test_nvidia_opencl_keeps_its_tensor_cores, 1},
        {"calls_report_damage", test_calls_report_damage, 1},
        {"trial_rejects_wrong_results", test_trial_rejects_wrong_results, 1},
        {"search_resumes", test_search_resumes, 1},
        {"stopped_search_skips_no_candidate", test_stopped_search_skips_no_candidate, 1},
    };

    return run_level3_tests(tests, HY_COUNT(tests), argc, argv);
}
