"""A perturbed molecule in water, against GROMACS and against finite differences."""

import math
import re
import struct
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


class Ligand(AlchemyCase):
    def solvate(self, box: str = CUBE, ending: str = "") -> None:
        """moved.gro has the references of state B's position restraints."""
        (self.folder / "topol.top").write_text((Path(__file__).parent / "ligand.top").read_text())
        (self.folder / "dry.gro").write_text(ligand(box))
        (self.folder / "moved.gro").write_text(ligand(box, shift=0.02))
        gmx(self.folder, "solvate", "-cp", "dry", "-cs", "-p", "-o", "conf", "-scale", "0.7")
        (self.folder / "topol.top").write_text(self.text("topol.top") + ending)

    def prepare(self, changes: dict[str, object]) -> None:
        self.grompp("md", SETTINGS | changes, "-rb", "moved")

    def compare(self, changes: dict[str, object], args: str = "") -> None:
        self.prepare(changes)
        self.mdrun(f"-s md -deffnm ours {args}")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx", *args.split())
        ours, theirs = (read_edr(self.folder / f"{name}.edr") for name in ("ours", "gmx"))
        self.assertEqual(list(ours.units), list(theirs.units))
        self.assertEqual(ours.steps, theirs.steps)
        minimising = changes.get("integrator") == "steep"
        for step, frame in theirs.frames.items():
            for term, value in frame.items():
                if minimising and term.endswith(("/dl", "SurfTen")):
                    continue  # GROMACS does not compute all of these then.
                # GROMACS's pair forces are good to about 1e-5, and sums of them cancel.
                floor = 3 if term[:3] in ("Pre", "Vir") else 10 if term[0] == "#" else 0.02
                floor = (
                    0.15
                    if term.endswith(("Energy", "Conserved En."))
                    or term in ("Potential", "Enthalpy")
                    else floor
                )
                error = floor + 5e-5 * abs(value)
                self.assertAlmostEqual(ours.frames[step][term], value, None, (step, term), error)
        if minimising:
            return
        self.assertEqual(self.labels("ours.xvg"), self.labels("gmx.xvg"))
        for our_row, row in zip(self.rows("ours.xvg"), self.rows("gmx.xvg"), strict=True):
            for column, (a, b) in enumerate(zip(our_row, row, strict=True)):
                self.assertAlmostEqual(a, b, None, (row[0], column), 0.02 + 5e-5 * abs(b))
        forces = (read_trr(self.folder / f"{name}.trr")[0][1]["f"] for name in ("ours", "gmx"))
        for a, b in zip(*forces, strict=True):
            self.assertAlmostEqual(a, b, delta=0.1 + 1e-4 * abs(b))

    def test_beutler(self) -> None:
        self.solvate()
        self.compare({"dhdl-print-energy": "total"})

    def test_power_two_in_a_skewed_box(self) -> None:
        self.solvate(DODECAHEDRON)
        switch = {"vdw-modifier": "potential-switch", "rvdw-switch": 0.6, "rvdw": 0.8}
        in_turn = {"sc-coul": "no", "coul-lambdas": "1 1 1 1"}
        self.compare({"sc-power": 2, "calc-lambda-neighbors": 1} | switch | in_turn)

    def test_gapsys_at_an_end_state(self) -> None:
        self.solvate()
        self.compare(GAPSYS | {"init-lambda-state": 3})

    def test_reaction_field(self) -> None:
        self.solvate()
        self.compare(FIELD)
        self.compare(FIELD | GAPSYS)

    def test_droplet_with_an_exclusion_beyond_the_cut_off(self) -> None:
        """The lists outgrow the room that the mean density gives them."""
        self.solvate()
        (self.folder / "conf.gro").write_text(
            self.text("conf.gro").rsplit("\n", 2)[0] + "\n6 6 6\n"
        )
        self.compare({"rcoulomb": 0.6, "rvdw": 0.6, "rlist": 1.2, "fourierspacing": 0.19})

    def test_constant_pressure(self) -> None:
        self.solvate()
        barostat = {"pcoupl": "berendsen", "tau-p": 1, "ref-p": 50, "compressibility": 5e-5}
        for scaling in ("all", "com"):
            self.compare(barostat | {"nstpcouple": 2, "refcoord-scaling": scaling})

    def test_restraints_between_molecules(self) -> None:
        self.solvate(
            ending="[ intermolecular_interactions ]\n[ bonds ]\n1 12 6 0.5 0 0.5 100\n"
            "[ angles ]\n2 1 12 1 80 0 80 40\n[ dihedrals ]\n3 2 1 12 2 10 0 10 40\n"
        )
        self.compare({})

    def test_growth(self) -> None:
        self.solvate()
        self.compare({"delta-lambda": 0.04, "define": ""})
        self.prepare(NO_STATES | {"init-lambda": 0.9})
        self.mdrun("-deffnm md -c conf")
        backwards = {"init-lambda": 0.9, "delta-lambda": -0.05, "continuation": "yes"}
        self.compare(NO_STATES | backwards | {"gen-vel": "no", "comm-mode": "linear", "nstcomm": 1})
        frames = self.contents()["ours.trr"]
        last_frame = frames.rindex(b"GMX_trn_file")
        self.assertAlmostEqual(struct.unpack_from(">f", frames, last_frame + 68)[0], 0.4)

    def test_rerun(self) -> None:
        """GROMACS refuses perturbed masses and constraints here."""
        self.solvate()
        both_masses = r"(?m)(LIG +\S+ +\S+ +\S+ +(\S+) +\S+ +\S+) +\S+$"
        (self.folder / "topol.top").write_text(
            re.sub(both_masses, r"\1 \2", self.text("topol.top"))
        )
        self.prepare({"define": ""})
        self.mdrun("-deffnm md")
        self.compare({"init-lambda-state": 2, "define": ""}, "-rerun md.trr")

    def test_minimisation(self) -> None:
        self.solvate()
        # GROMACS constrains the start with fep-lambdas, and before 2026 it ignores dispcorr here.
        alike = {"fep-lambdas": SETTINGS["bonded-lambdas"], "dispcorr": "no"}
        self.compare(alike | {"integrator": "steep", "nsteps": 3, "gen-vel": "no"})

    def test_slopes_are_derivatives_of_the_energy(self) -> None:
        """State 0 is the centre, and each further pair of states moves one lambda both ways."""
        step, centre = 0.004, [0.3, 0.4, 0.6, 0.7, 0.45]
        lambdas: dict[str, object] = {"init-lambda-state": 0, "nsteps": 0, "define": "-DALL"}
        for k, kind in enumerate(KINDS):
            moves = [0.0] + [s * step * (j == k) for j in range(len(KINDS)) for s in (-1, 1)]
            lambdas[f"{kind}-lambdas"] = " ".join(str(centre[k] + move) for move in moves)
        switch: dict[str, object] = {"vdw-modifier": "force-switch", "rvdw-switch": 0.6}
        self.solvate()
        for changes in (switch, switch | GAPSYS, FIELD | {"sc-power": 2}):
            self.prepare(lambdas | changes)
            self.mdrun("-deffnm md")
            row = self.rows("md.xvg")[0]
            self.assertEqual(row[6], 0)
            for k, kind in enumerate(KINDS):
                slope = (row[8 + 2 * k] - row[7 + 2 * k]) / (2 * step)
                self.assertGreater(abs(slope), 0.5)
                self.assertAlmostEqual(row[1 + k], slope, None, kind, 0.02 + 2e-4 * abs(slope))

    def test_restart(self) -> None:
        self.solvate()
        langevin: dict[str, object] = {"integrator": "sd", "nsteps": 20, "nstdhdl": 5}
        for changes in (langevin, langevin | {"delta-lambda": 0.01}):
            self.prepare(changes)
            self.mdrun("-s md -deffnm whole")
            self.mdrun("-s md -deffnm parts -nsteps 10")
            self.mdrun("-s md -deffnm parts -cpi")
            self.assert_same_outputs("whole", "parts", "xvg trr edr gro")
            self.assertEqual(len(self.rows("parts.xvg")), 5)
        self.prepare(langevin | {"init-lambda-state": 2})
        self.refuses("-s md -deffnm parts -cpi", "lambda state 1")

    def test_refusals(self) -> None:
        self.solvate()
        refused: dict[str, dict[str, object]] = {
            "separate-dhdl-file": {"separate-dhdl-file": "no"},
            "vdwtype": {"vdwtype": "PME"},
            "electric field": {"electric-field-x": "1 0 0 0"},
            "rvdw-switch": GAPSYS | {"vdw-modifier": "force-switch", "rvdw-switch": 0.2},
        }
        for words, changes in refused.items():
            self.prepare(changes)
            self.refuses("-deffnm md", words)
        self.prepare(FIELD | {"rcoulomb": 0.5, "rvdw": 0.5})
        self.assertIn("further than rcoulomb", self.mdrun("-deffnm md", status=1))
