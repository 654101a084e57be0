"""Pulling, electric fields, walls and distance restraints, against GROMACS on the same input."""

import itertools
import random
import shutil
import unittest

from gromacs import GMX, gmx, gmx_mdrun
from harness import Case

SIDE = 7
BOX = "2.8 2.8 2.8 0 0 0.8 0 -0.4 0.4"
SETTINGS = """
nsteps = 40
dt = 0.004
tinit = 0.5
nstlist = 10
nstcalcenergy = 1
nstenergy = 10
nstxout = 40
coulombtype = reaction-field
rcoulomb = 0.9
rvdw = 0.9
verlet-buffer-tolerance = 1e-6
comm-mode = none
gen-vel = yes
gen-seed = 1
"""
PULLING = """
pull = yes
pull-nstxout = 2
pull-nstfout = 5
pull-print-ref-value = yes
pull-print-components = yes
pull-cylinder-r = 1.1
pull-constr-tol = 1e-8
pull-group6-weights = 1 3 0.5
pull-pbc-ref-prev-step-com = yes
pull-group1-pbcatom = 172
"""
# Atom 1 + 49 x + 7 y + z is at (x, y, z) on the lattice. The first group is a slab around z = 3,
# and the last straddles the boundary.
GROUPS = [
    [1 + column * 7 + z for column in range(49) for z in (2, 3, 4)],
    [168, 167, 175],
    [118, 125],
    [223],
    [231, 230, 280],
    [76, 77, 83],
    [6, 300],
]
POTENTIALS = [
    "type umbrella; geometry distance; groups 2 3; dim Y N Y; rate 0.4",
    "type constant-force; geometry direction; groups 3 4; vec 1 -2 0.5",
    "type flat-bottom; geometry distance; groups 4 5; rate -0.5",
    "type flat-bottom-high; geometry distance; groups 4 5; rate -0.5",
    "type flat-bottom-high; geometry direction; groups 0 7; vec -1 0 0; origin 0.2 0 2; rate 2",
    "type umbrella; geometry direction-periodic; groups 7 4; vec 0 1 0; dim N Y N; init 2.9",
    "type umbrella; geometry distance; groups 1 2; dim N N Y; init 0.1",
    "type umbrella; geometry angle; groups 2 3 4 5; rate 30",
    "type umbrella; geometry angle-axis; groups 3 6; vec 1 1 0; init 5",
    "type umbrella; geometry dihedral; groups 6 3 3 2 4 5; rate 50",
    # Last, because GROMACS adds to it the forces of an angle that comes after it.
    "type umbrella; geometry direction-relative; groups 2 3 4 5; init 0.1",
]
CONSTRAINTS = [
    "type constraint; geometry distance; groups 2 3; rate 0.05; init -0.02",
    "type constraint; geometry direction; groups 3 5; vec 1 0 0",
    "type constraint; geometry distance; groups 3 6; dim Y Y N",
    "type umbrella; geometry distance; groups 2 4; init 0.1",
]
TRANSFORMATIONS = [
    POTENTIALS[0],
    POTENTIALS[7],
    "type umbrella; geometry transformation; expression x1^2 - sin(x2) / (1 + x1); rate 0.5",
    "type flat-bottom; geometry transformation; expression max(x3, -9) * exp(-x1); rate -1",
]
DISTANCES = """
[ distance_restraints ]
1 2 1 0 1 0.1 0.2 0.25 1
1 9 1 0 1 0.1 0.2 0.25 1
50 52 1 1 1 0.9 1.0 1.1 2
50 60 1 1 1 0.9 1.0 1.1 2
100 101 1 2 2 0.1 0.3 0.5 1
100 107 1 2 2 0.1 0.3 0.5 1
200 203 1 3 1 1.0 1.4 1.5 1
"""


