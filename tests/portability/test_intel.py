"""The kernels on Intel's OpenCL for CPUs: as it is, and disguised as several kinds of GPU.

HY_TEST_FULL=1 adds the core conformance cases and the tests of the BLAS.
"""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from harness import FULL, HALYARD, Case
from implementations import (
    AS_GPU,
    INTEL,
    SMALL_LIMITS,
    Environment,
    needs_installed,
)
from sweep import (
    CHECK_MD,
    Job,
    device_test,
    run,
    simulations_for_each_kernel,
    test_program,
    test_programs,
)

# Intel's compiler takes a minute to make vectors of a kernel with many barriers.
SMALL_GPU = AS_GPU | SMALL_LIMITS | {"HY_AS_WAVEFRONT": "64", "CL_CONFIG_USE_VECTORIZER": "False"}
SMALL_KERNELS = {"HY_AS_KERNEL_GROUP": "64"}
WIDE_GPU = AS_GPU | SMALL_LIMITS | {"HY_AS_WAVEFRONT": "64", "HY_AS_LANES": "64"}
KHRONOS_GPU = AS_GPU | SMALL_LIMITS | {"HY_AS_NO_C2": "1"}
ON_OPENCL = {"HY_TEST_DEVICE": "opencl", "HY_TEST_FULL": "0"}
UNOPTIMISED = {"HY_AS_OPTIONS": "-cl-opt-disable"}
DIALECT = test_program("device_dialect")


def conformance(*cases: str) -> list[Job]:
    """Of the core cases; all, unless some are named."""
    options = ("--tier=core", "--timeout=3000", *(f"--only={case}" for case in cases))
    mdrun = (HALYARD, "mdrun", "-device", "opencl", "-notunepme")
    command = (sys.executable, str(CHECK_MD), *options, "--", *mdrun)
    return [Job("check-md", command)] if CHECK_MD.exists() else []


def everything() -> list[Job]:
    return [*conformance(), *test_programs(of_blas=True)] if FULL else []


class Intel(Case):
    def setUp(self) -> None:
        super().setUp()
        needs_installed("intel")

    def passes(self, disguise: Environment, *jobs: Job) -> None:
        """A cache knows nothing of disguises, so each gets a new one."""
        cache = Path(tempfile.mkdtemp(dir=self.folder))
        for job in jobs:
            with self.subTest(job.name):
                status, said, _ = run(job, cache, INTEL, disguise, ON_OPENCL)
                self.assertEqual(status, 0, re.sub(r"(?m)^(pass|\[ +(RUN|OK)) .*\n", "", said))

    def test_as_it_is(self) -> None:
        self.passes({}, DIALECT, *conformance("argon", "tpr-2020"), *everything())

    def test_with_small_limits(self) -> None:
        self.passes(SMALL_GPU, test_program("lincs"), *everything())

    @unittest.skipUnless(FULL, "slow")
    def test_every_method_with_small_limits(self) -> None:
        """With an empty cache, each run compares its first forces with the CPU's."""
        self.passes(SMALL_GPU, *simulations_for_each_kernel("opencl", 20, self.folder))
        self.passes(SMALL_GPU, *test_programs(of_blas=False))

    @unittest.skipUnless(FULL, "slow")
    def test_every_method_with_subgroups_of_64(self) -> None:
        self.passes(WIDE_GPU | UNOPTIMISED, *simulations_for_each_kernel("opencl", 20, self.folder))

    def test_with_kernels_that_allow_smaller_groups_than_the_device(self) -> None:
        jobs = [device_test("opencl"), *test_programs(of_blas=True)]
        self.passes(SMALL_GPU | SMALL_KERNELS, *(jobs if FULL else [test_program("blas", "s")]))

    def with_subgroups(self, disguise: Environment) -> None:
        self.passes(disguise, DIALECT)
        if FULL:
            self.passes(disguise, *conformance("amber-all-bonds"), test_program("blas", "sz"))
            self.passes(disguise | UNOPTIMISED, *conformance())

    def test_with_subgroups_of_64(self) -> None:
        self.with_subgroups(WIDE_GPU)

    def test_with_the_khronos_extensions_but_no_opencl_c_2(self) -> None:
        self.with_subgroups(KHRONOS_GPU)

    def test_the_extensions_are_used_only_if_subgroups_are_32_wide(self) -> None:
        """First only the extensions compile; then the compiler ignores the width it reports."""
        no_slots = {"HY_AS_MISREADING": "#define hy_slots_barrier|#error"}
        self.passes(KHRONOS_GPU | no_slots, DIALECT)
        self.passes(AS_GPU | {"HY_AS_WAVEFRONT": "32", "HY_AS_LANES": "16"}, DIALECT)
