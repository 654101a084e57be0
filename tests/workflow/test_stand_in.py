"""The stand-in for gmx, in front of a mock that only says how it was called."""

import os
import shutil
from pathlib import Path

from harness import DEVICE, HALYARD, Case

STAND_IN = Path(HALYARD).resolve().parent.parent / "libexec" / "halyard" / "gmx"


class StandIn(Case):
    def setUp(self) -> None:
        super().setUp()
        self.tools = self.folder / "tools"
        self.mock = self.folder / "a b" / "gmx"
        self.tools.mkdir()
        self.mock.parent.mkdir()
        for tool in ("bash", "dirname", "readlink"):
            (self.tools / tool).symlink_to(str(shutil.which(tool)))
        self.mock.write_text('#!/bin/sh\nprintf "[%s]" real "$@"\necho\nexit ${STATUS:-0}\n')
        self.mock.chmod(0o755)

    def gmx(self, *args: str, status: int = 0, gromacs: bool = True, **variables: str) -> str:
        folders = [STAND_IN.parent, self.tools, STAND_IN.parent] + [self.mock.parent] * gromacs
        path = os.pathsep.join(map(str, folders))
        return self.execute(["gmx", *args], status, env=os.environ | variables | {"PATH": path})

    def test_mdrun_goes_to_halyard_with_the_options_before_it(self) -> None:
        self.place("argon-120", "a run.tpr")
        args = ["-s", "a run", "-nsteps", "2", "-ntomp", "1", "-device", DEVICE, "-quiet"]
        for _ in range(2):
            self.gmx("-nobackup", "-nocopyright", "-quiet", "mdrun", *args)
        self.assertIn("Halyard", self.text("md.log"))
        self.assertNotIn("#md.log.1#", self.names())
        self.assertIn("missing.tpr", self.gmx("mdrun", "-s", "missing", status=1))
        self.assertIn("Usage: halyard mdrun", self.gmx("help", "mdrun"))

    def test_other_tools_go_to_gromacs_untouched(self) -> None:
        printed = self.gmx("-quiet", "grompp", "-o", "mdrun", "", "* $x", status=3, STATUS="3")
        self.assertEqual(printed, "[real][-quiet][grompp][-o][mdrun][][* $x]\n")
        self.assertEqual(self.gmx(), "[real]\n")
        self.assertEqual(self.gmx("grompp", "-version"), "[real][grompp][-version]\n")
        self.assertIn("[real]", self.gmx("energy", gromacs=False, HALYARD_GMX=str(self.mock)))

    def test_version_is_that_of_gromacs_and_names_halyard(self) -> None:
        for args in (["-version"], ["-nobackup", "--version"], ["mdrun", "-version"]):
            self.assertRegex(self.gmx(*args), r"^\[real\]\[-version\]\nmdrun: +halyard \d")

    def test_without_gromacs(self) -> None:
        self.assertRegex(self.gmx("-version", gromacs=False), r"GROMACS version: +2026 .*Halyard")
        self.assertIn("HALYARD_GMX", self.gmx("grompp", status=1, gromacs=False))
