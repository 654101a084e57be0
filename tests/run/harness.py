"""Runs the program that HALYARD names, in a scratch folder, on the device in HY_TEST_DEVICE."""

import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

INPUTS = Path(__file__).resolve().parent / "inputs"
HALYARD = os.environ.get("HALYARD", "halyard")
DEVICE = os.environ.get("HY_TEST_DEVICE") or "cpu"
FULL = os.environ.get("HY_TEST_FULL") == "1"
MDRUN = [HALYARD, "mdrun", "-device", DEVICE, "-ntomp", "1"]
PATIENCE = 600  # Seconds after which something counts as hanging.

# The user's settings for GROMACS and OpenMP would change what the programs under test do.
for variable in list(os.environ):
    if re.match(r"GMX.|(G?OMP|KMP)_", variable) and variable != "OMP_WAIT_POLICY":
        del os.environ[variable]


class Case(unittest.TestCase):
    # Only the input's own PME can be compared with GROMACS term by term.
    splitting: tuple[str, ...] = ("-notunepme",)

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="halyard-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def place(self, source: str, name: str = "md.tpr") -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(INPUTS / f"{source}.tpr", self.folder / name)

    def execute(self, command: list[str], status: int = 0, **options: Any) -> str:
        """Checks the exit status, and returns all that was printed."""
        result = subprocess.run(
            command,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
            **options,
        )
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}")
        self.assertNotIn("Sanitizer", result.stdout)
        return str(result.stdout)

    def mdrun(self, args: str, status: int = 0, **options: Any) -> str:
        return self.execute([*MDRUN, *self.splitting, *args.split()], status, **options)

    def refuses(self, args: str, *words: str) -> None:
        """The run fails with these words, and changes no file."""
        before = self.contents()
        message = self.mdrun(args, status=1)
        for word in words:
            self.assertIn(word, message)
        self.assertTrue(self.contents() == before, "files changed")

    def start(self, args: str, launcher: tuple[str, ...] = ()) -> "subprocess.Popen[bytes]":
        process = subprocess.Popen(
            [*launcher, *MDRUN, *self.splitting, *args.split()],
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def wait_until(self, process: "subprocess.Popen[bytes]", ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not ready():
            self.assertIsNone(process.poll(), "the run ended")
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def size(self, name: str) -> int:
        path = self.folder / name
        return path.stat().st_size if path.exists() else 0

    def text(self, name: str) -> str:
        return (self.folder / name).read_text()

    def names(self) -> set[str]:
        return set(self.contents())

    def contents(self) -> dict[str, bytes]:
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in files}

    def assert_same_outputs(self, a: str, b: str, kinds: str = "xtc trr edr gro") -> None:
        for kind in kinds.split():
            first, second = ((self.folder / f"{name}.{kind}").read_bytes() for name in (a, b))
            self.assertTrue(first and first == second, f"{a}.{kind} and {b}.{kind} differ")


class DefaultCase(Case):
    """Runs with the splitting of the electrostatics that users get."""

    splitting = ()
