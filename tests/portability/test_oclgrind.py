"""Oclgrind, a simulator of an OpenCL GPU, finds no race and no bad access.

It takes the smallest jobs that between them launch every kernel that any job does. It is slow, so
without HY_TEST_FULL=1 it takes only the first.
"""

import itertools
import re
import unittest

from harness import FULL, Case
from implementations import DISGUISE, OCLGRIND_LIBRARY, SMALL_LIMITS, Environment, needs_installed
from sweep import Job, kernel_files, launches_of, run, simulations_for_each_kernel, test_programs

STEPS = 1
TEST_PROGRAM_SECONDS = 600  # They would take days to finish.

# Oclgrind cannot load the 128-bit integers that the optimiser makes. With only the first and the
# last group of each launch, a test soon fails and makes way for the next.
GLANCE = {"OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable", "OCLGRIND_QUICK": "1"}

launched: set[str] = set()


def tearDownModule() -> None:
    if FULL:
        print("Not launched:", *sorted(set().union(*kernel_files().values()) - launched))


class Oclgrind(Case):
    def setUp(self) -> None:
        super().setUp()
        needs_installed("oclgrind")
        (self.folder / "oclgrind.icd").write_text(f"{OCLGRIND_LIBRARY}\n")

    def grind(self, job: Job, *settings: Environment, **limit: int) -> tuple[int, str]:
        oclgrind = {
            "OCL_ICD_VENDORS": str(self.folder),
            "OCLGRIND_DATA_RACES": "1",
            "OCLGRIND_MAX_ERRORS": "3",
            "HALYARD_CHECK_FORCES": "0",
            "HY_TEST_DEVICE": "opencl",
            "HY_TEST_FULL": "0",
            # It cannot load what the compiler makes of an inlined function's restricted pointers.
            "HY_AS_OPTIONS": "-Drestrict=",
        }
        cache = self.folder / str(len(settings))
        status, said, uses = run(job, cache, oclgrind, DISGUISE, SMALL_LIMITS, *settings, **limit)
        launched.update(use.kernel for use in uses)
        with self.subTest(job.name):
            finding = re.search(r"(?m)^.*\n\s+Kernel: ", said)
            if finding:
                self.fail(said[finding.start() :][:2000])
        return status, said

    def adds_kernels(self, job: Job) -> bool:
        return bool({kernel for _, kernel in launches_of(job, self.folder)} - launched)

    def test_simulations(self) -> None:
        jobs = simulations_for_each_kernel("opencl", STEPS, self.folder)
        for job in jobs if FULL else itertools.islice(jobs, 1):
            status, said = self.grind(job)
            unloadable = re.search(r"llvm.experimental.noalias.*\n.*kernel '(\w+)'", said)
            if unloadable:
                print("Oclgrind cannot load", unloadable[1])
                continue
            with self.subTest(job.name):
                self.assertEqual(status, 0, said)
        self.assertIn("hy_pair_search", launched)

    @unittest.skipUnless(FULL, "slow")
    def test_the_blas(self) -> None:
        for job in test_programs(of_blas=True):
            if self.adds_kernels(job):
                self.grind(job, GLANCE, seconds=TEST_PROGRAM_SECONDS)
                self.grind(job, seconds=TEST_PROGRAM_SECONDS)

    @unittest.skipUnless(FULL, "slow")
    def test_the_other_test_programs(self) -> None:
        for job in test_programs(of_blas=False):
            if self.adds_kernels(job):
                self.grind(job, seconds=TEST_PROGRAM_SECONDS)
