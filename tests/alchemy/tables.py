"""What the free-energy tests share."""

import shutil
import unittest

from gromacs import GMX, gmx
from harness import Case


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class AlchemyCase(Case):
    def grompp(self, name: str, settings: dict[str, object], *args: str) -> None:
        """Makes name.tpr from topol.top and conf.gro."""
        (self.folder / name).parent.mkdir(exist_ok=True)
        lines = [f"{option} = {value}\n" for option, value in settings.items()]
        (self.folder / f"{name}.mdp").write_text("".join(lines))
        gmx(self.folder, "grompp", "-f", name, "-o", name, "-r", "conf", "-maxwarn", "9", *args)

    def rows(self, name: str) -> list[list[float]]:
        lines = self.text(name).splitlines()
        return [[float(word) for word in line.split()] for line in lines if line[0] not in "#@"]

    def labels(self, name: str) -> list[str]:
        """The subtitle and the legends."""
        return [line for line in self.text(name).splitlines() if line.startswith("@ s")]
