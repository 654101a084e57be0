"""The kernels on Intel's OpenCL for CPUs: as it is, and disguised as two kinds of GPU.

HY_TEST_FULL=1 adds the core conformance cases and all the tests of the BLAS.
"""

import shutil
import sys

from harness import FULL, HALYARD, Case
from implementations import (
    AS_GPU,
    BUILD,
    INSTALLED,
    INTEL,
    SMALL_LIMITS,
    Environment,
    needs,
)
from sweep import CHECK_MD, Job, device_test, run, test_programs

# Subgroups of 64, where ours go through local memory.
AMD_GPU = AS_GPU | SMALL_LIMITS | {"HY_AS_WAVEFRONT": "64", "HY_AS_LANES": "64"}
# Subgroups of 32 from the Khronos extensions, OpenCL C 3.0 but not 2.0, and kernels that are allowed
# smaller groups than the device.
INTEL_GPU = AS_GPU | SMALL_LIMITS | {"HY_AS_NO_C2": "1", "HY_AS_KERNEL_GROUP": "64"}


def test_program(name: str, *args: str) -> Job:
    return Job(name, (str(BUILD / f"tests/test_{name}"), *args))


def conformance(*selection: str) -> list[Job]:
    command = (sys.executable, str(CHECK_MD), *selection, "--", HALYARD, "mdrun")
    return [Job("check-md", (*command, "-device", "opencl"))] if CHECK_MD.exists() else []


class Intel(Case):
    def setUp(self) -> None:
        super().setUp()
        needs((INSTALLED / "intel/installed").exists(), "Intel's OpenCL")

    def passes(self, jobs: list[Job], disguise: Environment) -> None:
        for job in jobs:
            with self.subTest(job.name):
                status, said, _ = run(job, self.folder, INTEL, disguise, {"HY_TEST_DEVICE": "opencl"})
                self.assertEqual(status, 0, said[-4000:])

    def check(self, disguise: Environment, *quick: Job) -> None:
        jobs = [test_program("device_dialect"), *quick]
        if FULL:
            jobs += [device_test("opencl"), *conformance("--tier", "core")]
            jobs += test_programs(of_blas=True)
        self.passes(jobs, disguise)

    def test_as_it_is(self) -> None:
        self.check({}, *conformance("--only", "argon", "--only", "tpr-2020"))

    def test_as_an_amd_gpu(self) -> None:
        self.check(AMD_GPU, test_program("lincs"), *conformance("--only", "tpr-2020"))

    def test_as_an_intel_gpu(self) -> None:
        self.check(INTEL_GPU, device_test("opencl"), test_program("blas", "s"))

    def test_subgroups_come_from_the_extensions_only_if_they_are_32_wide(self) -> None:
        """First only the extensions compile; then the compiler ignores the width it reports."""
        dialect = [test_program("device_dialect")]
        no_slots = {"HY_AS_MISREADING": "#define hy_slots_barrier|#error"}
        self.passes(dialect, INTEL_GPU | no_slots)
        shutil.rmtree(self.folder / "cache")
        self.passes(dialect, AS_GPU | {"HY_AS_WAVEFRONT": "32", "HY_AS_LANES": "16"})
