"""A perturbed molecule in water, and how runs of it are compared with GROMACS's."""

import functools
import math
import re
from pathlib import Path

from gromacs import gmx, gmx_mdrun
from outputs import read_edr, read_trr
from tables import AlchemyCase

KINDS = ["mass", "coul", "vdw", "bonded", "restraint"]
SETTINGS: dict[str, object] = {
    "nsteps": 10,
    "dt": 0.001,
    "nstcalcenergy": 1,
    "nstenergy": 1,
    "nstdhdl": 2,
    "nstxout": 5,
    "nstfout": 10,
    "coulombtype": "PME",
    "rcoulomb": 0.85,
    "rvdw": 0.85,
    "verlet-buffer-tolerance": -1,
    "rlist": 0.9,
    "nstlist": 5,
    "dispcorr": "AllEnerPres",
    "lincs-iter": 2,
    "comm-mode": "none",
    "gen-vel": "yes",
    "gen-seed": 1,
    "ld-seed": 1,
    "tcoupl": "berendsen",
    "tc-grps": "System",
    "tau-t": 1,
    "ref-t": 300,
    "nsttcouple": 1,
    "nstpcouple": 1,
    "define": "-DRIGID",
    "free-energy": "yes",
    "init-lambda-state": 1,
    "calc-lambda-neighbors": -1,
    "mass-lambdas": "0.2 0.2 0.2 0.2",  # GROMACS 2022 leaves them out of foreign energies.
    "coul-lambdas": "0 0.3 0.5 1",
    "vdw-lambdas": "0.1 0.6 0.8 0.9",
    "bonded-lambdas": "0 0.7 0.2 1",
    "restraint-lambdas": "1 0.4 0 1",
    "sc-alpha": 0.5,
    "sc-coul": "yes",
}
NO_STATES: dict[str, object] = {f"{kind}-lambdas": "" for kind in KINDS} | {"init-lambda-state": -1}
# Radii that are large enough for some pairs to lie within them.
GAPSYS: dict[str, object] = {
    "sc-function": "gapsys",
    "sc-alpha": 0,
    "sc-gapsys-scale-linpoint-lj": 1.1,
    "sc-gapsys-scale-linpoint-q": 0.4,
}
FIELD: dict[str, object] = {"coulombtype": "reaction-field", "epsilon-rf": 60, "epsilon-r": 1.5}
BAROSTAT: dict[str, object] = {
    "pcoupl": "berendsen",
    "tau-p": 1,
    "ref-p": 50,
    "compressibility": 5e-5,
    "refcoord-scaling": "com",
}
GROUPS = "[ System ]\n{0}\n[ Head ]\n1 2 3 4\n[ Middle ]\n5 6 7 8\n[ Ligand ]\n{1}\n"
CUBE = "2.1 2.1 2.1"
DODECAHEDRON = "2.3 2.3 1.6263 0 0 0 0 1.15 1.15"


def ligand(box: str, shift: float = 0) -> str:
    """A zigzag inside the box: across its boundary, versions of GROMACS disagree on the virial."""
    names = "C1 C2 N3 D4 C5 C6 N7 C8 C9 C0 V1".split()
    lines = ["Ligand", str(len(names))]
    for i, name in enumerate(names):
        along = min(i, 8.4) if name == "V1" else i
        place = (0.122 * along + 0.5, 1 + 0.085 * (i % 2), 0.8 + 0.03 * math.sin(i) + shift * i)
        lines.append(f"    1LIG  {name:>5}{i + 1:5d}" + "".join(f"{x:8.3f}" for x in place))
    return "\n".join([*lines, box, ""])


@functools.cache
def gromacs_is_recent() -> bool:
    """GROMACS 2026 is no reference for the virial, LJ-PME or energygrps of perturbed atoms."""
    return int(re.findall(r"GROMACS version: +(\d+)", gmx(Path(), "--version"))[0]) > 2022


def floor_of(term: str) -> float:
    """GROMACS's pair forces are good to about 1e-5, and sums of them cancel."""
    if term.endswith(("Energy", "Conserved En.", "Potential", "Enthalpy")):
        return 0.15
    return 3 if term[:3] in ("Pre", "Vir") else 10 if term[0] == "#" else 0.02


class LigandCase(AlchemyCase):
    def solvate(self, box: str = CUBE, ending: str = "") -> None:
        """moved.gro has the references of state B's position restraints."""
        (self.folder / "topol.top").write_text((Path(__file__).parent / "ligand.top").read_text())
        (self.folder / "dry.gro").write_text(ligand(box))
        (self.folder / "moved.gro").write_text(ligand(box, shift=0.02))
        gmx(self.folder, "solvate", "-cp", "dry", "-cs", "-p", "-o", "conf", "-scale", "0.7")
        (self.folder / "topol.top").write_text(self.text("topol.top") + ending)
        atoms = [str(i + 1) for i in range(int(self.text("conf.gro").splitlines()[1]))]
        (self.folder / "index.ndx").write_text(
            GROUPS.format("\n".join(atoms), "\n".join(atoms[:11]))
        )

    def keep_masses(self) -> None:
        both_masses = r"(?m)(LIG +\S+ +\S+ +\S+ +(\S+) +\S+ +\S+) +\S+$"
        topology = re.sub(both_masses, r"\1 \2", self.text("topol.top"))
        (self.folder / "topol.top").write_text(topology)

    def prepare(self, changes: dict[str, object]) -> None:
        self.grompp("md", SETTINGS | changes, "-rb", "moved", "-n", "index")

    def compare(self, changes: dict[str, object], args: str = "", first_step: int = 0) -> None:
        self.prepare(changes)
        self.mdrun(f"-s md -deffnm ours {args}")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx", *args.split())
        ours, theirs = (read_edr(self.folder / f"{name}.edr") for name in ("ours", "gmx"))
        self.assertEqual(list(ours.units), list(theirs.units))
        self.assertEqual(ours.steps, theirs.steps)
        minimising = changes.get("integrator") == "steep"
        with_virial = not gromacs_is_recent()
        for step in theirs.steps[first_step:]:
            for term, value in theirs.frames[step].items():
                if minimising and term.endswith(("/dl", "SurfTen")):
                    continue  # GROMACS does not compute all of these then.
                if with_virial or not term.startswith(("Pres", "Vir", "#")):
                    error = floor_of(term) + 5e-5 * abs(value)
                    self.assertAlmostEqual(
                        ours.frames[step][term], value, None, (step, term), error
                    )
        if minimising:
            return
        self.assert_same_table("ours.xvg", "gmx.xvg", first_step)
        forces = (read_trr(self.folder / f"{name}.trr")[0][1]["f"] for name in ("ours", "gmx"))
        for a, b in zip(*forces, strict=True):
            self.assertAlmostEqual(a, b, delta=0.1 + 1e-4 * abs(b))

    def assert_same_table(self, ours: str, theirs: str, first_row: int = 0) -> None:
        self.assertEqual(self.labels(ours), self.labels(theirs))
        rows = list(zip(self.rows(ours), self.rows(theirs), strict=True))[first_row:]
        self.assertTrue(rows)
        for our_row, row in rows:
            for column, (a, b) in enumerate(zip(our_row, row, strict=True)):
                self.assertAlmostEqual(a, b, None, (row[0], column), 0.02 + 5e-5 * abs(b))
