"""The tutorial's commands as they stand in its page, on shorter runs."""

import os
import re
import shutil
import unittest
from pathlib import Path

from gromacs import GMX
from harness import FULL, HALYARD, Case

SOURCE = Path(__file__).resolve().parents[2]


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
@unittest.skipUnless(FULL, "set HY_TEST_FULL=1 to run twenty windows")
class Tutorial(Case):
    def test_from_the_structure_to_the_page(self) -> None:
        shutil.copytree(SOURCE / "examples/tutorial", self.folder, dirs_exist_ok=True)
        (self.folder / "window.mdp").write_text(self.text("window.mdp").replace("50000", "6000"))
        blocks = re.findall(
            r"```sh\n(.*?)```", (SOURCE / "docs/tutorial.md").read_text(), re.DOTALL
        )
        folders = [str(Path(str(shutil.which(program))).parent) for program in (HALYARD, GMX)]
        path = os.pathsep.join([*folders, os.environ["PATH"]])
        self.execute(["bash", "-ec", "".join(blocks)], env=os.environ | {"PATH": path})
        self.assertIn("20 windows from 0.25 to 0.725 nm", self.text("report.html"))
        self.assertIn("Free-energy profile", self.text("report.csv"))
