"""The environments in which a program meets another driver, real or pretended.

The real ones come from tools/install-implementations, and the stand-ins from this folder.
"""

import os
import unittest
from pathlib import Path

from harness import HALYARD

BUILD = Path(HALYARD).resolve().parent.parent
INSTALLED = BUILD / "implementations"
STAND_INS = BUILD / "stand-ins"

Environment = dict[str, str]

# The sanitizers load a C++ library first, and the system's is too old for Intel's driver.
INTEL = {
    "OCL_ICD_VENDORS": str(INSTALLED / "intel/etc/OpenCL/vendors"),
    "LD_LIBRARY_PATH": str(INSTALLED / "intel/c++"),
}
OCLGRIND_LIBRARY = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
DISGUISE = {"OPENCL_LAYERS": str(STAND_INS / "disguise/libdisguise.so")}
AS_GPU = DISGUISE | {"HY_AS_TYPE": "4"}
# The least that AMD's and Apple's GPUs offer.
SMALL_LIMITS = {"HY_AS_GROUP": "256", "HY_AS_LOCAL": "32768"}

# The most shared memory for a group, by compute capability, from the CUDA programming guide.
NVIDIA_KILOBYTES = {61: 48, 70: 96, 75: 64, 80: 163, 86: 99, 89: 99, 90: 227, 100: 227, 120: 99}


def nvrtc(which: str) -> Path | None:
    """The library of "oldest", "debian", "12.0", "12.9" or "newest"."""
    return min((INSTALLED / f"nvrtc-{which}").rglob("libnvrtc.so.*"), default=None)


def idle_gpu(arch: int, nvrtc_major: int = 13) -> Environment:
    """An NVIDIA GPU that compiles and runs nothing."""
    return {
        "LD_LIBRARY_PATH": f"{STAND_INS}/idle_cuda:{STAND_INS}/idle_nvrtc",
        "HY_AS_ARCH": str(arch),
        "HY_AS_LOCAL": str(NVIDIA_KILOBYTES[arch] << 10),
        "HY_AS_NVRTC": str(nvrtc_major),
    }


def environment(folder: Path, *settings: Environment) -> Environment:
    """With Halyard's cache in `folder`, to keep what stand-ins make from the user's. PoCL's own
    cache goes by the text that it is given, and stays where it is."""
    caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    merged = {"POCL_CACHE_DIR": f"{caches}/pocl/kcache", "OPENBLAS_NUM_THREADS": "1"} | os.environ
    merged |= {"XDG_CACHE_HOME": str(folder / "cache"), "HALYARD_CACHE_DIR": ""}
    for setting in settings:
        merged |= setting
    return merged


def needs(present: object, what: str) -> None:
    if not present:
        print(f"SKIPPED: {what} is missing; run tools/install-implementations", flush=True)
        raise unittest.SkipTest(what)


def needs_installed(name: str) -> None:
    needs((INSTALLED / name / "installed").exists(), name)
