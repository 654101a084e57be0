"""What the tests of the Python package share."""

import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

import halyard
import numpy as np
from numpy.typing import ArrayLike, NDArray

ROOT = Path(__file__).resolve().parents[2]
INPUTS = ROOT / "tests/run/inputs"
ON: dict[str, Any] = {"device": os.environ.get("HY_TEST_DEVICE", "cpu"), "threads": 1}
long = unittest.skipUnless(os.environ.get("HY_TEST_FULL"), "it is long; set HY_TEST_FULL=1")

Array = NDArray[Any]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def assert_close(self, found: ArrayLike, expected: ArrayLike, tolerance: float) -> None:
        """Relative to the size of the whole array."""
        error = np.linalg.norm(np.subtract(found, expected, dtype=float))
        size = np.linalg.norm(np.asarray(expected, float))
        self.assertLessEqual(float(error), tolerance * float(size))

    def assert_same_state(self, a: halyard.Simulation, b: halyard.Simulation) -> None:
        self.assertEqual(a.current_step, b.current_step)
        np.testing.assert_array_equal(a.velocities, b.velocities)
        np.testing.assert_array_equal(a.box, b.box)


def argon() -> halyard.Simulation:
    return halyard.Simulation(INPUTS / "argon-120.tpr", **ON)


def peptide() -> halyard.Simulation:
    return halyard.Simulation(INPUTS / "peptide.tpr", **ON)


def gas(count: int, **options: Any) -> halyard.Builder:
    """Atoms of 10 u that do not interact."""
    builder = halyard.Builder(np.full(count, 10.0), np.zeros(count))
    for name, value in {"coulombtype": "cut-off", "comm-mode": "none", **options}.items():
        builder.set(name.replace("_", "-"), value)
    return builder
