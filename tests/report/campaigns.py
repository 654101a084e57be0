"""Small campaigns whose answers are known, and reading their reports."""

import csv
import math
import shutil
import unittest
from dataclasses import dataclass

from gromacs import GMX, gmx
from harness import HALYARD, Case

KT = 0.00831446261815324 * 300
STIFFNESS = (400, 3200)  # Of the spring on each atom, in states A and B.
ATOMS = 4
LAMBDA_EXACT = 1.5 * ATOMS * KT * math.log(STIFFNESS[1] / STIFFNESS[0])

SPRINGS = f"""
[ defaults ]
1 2
[ atomtypes ]
X 30 0 A 0 0
[ moleculetype ]
X 0
[ atoms ]
1 X 1 X X 1 0 30
[ position_restraints ]
1 1 {" ".join(3 * [str(STIFFNESS[0])] + 3 * [str(STIFFNESS[1])])}
[ system ]
Springs
[ molecules ]
X {ATOMS}
"""

# A chain of four atoms, whose only torsion energy is 5 (1 + cos(phi - 40)).
CHAIN = """
[ defaults ]
1 2
[ atomtypes ]
X 30 0 A 0 0
[ moleculetype ]
X 3
[ atoms ]
1 X 1 X A 1 0
2 X 1 X B 2 0
3 X 1 X C 3 0
4 X 1 X D 4 0
[ bonds ]
1 2 1 0.3 4000
2 3 1 0.3 4000
3 4 1 0.3 4000
[ angles ]
1 2 3 1 90 200
2 3 4 1 90 200
[ dihedrals ]
1 2 3 4 1 40 5 1
[ system ]
Chain
[ molecules ]
X 1
"""
POSITIONS = ((1, 1, 1), (1.3, 1, 1), (1.3, 1.3, 1), (1.6, 1.3, 1))

Settings = dict[str, object]
LANGEVIN: Settings = {
    "integrator": "sd",
    "nsteps": 5000,
    "dt": 0.02,
    "tc-grps": "System",
    "tau-t": 0.2,
    "ref-t": 300,
    "gen-vel": "yes",
    "gen-seed": 1,
    "nstcalcenergy": 5,
    "nstenergy": 50,
    "nstlog": 0,
    "comm-mode": "none",
    "verlet-buffer-tolerance": -1,
    "rlist": 1,
    "nstlist": 50,
}
ALCHEMY: Settings = {
    "free-energy": "yes",
    "nstdhdl": 5,
    "restraint-lambdas": "0 0.15 0.45 1",
    "calc-lambda-neighbors": -1,
}
UMBRELLA: Settings = {
    "pull": "yes",
    "pull-nstxout": 2,
    "pull-nstfout": 2,
    "pull-group1-name": "A",
    "pull-coord1-groups": "0 1",
    "pull-coord1-geometry": "direction",
    "pull-coord1-vec": "0 0 1",
    "pull-coord1-origin": "1 1 1",
    "pull-coord1-k": 1000,
}
DIHEDRAL: Settings = {
    "dt": 0.01,
    "pull": "yes",
    "pull-nstxout": 2,
    "pull-ngroups": 4,
    **{f"pull-group{i + 1}-name": name for i, name in enumerate("ABCD")},
    "pull-coord1-groups": "1 2 2 3 3 4",
    "pull-coord1-geometry": "dihedral",
    "pull-coord1-k": 8,
}


def torsion(degrees: float) -> float:
    return 5 * (1 + math.cos(math.radians(degrees - 40)))


@dataclass
class Row:
    kind: str
    source: str
    quantity: str
    series: str
    at: float
    value: float
    error: float
    unit: str
    note: str


class Table(list[Row]):
    def find(self, quantity: str, series: str | None = None) -> list[Row]:
        return [r for r in self if r.quantity == quantity and series in (None, r.series)]

    def one(self, quantity: str) -> Row:
        (row,) = self.find(quantity)
        return row

    def problems(self) -> list[str]:
        return [f"{r.quantity}: {r.source}: {r.note}" for r in self if r.kind == "problem"]


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class CampaignCase(Case):
    seed = 0

    def system(self, topology: str, more_groups: str = "") -> None:
        atoms = [
            f"{1:5d}X    {name:>5}{i + 1:5d}" + "".join(f"{x:8.3f}" for x in POSITIONS[i])
            for i, name in enumerate("ABCD")
        ]
        groups = "".join(f"[ {name} ]\n{i + 1}\n" for i, name in enumerate("ABCD"))
        (self.folder / "conf.gro").write_text("\n".join(["X", "4", *atoms, "3 3 3", ""]))
        (self.folder / "topol.top").write_text(topology)
        (self.folder / "index.ndx").write_text(f"[ System ]\n1 2 3 4\n{groups}{more_groups}")

    def grompp(self, name: str, settings: Settings) -> None:
        """Makes name.tpr, with a seed of its own."""
        self.seed += 1
        lines = [f"{k} = {v}\n" for k, v in (LANGEVIN | {"ld-seed": self.seed} | settings).items()]
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "grompp.mdp").write_text("".join(lines))
        gmx(self.folder, "grompp", "-o", f"./{name}.tpr", "-r", "conf", "-n", "-maxwarn", "9")

    def windows(self, folder: str, option: str, values: list[float], settings: Settings) -> str:
        """Makes folder/0/md.tpr and so on, and returns mdrun's arguments for them."""
        for i, value in enumerate(values):
            self.grompp(f"{folder}/{i}/md", settings | {option: value})
        return "-deffnm md -multidir " + " ".join(f"{folder}/{i}" for i in range(len(values)))

    def report(self, *args: str) -> Table:
        self.execute([HALYARD, "report", *args, "-o", "report.csv"])
        with open(self.folder / "report.csv", newline="", encoding="utf-8") as file:
            _, *rows = csv.reader(file, strict=True)
        (self.folder / "report.csv").unlink()
        return Table(
            Row(r[0], r[1], r[2], r[3], *(float(x or "nan") for x in r[4:7]), r[7], r[8])  # type: ignore
            for r in rows
        )

    def numbers(self, name: str) -> list[list[float]]:
        lines = self.text(name).splitlines()
        return [[float(word) for word in line.split()] for line in lines if line[0] not in "#@"]
