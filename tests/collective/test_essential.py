"""Essential dynamics and flooding: against their definitions and GROMACS, through checkpoints, and
with faulty .edi files."""

import math
import random
import shutil
from collections.abc import Sequence

from catalogue import make_input, needs_gromacs
from gromacs import gmx_mdrun
from harness import HALYARD, Case
from outputs import read_edr, read_gro, read_xvg
from vectors import Vector, add, cross, dot, forces_of, frames_of, mean, sub, times, turned, unit

USES = "mon linfix linacc radfix radacc radcon flood".split()
SETTINGS = (
    "FITMAS 0 ANALYSIS_MAS 0 OUTFRQ 1 MAXLEN 0 SLOPECRIT 0 PRESTEPS 0 DELTA_F0 20 INIT_DELTA_F 0 "
    "TAU 0 EFL_NULL 30 ALPHA2 1 KT 2.5 HARMONIC 0 CONST_FORCE_FLOODING 0"
)
COUNT = 15  # The atoms of the chains.
MASSES = [14, 14, 16, 4, 4] * 3
AXES = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
CONSTRAINTS = {
    "mon": {1: "0"},
    "linfix": {2: "0.002"},
    "linacc": {3: "1", 4: "-1"},
    "radfix": {5: "0.001", 6: "0.001"},
    "radacc": {7: "0", 8: "0"},
    "radcon": {9: "0", 10: "0"},
}
Uses = dict[str, dict[int, str]]


def flat(points: Sequence[Vector]) -> Vector:
    return tuple(c for p in points for c in p)


def triples(values: Vector) -> list[Vector]:
    return [values[i : i + 3] for i in range(0, len(values), 3)]


def eigenvectors(x: list[Vector]) -> list[Vector]:
    """Orthonormal, and free of translation and rotation. They count from 1."""
    chance = random.Random(3)
    rigid = [flat([a] * len(x)) for a in AXES] + [flat([cross(a, p) for p in x]) for a in AXES]
    basis: list[Vector] = []
    for v in rigid + [tuple(chance.gauss(0, 1) for _ in flat(x)) for _ in range(10)]:
        for earlier in basis:
            v = add(v, earlier, -dot(v, earlier))
        basis.append(unit(v))
    return basis[len(rigid) - 1 :]


def fit(x: list[Vector], reference: list[Vector]) -> list[tuple[Vector, float]]:
    """Turns, each an axis and degrees, after which the reference has no torque on x."""
    turns = []
    for _ in range(20):  # Newton's method, with the inertia tensor, by Cramer's rule.
        ones = [1] * len(x)
        torque = mean(list(map(cross, x, reference)), ones)
        a, b, c = (mean([cross(p, cross(axis, p)) for p in x], ones) for axis in AXES)
        rows = (cross(b, c), cross(c, a), cross(a, b))
        turn = tuple(dot(row, torque) / dot(a, rows[0]) for row in rows)
        if math.hypot(*turn) > 1e-12:
            turns.append((unit(turn), math.degrees(math.hypot(*turn))))
            x = [turned(*turns[-1], p) for p in x]
    return turns


def centred(x: list[Vector]) -> list[Vector]:
    centre = mean(x, [1] * len(x))
    return [sub(p, centre) for p in x]