def pulling(coordinates: list[str]) -> str:
    lines = [f"pull-ngroups = {len(GROUPS)}", f"pull-ncoords = {len(coordinates)}"]
    lines += [f"pull-group{g}-name = G{g}" for g in range(1, len(GROUPS) + 1)]
    for n, coordinate in enumerate(coordinates, 1):
        options = [*coordinate.split("; "), "k 300"]
        options += [] if "constant" in coordinate else ["start yes"]
        lines += [f"pull-coord{n}-{option.replace(' ', ' = ', 1)}" for option in options]
    return PULLING + "\n".join(lines)


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class Methods(Case):
    def prepare(self, options: str, directives: str = "", box: str = BOX) -> None:
        """Makes md.tpr: charged Lennard-Jones beads near a lattice, all in one molecule."""
        jitter = random.Random(1)
        atoms, lines = [], []
        for n, site in enumerate(itertools.product(range(SIDE), repeat=3), 1):
            atoms.append(f"{n} B 1 M B {n} {(n % 3 - 1) * 0.1 * (n < 343)} {20 + 7 * (n % 5)}")
            place = "".join(f"{0.4 * i + 0.2 + jitter.uniform(-0.03, 0.03):8.3f}" for i in site)
            lines.append(f"    1M        B{n:5d}{place}")
        changed = {line.split(" =")[0] for line in options.splitlines()}
        kept = [line for line in SETTINGS.splitlines() if line.split(" =")[0] not in changed]
        others = [n for n in range(1, SIDE**3 + 1) if n not in GROUPS[0]]
        files = {
            "conf.gro": ["Beads", str(len(lines)), *lines, box],
            "topol.top": [
                "[ defaults ]\n1 2\n[ atomtypes ]\nB 20 0 A 0.3 0.5\n[ moleculetype ]\nM 0",
                "[ atoms ]",
                *atoms,
                directives,
                "[ system ]\nBeads\n[ molecules ]\nM 1",
            ],
            "index.ndx": [
                f"[ G{g} ]\n" + "\n".join(map(str, group))
                for g, group in enumerate([*GROUPS, others], 1)
            ],
            "grompp.mdp": [*kept, options],
        }
        for name, parts in files.items():
            (self.folder / name).write_text("\n".join([*parts, ""]))
        gmx(self.folder, "grompp", "-n", "-r", "conf", "-o", "md", "-maxwarn", "5")

    def assert_tables_agree(self, suffix: str, tolerance: float, first: int = 0) -> None:
        """The tolerance is absolute, beside one for the six digits that are printed."""
        ours, theirs = (
            [line.split() for line in self.text(name + suffix).splitlines() if line[0] not in "#@"]
            for name in ("md", "gmx")
        )
        self.assertGreater(len(theirs), 4)
        for our_row, their_row in zip(ours[first:], theirs[first:], strict=True):
            for column, (a, b) in enumerate(zip(our_row, their_row, strict=True)):
                limit = tolerance + 2e-5 * abs(float(b))
                self.assertAlmostEqual(float(a), float(b), None, f"{suffix} {column}", limit)

    def compare(self, terms: str, tolerance: float = 5e-3) -> None:
        self.mdrun("-deffnm md")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        terms += " Potential Kinetic Vir-XX Vir-XY Vir-YX Vir-ZY Vir-ZZ"
        for name in ("md", "gmx"):
            gmx(
                self.folder,
                "energy",
                "-f",
                name,
                "-o",
                name,
                typed=terms.replace(" ", "\n") + "\n",
            )
        self.assert_tables_agree(".xvg", tolerance)

    def legends(self, name: str) -> list[str]:
        return [line for line in self.text(name).splitlines() if line.startswith("@ s")]

    def test_potentials(self) -> None:
        self.prepare(pulling(POTENTIALS))
        self.compare("COM-Pull-En.")
        self.assert_tables_agree("_pullx.xvg", 2e-4)
        self.assert_tables_agree("_pullf.xvg", 3e-3)
        self.assertEqual(self.legends("md_pullx.xvg"), self.legends("gmx_pullx.xvg"))

    def test_cylinder(self) -> None:
        cylinder = "type umbrella; geometry cylinder; groups 1 2; vec 0 0 1; dim N N Y; rate -1"
        self.prepare(pulling([cylinder]).replace("step-com = yes", "step-com = no"))
        self.compare("COM-Pull-En.")
        self.assert_tables_agree("_pullf.xvg", 3e-3)

    def test_constraints(self) -> None:
        """Rounding a centre by 2e-7 nm changes a force by mass 2e-7 / dt^2, about 1 kJ/mol/nm."""
        self.prepare(pulling(CONSTRAINTS) + "\npull-print-com = yes")
        self.compare("COM-Pull-En.", 1.5)
        self.assert_tables_agree("_pullx.xvg", 2e-5)
        self.assert_tables_agree("_pullf.xvg", 4)

    def test_constraints_with_other_integrators(self) -> None:
        """At 0 K, sd draws no random numbers. The forces of the first step differ."""
        options = pulling(CONSTRAINTS).replace("step-com = yes", "step-com = no")
        cold = "tc-grps = G1 G8\ntau-t = 0.1 0.1\nref-t = 0 0"
        for integrator in ("md-vv", f"sd\n{cold}"):
            self.prepare(f"{options}\nintegrator = {integrator}")
            self.mdrun("-deffnm md")
            gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
            self.assert_tables_agree("_pullx.xvg", 5e-5)
            self.assert_tables_agree("_pullf.xvg", 4, first=1)

    def test_restart_repeats_no_row(self) -> None:
        self.prepare(pulling([POTENTIALS[6], CONSTRAINTS[1]]))
        self.mdrun("-s md -deffnm whole -nsteps 400")
        self.mdrun("-deffnm md -nsteps 200")
        self.mdrun("-deffnm md -nsteps 200 -cpi")
        self.assert_same_outputs("md", "whole", "trr gro")
        for table in ("_pullx.xvg", "_pullf.xvg"):
            self.assertEqual(self.text("md" + table), self.text("whole" + table))

    def test_pulling_too_far(self) -> None:
        self.prepare(pulling(["type umbrella; geometry distance; groups 2 3; rate 1"]))
        message = self.mdrun("-deffnm md -nsteps 1000", status=1)
        self.assertIn("pull coordinate 1 has groups more than 0.49 of the box apart", message)

    def test_transformations(self) -> None:
        self.prepare(pulling(TRANSFORMATIONS).replace("components = yes", "components = no"))
        self.compare("COM-Pull-En.")
        self.assert_tables_agree("_pullx.xvg", 2e-4)
        self.assert_tables_agree("_pullf.xvg", 3e-3)

    def test_undefined_expression(self) -> None:
        undefined = "type umbrella; geometry transformation; expression sqrt(x1 - 9)"
        self.prepare(pulling([POTENTIALS[6], undefined]).replace("2-start = yes", "2-start = no"))
        self.assertIn("coordinate 2 has an expression", self.mdrun("-deffnm md", status=1))

    def test_cosine_weighting(self) -> None:
        options = pulling([POTENTIALS[6]]).replace("pbcatom = 172", "pbcatom = -1")
        self.prepare(options.replace("step-com = yes", "step-com = no"))
        self.compare("COM-Pull-En.")
        self.assert_tables_agree("_pullf.xvg", 3e-3)

    def test_averages(self) -> None:
        averages = "\npull-xout-average = yes\npull-fout-average = yes"
        self.prepare(pulling(POTENTIALS) + averages)
        self.compare("COM-Pull-En.")
        self.assert_tables_agree("_pullx.xvg", 2e-4)
        self.assert_tables_agree("_pullf.xvg", 3e-3)
        self.refuses("-s md -deffnm again -rerun md.trr", "pull-xout-average")

    def test_walls(self) -> None:
        """Under the soft walls, the field drives atoms out of the box."""
        walls = "pbc = xy\nnwall = 2\nwall-atomtype = B B\ncomm-mode = linear\nnstcomm = 5\n"
        restraint = "[ position_restraints ]\n5 1 100 200 300\n90 1 0 0 500"
        for options in (
            "wall-type = 10-4\nwall-density = 0.3 0.5\nrefcoord-scaling = com\ndispcorr = enerpres",
            "wall-type = 12-6\nwall-r-linpot = 0.31\nelectric-field-z = 40 0 0 0",
            "wall-density = 9 30\ncoulombtype = pme\newald-geometry = 3dc\nwall-ewald-zfac = 2.5",
        ):
            self.prepare(walls + options, restraint, "2.8 2.8 2.8")
            self.compare("LJ-SR:rest-rest LJ-SR:rest-wall0 LJ-SR:rest-wall1 Pres-ZZ", 0.02)
            ours, theirs = (self.text(f"{n}.gro").splitlines()[2:] for n in ("md", "gmx"))
            self.assertEqual(ours[-1], theirs[-1])
            for a, b in zip(ours[:-1], theirs[:-1], strict=True):
                self.assertAlmostEqual(float(a[36:44]), float(b[36:44]), delta=0.0011)

    def test_restraints_follow_the_centre_of_their_group(self) -> None:
        """Since GROMACS 2025 each group of comm-grps has a centre."""
        restraints = "".join(f"\n{atom} 1 300 400 500" for atom in (1, 5, 168, 117, 125))
        coupling = "pcoupl = berendsen\ntau-p = 0.5\nref-p = 3000\ncompressibility = 3e-5\n"
        groups = "comm-mode = linear\ncomm-grps = G1 G8\nrefcoord-scaling = com"
        self.prepare(coupling + groups, "[ position_restraints ]" + restraints)
        self.compare("Position-Rest. Box-X", 0.02)

    def test_field_and_distance_restraints(self) -> None:
        field = "electric-field-x = 9 40 0 0\nelectric-field-z = 20 60 0.58 0.03\ndisre = simple\n"
        for weighting in ("conservative", "equal"):
            self.prepare(field + f"disre-weighting = {weighting}", DISTANCES)
            self.compare("Dis.-Rest. D.R.Viol.")
