// libclblast.so.1 through its C++ interface: one call for each way that a template is forwarded.
#include "opencl.h"

#include <clblast.h>

#include <array>
#include <complex>
#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
}

using namespace clblast;
using Complex = std::complex<double>;

static void test_routines(void **)
{
    opencl cl = open_opencl(0);
    std::array<Complex, 5> host = {{{1, 2}, {3, -1}, {1, 0}, {1, 0}, {1, 0}}};
    cl_mem m = to_device(&cl, host.data(), sizeof host);
    const Complex x = host[0], y = host[1], alpha(0, 2);
    const size_t from = 0, to = 2;
    size_t workspace = 0;

    assert_true(AxpyBatched<Complex>(1, &alpha, m, &from, 1, m, &to, 1, 1, &cl.queue) ==
                StatusCode::kSuccess);
    assert_true(Her<double>(Layout::kRowMajor, Triangle::kUpper, 1, 2, m, 0, 1, m, 3, 1,
                            &cl.queue) == StatusCode::kSuccess);
    assert_true(Her2k(Layout::kColMajor, Triangle::kLower, Transpose::kNo, 1, 1, alpha, m, 0, 1, m,
                      1, 1, 3.0, m, 4, 1, &cl.queue) == StatusCode::kSuccess);
    assert_true(Gemm(Layout::kColMajor, Transpose::kNo, Transpose::kNo, 2, 2, 2, 1.0F, m, 0, 1, m,
                     0, 2, 0.0F, m, 0, 2, &cl.queue) == StatusCode::kInvalidLeadDimA);
    assert_true(GemmTempBufferSize<float>(Layout::kColMajor, Transpose::kNo, Transpose::kNo, 2, 2,
                                          2, 0, 2, 0, 2, 0, 2, &cl.queue,
                                          workspace) == StatusCode::kSuccess);
    assert_true(workspace > 0);
    from_device(&cl, m, host.data(), sizeof host);
    assert_true(host[2] == alpha * x + 1.0);
    assert_true(host[3] == 2 * std::norm(x) + 1);
    assert_true(host[4] == 2 * std::real(alpha * x * std::conj(y)) + 3);
    close_opencl(&cl);
}

static void test_parameters(void **)
{
    opencl cl = open_opencl(0);
    const std::unordered_map<std::string, size_t> given = {{"VW", 4}, {"WGS", 64}, {"WPT", 2}};
    std::unordered_map<std::string, size_t> read;

    assert_true(OverrideParameters(cl.device, "Xaxpy", Precision::kDouble, given) ==
                StatusCode::kSuccess);
    assert_true(RetrieveParameters(cl.device, "Xaxpy", Precision::kDouble, read) ==
                StatusCode::kSuccess);
    assert_true(read == given);
    assert_true(RetrieveParameters(cl.device, "Xaxpy", Precision::kSingle, read) ==
                StatusCode::kSuccess);
    assert_int_equal(read.at("WGS"), 0);
    assert_true(TuneXaxpy<float>(&cl.queue, 64, 1.0, read) == StatusCode::kNotImplemented);
    close_opencl(&cl);
}

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(test_routines), cmocka_unit_test(test_parameters)};

    return cmocka_run_group_tests(tests, nullptr, nullptr) != 0;
}
