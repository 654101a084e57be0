"""Oclgrind, a simulator of an OpenCL GPU, finds no race and no bad access.

It takes the smallest jobs that between them launch every kernel that any job does. It is slow, so
without HY_TEST_FULL=1 those are only simulations of a few dozen atoms.
"""

import re
import unittest

from harness import FULL, Case
from implementations import DISGUISE, OCLGRIND_LIBRARY, SMALL_LIMITS, Environment, idle_gpu, needs
from sweep import Job, kernel_files, rehearse, run, simulations, test_programs

STEPS = 1
SMALL_INPUT_BYTES = 6000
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
        needs(OCLGRIND_LIBRARY.exists(), "Oclgrind")
        (self.folder / "oclgrind.icd").write_text(f"{OCLGRIND_LIBRARY}\n")

    def grind(self, job: Job, *settings: Environment, **limit: int) -> tuple[int, str]:
        oclgrind = {
            "OCL_ICD_VENDORS": str(self.folder),
            "OCLGRIND_DATA_RACES": "1",
            "OCLGRIND_MAX_ERRORS": "3",
            "HALYARD_CHECK_FORCES": "0",
            "HY_TEST_DEVICE": "opencl",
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
        uses = rehearse(job, self.folder / "idle", idle_gpu(61))
        return bool({use.kernel for use in uses if use.group} - launched)

    def test_simulations(self) -> None:
        for idle, job in zip(simulations("cuda", STEPS), simulations("opencl", STEPS), strict=True):
            if (FULL or job.size < SMALL_INPUT_BYTES) and self.adds_kernels(idle):
                status, said = self.grind(job)
                with self.subTest(job.name):
                    # Some tests' inputs are meant to fail, but not for the device's sake.
                    self.assertFalse(status != 0 and re.search("OCLGRIND|kernel|launch", said), said)
        self.assertIn("hy_pair_search", launched)

    @unittest.skipUnless(FULL, "slow")
    def test_the_blas(self) -> None:
        for job in test_programs(of_blas=True):
            self.grind(job, GLANCE, seconds=TEST_PROGRAM_SECONDS)
            self.grind(job, seconds=TEST_PROGRAM_SECONDS)

    @unittest.skipUnless(FULL, "slow")
    def test_the_other_test_programs(self) -> None:
        for job in test_programs(of_blas=False):
            if self.adds_kernels(job):
                self.grind(job, seconds=TEST_PROGRAM_SECONDS)
