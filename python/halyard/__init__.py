"""Molecular dynamics on CUDA, OpenCL and the CPU. Units are nm, ps, kJ/mol, K, bar, u and e."""

from halyard._library import version as _version
from halyard.builder import Builder, Listed
from halyard.dlpack import DeviceArray
from halyard.errors import (
    DeviceError,
    Error,
    FileError,
    InvalidError,
    OutOfMemoryError,
    SimulationWarning,
    UnstableError,
    UnsupportedError,
)
from halyard.simulation import Simulation

__version__ = _version()
__all__ = [
    "Builder",
    "DeviceArray",
    "DeviceError",
    "Error",
    "FileError",
    "InvalidError",
    "Listed",
    "OutOfMemoryError",
    "Simulation",
    "SimulationWarning",
    "UnstableError",
    "UnsupportedError",
]