@needs_gromacs
class Essential(Case):
    def make(self, options: str = "") -> None:
        make_input(self.folder, f"nstxout 10; nstfout 10; {options}")
        x = [x for _, x in read_gro(self.folder / "conf.gro")[0]]
        self.atom_count, self.first = len(x), x[:COUNT]
        self.reference = [turned((0, 0.6, 0.8), 30, p) for p in centred(self.first)]
        self.vectors = eigenvectors(self.reference)

    def group(self, uses: Uses, changes: str = "", ends: str = "", fitted: int = COUNT) -> str:
        """`ends` names those of the target and the origin that there are."""

        def structure(label: str, x: list[Vector], atoms: Sequence[int]) -> list[str]:
            lines = [f"{a + 1} {x[a][0]:f} {x[a][1]:f} {x[a][2]:f}" for a in atoms]
            return [f"#N{label}, X{label}", str(len(lines)), *lines]

        words = f"MAGIC 670 NINI {self.atom_count} {SETTINGS} {changes}".split()
        settings = dict(zip(words[::2], words[1::2], strict=True))
        lines = [f"#{label}\n {value}" for label, value in settings.items()]
        lines += structure("REF", self.reference, range(fitted))
        middle = mean(self.reference[:fitted], [1] * fitted)
        lines += structure("AV", [sub(p, middle) for p in self.reference], range(COUNT))
        for use in USES:
            sizes = uses.get(use, {})
            lines += ["# NUMBER OF EIGENVECTORS + COMPONENTS GROUP", str(len(sizes))]
            lines += [f"{number} {size}" for number, size in sizes.items()]
            for number in sizes:
                lines += [" ".join(f"{c:.7f}" for c in p) for p in triples(self.vectors[number])]
        moved = add(
            flat(self.reference), tuple(map(sum, zip(*self.vectors[1:], strict=True))), 0.05
        )
        both = [*range(fitted), *range(COUNT if fitted < COUNT else 0)]
        for end in ("TARGET", "ORIGIN"):
            lines += structure(end, triples(moved), both if end in ends else [])
        return "\n".join([*lines, ""])

    def write(self, *groups: str) -> None:
        (self.folder / "sam.edi").write_text("".join(groups))

    def projections(self, x: list[Vector], turns: list[tuple[Vector, float]]) -> list[float]:
        """Of positions that are centred, weighted by mass."""
        for turn in turns:
            x = [turned(*turn, p) for p in x]
        weighted = [
            times(m**0.5, sub(p, q)) for m, p, q in zip(MASSES, x, self.reference, strict=True)
        ]
        return [dot(flat(weighted), v) for v in self.vectors]

    def test_check_reads_the_file(self) -> None:
        self.make()
        self.write(self.group(CONSTRAINTS, ends="TARGET"))
        command = [HALYARD, "check", "md.tpr", "-ei", "sam.edi"]
        self.assertIn("md.tpr: runs", self.execute(command))
        self.make("integrator steep")
        self.assertIn("-ei in a minimisation", self.execute(command, status=1))

    def test_constraints_hold_in_the_trajectory(self) -> None:
        self.make("integrator sd; box 2.4 2.4 2.4 0 0 0.5 0 0.5 0.5")
        self.write(self.group(CONSTRAINTS, "ANALYSIS_MAS 1", "TARGET"))
        self.mdrun("-deffnm md -ei sam.edi")
        rows = read_xvg(self.folder / "md.xvg")
        _, _, _, linfix, up, down, _, _, radfix, _, _, radacc, _, _, radcon = zip(
            *rows, strict=True
        )
        for step in range(100):
            self.assertAlmostEqual(linfix[step], 0.002 * (step + 1), delta=2e-5)
            self.assertAlmostEqual(radfix[step], 0.001 * (step + 1), delta=2e-5)
        for series in (up, times(-1, down), radacc, times(-1, radcon)):
            self.assertGreater(min(sub(series[1:], series[:-1])), -1e-6)
        for n, x in enumerate(frames_of(self.folder / "md.trr", "x")[1:], 1):
            atoms = centred(x[:COUNT])
            found = self.projections(atoms, fit(atoms, self.reference))[1:]
            reported = [rows[10 * n - 1][c] for c in (2, 3, 4, 5, 6, 7, 9, 10, 12, 13)]
            self.assertLess(math.dist(found, reported), 2e-3)

    def test_flooding_forces_are_the_gradient(self) -> None:
        self.make("nsteps 0")
        self.mdrun("-s md.tpr -deffnm plain")
        plain = frames_of(self.folder / "plain.trr", "f")[0]
        atoms = centred(self.first)
        turns = fit(atoms, self.reference)
        potentials = {
            "HARMONIC 1 EFL_NULL -500": (
                {1: "2 0.1", 2: "1 -0.2"},
                lambda p: 250 * (2 * (p[1] - 0.1) ** 2 + (p[2] + 0.2) ** 2),
            ),
            "CONST_FORCE_FLOODING 1": ({1: "30", 3: "-50"}, lambda p: -30 * p[1] + 50 * p[3]),
        }
        for changes, (sizes, potential) in potentials.items():
            self.write(self.group({"flood": sizes}, f"ANALYSIS_MAS 1 {changes}"))
            self.mdrun("-deffnm md -ei sam.edi")
            added = map(sub, frames_of(self.folder / "md.trr", "f")[0], plain)
            expected = forces_of(lambda x, v=potential: v(self.projections(x, turns)), atoms)  # type: ignore[misc]
            self.assertLess(math.dist(flat(list(added)[:COUNT]), flat(expected)), 0.05)

    def every_kind(self, more: str = "") -> None:
        self.write(
            self.group(CONSTRAINTS, f"FITMAS 1 PRESTEPS 3 {more}", "TARGET ORIGIN", fitted=12),
            self.group({"flood": {1: "300", 4: "100"}}, "TAU 0.05", "ORIGIN"),
            self.group({"flood": {7: "1 0.05 0.001"}, "mon": {8: "0"}}, "HARMONIC 1 EFL_NULL -900"),
            self.group({"flood": {1: "200"}}, "ALPHA2 -1 EFL_NULL -20 DELTA_F0 -9 TAU 1"),
        )

    def test_table_and_energies_are_those_of_gromacs(self) -> None:
        self.make("nsteps 30; nstenergy 10; define -DSETTLE; constraints h-bonds")
        self.every_kind()
        gmx_mdrun(self.folder, "-s", "md.tpr", "-ei", "sam.edi")
        self.mdrun("-deffnm md -ei sam -eo ours")
        ours, theirs = (read_xvg(self.folder / name) for name in ("ours.xvg", "edsam.xvg"))
        columns = (zip(*table, strict=True) for table in (ours, theirs))
        for column, (found, expected) in enumerate(zip(*columns, strict=True)):
            error, size = (max(map(abs, v)) for v in (sub(found, expected), expected))
            self.assertLess(error, 2e-3 * size, f"column {column}")
        for term in ("Potential", "Kinetic En."):
            a, b = (read_edr(self.folder / f"{n}.edr").series(term)[-1] for n in ("md", "ener"))
            self.assertAlmostEqual(a, b, delta=0.2)
        # Each program goes on from the other's checkpoint.
        self.mdrun("-s md.tpr -ei sam.edi -cpi state.cpt -noappend -nsteps 5")
        gmx_mdrun(self.folder, *"-s md -ei sam -cpi md -noappend -nsteps 5 -deffnm g".split())
        ours, theirs = (read_xvg(self.folder / f"{n}.part0002.xvg") for n in ("edsam", "g"))
        for a, b in zip(ours[-1], theirs[-1], strict=True):
            self.assertAlmostEqual(a, b, delta=1e-3 + 1e-2 * abs(b))

    def test_a_run_continues_byte_for_byte(self) -> None:
        self.make("integrator sd; tau-t 0.02 0.02; pcoupl c-rescale; nstxout 300; nstfout 0")
        self.write(
            self.group(CONSTRAINTS | {"linfix": {2: "1e-4"}, "radfix": {}}, "OUTFRQ 7 SLOPECRIT 9"),
            self.group({"flood": {1: "300"}, "radfix": {5: "1e-4"}}, "TAU 0.5 MAXLEN 450"),
        )
        shutil.copy(self.folder / "md.tpr", self.folder / "parts.tpr")
        self.mdrun("-deffnm md -ei sam.edi -nsteps 1200")
        for steps in (700, 500):
            self.mdrun(f"-deffnm parts -ei sam.edi -cpi -nsteps {steps}")
        self.assert_same_outputs("md", "parts", "xtc trr edr gro xvg")
        self.refuses("-deffnm md -cpi", "name its .edi file with -ei")

    def test_faulty_files_and_uses_are_refused(self) -> None:
        self.make()
        good = self.group(CONSTRAINTS)
        for text, words in [
            ("", "empty"),
            (good[: len(good) // 2], "line"),
            (good.replace("670", "668", 1), "MAGIC"),
            (good.replace(f"NINI\n {self.atom_count}", "NINI\n 5"), "a system of 5 atoms"),
            (good.replace("#KT\n 2.5", "#KT\n 2,5"), "but is ' 2,5'"),
            (good.replace("#TAU\n 0\n", ""), "#TAU"),
            (good.replace(f"XREF\n{COUNT}", "XREF\n2000000000"), "the file ends"),
            (good.replace(f"XAV\n{COUNT}\n1 ", f"XAV\n{COUNT}\n999 "), "system's atoms"),
            (good.replace(f"XAV\n{COUNT}\n1 ", f"XAV\n{COUNT}\n2 "), "twice lists atom 2"),
        ]:
            self.write(text)
            self.refuses("-deffnm md -ei sam.edi", words)
        self.write(good)
        self.refuses("-deffnm md -ei sam.edi -rerun conf.gro", "-ei", "-rerun")
        self.make("integrator steep")
        self.refuses("-deffnm md -ei sam.edi", "-ei in a minimisation")
