"""AWH against GROMACS where the motion is regular, and against exact profiles."""

import re
import statistics

from beads import KT, STATES, Beads, free_energy, stiffness
from catalogue import awh_dimension
from gromacs import gmx, gmx_mdrun
from launcher import needs_mpi, on_ranks
from outputs import read_edr

# The x and the y of the first bead, less 1 nm.
PULL = "pull yes; pull-ngroups 1; pull-group1-name First; pull-ncoords 1; " + "; ".join(
    f"pull-coord{n}-{option}"
    for n, vector in ((1, "1 0 0"), (2, "0 1 0"))
    for option in (
        "type external-potential",
        "potential-provider awh",
        "geometry direction",
        "groups 0 1",
        "origin 1 1 1",
        f"vec {vector}",
    )
)
AXIS = "start -0.25; end 0.3; force-constant 2000; diffusion 0.02"
AWH = (
    f"{PULL}; pull-nstxout 0; pull-nstfout 0; awh yes; awh-seed 1; awh-nstsample 5; "
    f"awh1-ndim 1; {awh_dimension(AXIS)}"
)
REGULAR = (
    f"{AWH}; tcoupl berendsen; tau-t 50; dt 0.01; nsteps 600; awh-nstout 600; "
    "awh-nsamples-update 4; awh1-error-init 2; awh1-equilibrate-histogram no"
)
TWO_AXES = f"pull-ncoords 2; awh1-ndim 2; {awh_dimension(f'{AXIS}; coord-index 2', 1, 2)}"
SAMPLING = f"{AWH}; integrator sd; tau-t 0.5; awh1-error-init 2; awh1-equilibrate-histogram no"
WALKER = f"{SAMPLING}; awh-share-multisim yes; awh1-share-group 1"
LAMBDA = "coord-provider fep-lambda; start 0; end 2; diffusion 0.5"


def for_steps(steps: int) -> str:
    return f"nsteps {steps}; awh-nstout {steps}; nstenergy {steps}"


class AwhCase(Beads):
    def profile(self, name: str, tpr: str = "md") -> list[list[float]]:
        """The rows of gmx awh for the last frame, in kT, and then the friction."""
        for old in self.folder.glob("read*.xvg"):
            old.unlink()
        gmx(self.folder, *f"awh -f {name} -s {tpr} -o read -fric read-friction -more -kt".split())
        time = max((path.stem.split("_t")[1] for path in self.folder.glob("read_t*")), key=float)
        tables = (self.rows(f"{table}_t{time}.xvg") for table in ("read", "read-friction"))
        return [row + friction for row, friction in zip(*tables, strict=True)]

    def assert_profile(self, found: list[float], exact: list[float], margin: float) -> None:
        """The root mean square of their differences, apart from a constant."""
        errors = [a - b for a, b in zip(found, exact, strict=True)]
        self.assertLess(statistics.pstdev(errors), margin)


class AgainstGromacs(AwhCase):
    def assert_agree(self, ours: str, theirs: str, width: int | None = None) -> None:
        """Each column within a thousandth of its largest value, and the printed digits."""
        tables = [[row[:width] for row in self.profile(name)] for name in (ours, theirs)]
        columns = zip(*(zip(*table, strict=True) for table in tables), strict=True)
        for number, (a, b) in enumerate(columns):
            difference = max(abs(x - y) for x, y in zip(a, b, strict=True))
            self.assertLess(difference, 1e-3 * max(map(abs, b)) + 2e-4, f"column {number}")
        energies = [read_edr(self.folder / f"{name}.edr") for name in (ours, theirs)]
        first, second = (e.frames[600]["COM Pull En."] for e in energies)
        self.assertAlmostEqual(first, second, delta=0.01)

    def compare(self, options: str, *flags: str) -> None:
        self.prepare(f"{REGULAR}; {options}")
        self.mdrun("-deffnm md")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx", *flags)
        self.assert_agree("md", "gmx")

    def test_targets(self) -> None:
        """With a constant target, GROMACS leaves the initial stage in a way of its own."""
        for target in (
            "constant; awh1-growth linear",
            "cutoff; awh1-target-cutoff 2",
            "boltzmann; awh1-target-beta-scaling 0.5; awh1-equilibrate-histogram yes",
            "local-boltzmann; awh1-target-beta-scaling 0.4; awh1-growth linear",
        ):
            with self.subTest(target):
                self.compare(f"awh1-target {target}")
                if target.startswith("cutoff"):
                    self.assertIn("awh1: out of the initial stage", self.text("md.log"))

    def test_user_data_in_two_dimensions(self) -> None:
        axis = [0.07 * i - 0.28 for i in range(10)]
        rows = [f"{x} {y} {9 * x * x + x * y} {(1 + x) * (y < 0.2)}\n" for x in axis for y in axis]
        (self.folder / "awhinit.xvg").write_text("".join(["# PMF\n", *rows]))
        self.compare(f"{TWO_AXES}; awh1-user-data yes; awh1-growth linear", "-awh", "awhinit.xvg")

    def test_each_continues_from_the_other(self) -> None:
        self.prepare(f"{REGULAR}; {TWO_AXES}; awh1-target cutoff; awh1-target-cutoff 20")
        self.mdrun("-deffnm md")
        self.mdrun("-s md -deffnm ours -nsteps 300")
        gmx_mdrun(self.folder, *"-s md -deffnm ours -cpi".split())
        # The checkpoints of GROMACS 2022 spoil the friction, which is in the last columns.
        width = 7 if re.search("version:? +2022", self.text("ours.log")) else None
        self.assert_agree("md", "ours", width)
        gmx_mdrun(self.folder, *"-s md -deffnm theirs -nsteps 300".split())
        self.mdrun("-s md -deffnm theirs -cpi")
        self.assert_agree("md", "theirs", width)


