"""Drivers that offer less than ours, or compute wrongly. PoCL or nothing does the work."""

import re

from catalogue import STATES, make_input, needs_gromacs
from harness import HALYARD, Case
from implementations import (
    AS_GPU,
    DISGUISE,
    STAND_INS,
    Environment,
    environment,
    idle_gpu,
    needs,
    nvrtc,
)
from sweep import device_test, rehearse

POCL = {"OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"}
# PoCL's LLVM gives a replica's thread a signal stack, which the sanitizer would take for its own.
POCL["ASAN_OPTIONS"] = "use_sigaltstack=0"


class DriverCase(Case):
    def halyard(self, args: str, *settings: Environment, status: int = 0) -> str:
        env = environment(self.folder, POCL, *settings)
        return self.execute([HALYARD, *args.split()], status, env=env)


class OpenclChoice(DriverCase):
    def setUp(self) -> None:
        super().setUp()
        needs("opencl:0   GPU" in self.halyard("devices", AS_GPU), "PoCL with layers")

    def test_a_device_of_several_types_is_listed_once(self) -> None:
        listing = self.halyard("devices", DISGUISE, {"HY_AS_TYPE": "14"})
        self.assertEqual(re.findall(r"(?m)^opencl:\d+", listing), ["opencl:0"])

    def test_a_gpu_that_cannot_simulate_is_passed_over(self) -> None:
        for name in ("md.tpr", "a/md.tpr", "b/md.tpr"):
            self.place("argon-120", name)
        run = "mdrun -deffnm md -nsteps 2 -ntomp 1"
        for extension, lack in (("cl_khr_fp64", "double"), ("cl_khr_int64_base_atomics", "64-bit")):
            laptop = AS_GPU | {"HY_AS_WITHOUT": extension}
            self.assertRegex(self.halyard("devices", laptop), f"lacks {lack}")
            for args in (run, f"{run} -multidir a b"):
                said = self.halyard(args, laptop)
                self.assertIn("on cpu", said)
                self.assertIn(f"lacks {lack}", said)
            self.assertIn(lack, self.halyard(f"{run} -device opencl:0", laptop, status=1))


class FirstUse(DriverCase):
    RUN = "mdrun -device opencl -s md.tpr -nsteps 20"

    def setUp(self) -> None:
        super().setUp()
        needs("opencl:0   GPU" in self.halyard("devices", AS_GPU), "PoCL with layers")
        self.place("argon-120")

    def launches(self, name: str, *settings: Environment) -> int:
        log = {"HY_KERNEL_LOG": f"{name}.kernels"}
        self.halyard(f"{self.RUN} -deffnm {name}", DISGUISE, log, *settings)
        return self.text(f"{name}.kernels").count("\thy_pair_forces\t")

    def test_it_compares_once_and_changes_no_result(self) -> None:
        unchecked = self.launches("unchecked", {"HALYARD_CHECK_FORCES": "0"})
        self.assertGreater(self.launches("first"), unchecked)
        self.assertEqual(self.launches("second"), unchecked)
        self.assert_same_outputs("first", "second", "edr gro")

    def test_a_coarse_square_root_stops_every_run(self) -> None:
        """Twelve bits, as Intel's native_rsqrt has, and only in steps without energies."""
        exact = "hy_fast_rsqrt(SUMS"
        fault = {"HY_AS_MISREADING": f"{exact}|(SUMS ? 1.0f : 1.0001f) * {exact}"}
        for _ in range(2):
            said = self.halyard(f"{self.RUN} -deffnm md", DISGUISE, fault, status=1)
            self.assertRegex(
                said, "wrong results: the short-range pair forces differ.* -device cpu"
            )
        self.assertEqual({name for name in self.names() if "/" not in name}, {"md.tpr"})

    def test_a_wrong_energy_is_named(self) -> None:
        fault = {"HY_AS_MISREADING": "HY_TERM_LJ, t->lj|HY_TERM_LJ, 1.01 * t->lj"}
        said = self.halyard(f"{self.RUN} -deffnm md", DISGUISE, fault, status=1)
        self.assertIn("wrong results: the term 'LJ (SR)'", said)


class Cuda(DriverCase):
    def test_a_gpu_that_computes_nothing_is_found_out(self) -> None:
        self.place("peptide")
        said = self.halyard("mdrun -deffnm md", idle_gpu(86), status=1)
        self.assertIn("gives wrong results", said)
        report = self.halyard("devices --test", idle_gpu(86), status=1)
        self.assertIn("Compiler    NVRTC 13.0", report)
        self.assertNotIn("passed", report)
        self.assertRegex(report, r"cuda:0 failed \d+ checks")

    @needs_gromacs
    def test_even_without_the_check_it_crashes_no_run(self) -> None:
        make_input(self.folder, STATES)
        unchecked = idle_gpu(86) | {"HALYARD_CHECK_FORCES": "0"}
        said = self.halyard("mdrun -deffnm md", unchecked, status=1)
        self.assertIn("did not compute the energies of step 0", said)

    def test_an_nvrtc_that_cannot_compile_is_passed_over(self) -> None:
        self.place("argon-120")
        broken = idle_gpu(86) | {"HY_AS_BROKEN": "1", "CUDA_HOME": str(self.folder)}
        said = self.halyard("mdrun -deffnm md -nsteps 2 -ntomp 1", broken)
        self.assertRegex(said, "(?s)on cpu.*no working NVRTC.*libnvrtc-builtins")

    def test_nvrtc_in_cuda_home_finds_its_builtins(self) -> None:
        """This one has no run path of its own, like that of NVIDIA's installer."""
        library = nvrtc("oldest")
        needs(library, "NVRTC 11")
        assert library
        old_driver = {
            "LD_LIBRARY_PATH": str(STAND_INS / "idle_cuda"),
            "HY_AS_CUDA": "11040",
            "HY_AS_ARCH": "80",
            "CUDA_HOME": str(library.parent.parent),
        }
        self.assertRegex(self.halyard("devices", old_driver), r"(?m)^cuda:0 +GPU")

    def test_wgmma_needs_nvrtc_12(self) -> None:
        for major in (11, 12):
            uses = rehearse(device_test("cuda"), self.folder / str(major), idle_gpu(90, major))
            files = {use.file for use in uses}
            self.assertIn("gemm_mma", files)
            self.assertEqual(any("wgmma" in file for file in files), major == 12)
