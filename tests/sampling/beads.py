"""Two beads that feel only springs, whose stiffness follows restraint-lambdas."""

import math
import shutil
import unittest

from catalogue import parse
from gromacs import GMX, gmx
from harness import Case

BOLTZMANN = 0.00831446261815324
KT = 300 * BOLTZMANN
FREEDOM = 6
LAMBDAS = (0, 0.3, 1)
DEFAULTS = (
    "dt 0.02; tc-grps System; ref-t 300; tau-t 0.2; ld-seed 1; comm-mode none; nstlog 0; "
    "nstcalcenergy 100; nstenergy 100; verlet-buffer-tolerance -1; rlist 1; nstlist 100; "
    "refcoord-scaling com"
)
STATES = (
    f"restraint-lambdas {' '.join(map(str, LAMBDAS))}; init-lambda-state 0; "
    "calc-lambda-neighbors -1; nstcalcenergy 5; nstdhdl 50"
)
FILES = {
    "topol.top": """
[ defaults ]
1 2
[ atomtypes ]
X 30 0 A 0 0
[ moleculetype ]
X 0
[ atoms ]
1 X 1 X X 1 0
[ position_restraints ]
1 1 100 100 100 300 300 300
[ system ]
Beads
[ molecules ]
X 2
""",
    "conf.gro": """Beads
2
    1X        X    1   1.000   1.000   1.000  0.5000 -0.3000  0.2000
    2X        X    2   2.000   2.000   2.000 -0.1000  0.4000  0.3000
4 4 4
""",
    "index.ndx": "[ System ]\n1 2\n[ First ]\n1\n",
}


def stiffness(state: int) -> float:
    return 100 + 200 * LAMBDAS[state]


def free_energy(state: int, freedom: int = FREEDOM) -> float:
    """In kT, of that many of the beads' coordinates."""
    return freedom / 2 * math.log(stiffness(state) / stiffness(0))


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class Beads(Case):
    def prepare(self, options: str, name: str = "md") -> None:
        """Makes name.tpr from options like those of the catalogue."""
        settings = parse(f"{DEFAULTS}; {options}")
        mdp = "".join(f"{option} = {value}\n" for option, value in settings.items())
        for file, text in (FILES | {"grompp.mdp": mdp}).items():
            (self.folder / file).write_text(text)
        (self.folder / name).parent.mkdir(exist_ok=True)
        gmx(self.folder, "grompp", "-n", "-r", "conf", "-o", name, "-maxwarn", "9")

    def rows(self, name: str) -> list[list[float]]:
        lines = self.text(name).splitlines()
        return [[float(word) for word in line.split()] for line in lines if line[0] not in "#@"]