class AgainstMathematics(AwhCase):
    def test_umbrella_with_lambda(self) -> None:
        """The other five coordinates add the free energy of their springs."""
        along_lambda = f"awh1-ndim 2; {awh_dimension(LAMBDA, 1, 2)}; free-energy yes; {STATES}"
        along_lambda += "; awh1-error-init 8; awh1-dim1-diffusion 0.2"
        self.prepare(f"{SAMPLING}; awh-potential umbrella; {along_lambda}; {for_steps(60000)}")
        self.mdrun("-deffnm md")
        rows = self.profile("md")
        exact = [
            stiffness(int(state)) * x * x / (2 * KT) + free_energy(int(state), 5)
            for x, state, *_ in rows
        ]
        self.assert_profile([row[2] for row in rows], exact, 0.25)
        states = [row[1] for row in self.rows("md.xvg")]
        for state in range(3):
            self.assertAlmostEqual(states.count(state) / len(states), 1 / 3, delta=0.1)

    def walk(self, steps: int) -> None:
        for seed, name in enumerate("abc"):
            self.prepare(f"{WALKER}; ld-seed {seed}; {for_steps(steps)}", f"{name}/md")

    def test_walkers(self) -> None:
        self.walk(20000)
        self.mdrun("-multidir a b c -deffnm md")
        rows = self.profile("a/md", "a/md")
        self.assertEqual(rows, self.profile("c/md", "c/md"))
        exact = [stiffness(0) * x * x / (2 * KT) for x, *_ in rows]
        self.assert_profile([row[1] for row in rows], exact, 0.15)

    def test_walkers_continue(self) -> None:
        self.walk(2200)
        self.mdrun("-multidir a b c -s md -deffnm whole")
        self.mdrun("-multidir a b c -s md -deffnm parts -nsteps 1000")
        self.refuses("-s a/md -deffnm a/parts -cpi -noappend", "another number of walkers")
        self.mdrun("-multidir a b c -s md -deffnm parts -cpi")
        self.assert_same_outputs("b/whole", "b/parts", "edr gro")

    @needs_mpi
    def test_walkers_on_two_ranks(self) -> None:
        self.walk(1000)
        self.mdrun("-multidir a b c -s md -deffnm threads")
        on_ranks(self, 2, "-multidir a b c -s md -deffnm ranks")
        self.assert_same_outputs("c/threads", "c/ranks", "edr gro")


class Mistakes(AwhCase):
    def test_walkers_that_differ(self) -> None:
        self.prepare(f"{WALKER}; nsteps 100", "a/md")
        self.prepare(f"{WALKER}; nsteps 100; awh1-dim1-end 0.4", "b/md")
        self.refuses("-multidir a b -deffnm md", "differ in their awh-dim")
        self.refuses("-multidir a missing -deffnm md", "missing/md.tpr")

    def test_tables(self) -> None:
        self.prepare(f"{REGULAR}; awh1-user-data yes")
        self.refuses("-deffnm md", "awhinit.xvg: cannot open")
        for table, words in (
            ("-0.3 0 1\n0 0 1\n", "does not span"),
            ("-0.3 0 1\n0.25 0 1\n0.3 0 1\n", "not evenly spaced"),
            ("-0.3 0 1\n0.3 0\n", "line 2"),
            ("-0.3 0 0\n0.3 0 0\n", "no point has a weight"),
            ("-0.3 0 1\n0.3 800 1\n", "700 kT"),
        ):
            (self.folder / "pmf.xvg").write_text(table)
            self.refuses("-deffnm md -awh pmf", words)
        (self.folder / "pmf.xvg").write_bytes(b"\xef\xbb\xbf-0.3 0 1\r\n0.3\t1 1")
        self.mdrun("-deffnm md -awh pmf.xvg -nsteps 0")
        self.refuses("-s md -deffnm again -awh pmf -rerun conf.gro", "AWH with -rerun")

    def test_leaving_the_interval(self) -> None:
        self.prepare(f"{REGULAR}; awh1-dim1-force-constant 1e9; awh1-dim1-start -0.001; dt 0.1")
        self.assertIn("awh1-dim1 is more than 10", self.mdrun("-deffnm md", status=1))
