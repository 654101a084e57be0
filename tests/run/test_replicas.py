"""Which inputs may exchange, how their swaps are judged, and which would repeat each other."""

import re
import shutil

from catalogue import OPTIONS, PREVIOUS_CENTRES, WALLS, make_input, needs_gromacs, pull
from harness import DefaultCase
from launcher import needs_mpi, on_ranks
from outputs import read_edr, read_trr
from test_ensembles import BOLTZMANN

BAR = 16.6053907  # In one kJ/mol/nm^3.
FARADAY = 96.4853321  # kJ/mol in one e V.
EXCHANGE = "-deffnm md -multidir cold warm -replex 50"
NPT = "pcoupl c-rescale"
MEMBRANE = f"{NPT}; pcoupltype semiisotropic; ref-p 200 200; compressibility 5e-5 0"
LARGER = "box 1.95 1.95 1.95"

# What both inputs have, what the warmer one changes, and words of the refusal.
UNFIT = [
    ("", "tau-t 0.3 0.4", "differ in their tau-t"),
    ("", WALLS, "pbc"),
    ("", "define -DSETTLE", "constraints"),
    ("", "define -DSITES", "differ in their atoms"),
    ("", "dt 0.002", "their dt"),
    ("", "freezegrps Atoms; freezedim Y Y Y", "freezegrps"),
    ("", "acc-grps Atoms; accelerate 1 0 0", "accelerate"),
    ("", LARGER, "differ in their box"),
    (pull("groups 1 2; type constraint"), "pull-coord1-init 0.01", "pull with a constraint"),
    (pull("groups 1 2", PREVIOUS_CENTRES), "pull-group1-weights 1 1 1 2 2", "pull-group-weights"),
    (MEMBRANE, "box 1.9 1.9 2", "differ in their box"),
    (f"{MEMBRANE}; compressibility 5e-5 5e-5; ref-p 1 300", "", "same ref-p along every axis"),
]


@needs_gromacs
class ReplicaCase(DefaultCase):
    def make(self, common: str, change: str = "") -> None:
        make_input(self.folder / "cold", f"tcoupl v-rescale; {common}")
        make_input(self.folder / "warm", f"tcoupl v-rescale; {common}; ref-t 300 300; {change}")


class Fitness(ReplicaCase):
    def test_a_difference_is_named(self) -> None:
        for common, change, words in UNFIT:
            with self.subTest(change):
                self.make(common, change)
                self.refuses(EXCHANGE, words)

    @needs_mpi
    def test_across_ranks(self) -> None:
        self.make(*UNFIT[0][:2])
        self.assertIn(UNFIT[0][2], on_ranks(self, 2, EXCHANGE, status=1))

    def test_what_may_differ(self) -> None:
        outputs = "nstenergy 20; nstlog 10; compressed-x-grps Solute; energygrps Solute"
        self.make(f"{NPT}; coulombtype pme", f"box 2.1 2.1 2.1; ref-p 300; gen-seed 5; {outputs}")
        self.mdrun(EXCHANGE)

    def test_no_replica_touches_a_file_if_another_cannot_append(self) -> None:
        self.make("")
        self.mdrun(f"{EXCHANGE} -nsteps 100")
        (self.folder / "warm/md.edr").unlink()
        self.refuses(f"{EXCHANGE} -cpi -nsteps 100", "no warm/md.edr")


class Swaps(ReplicaCase):
    """The first attempt is at step 50. Runs that end there give the energies that it saw."""

    def first_attempt(self, options: str) -> tuple[float, dict[str, dict[str, float]]]:
        self.make(f"{options}; nstenergy 50; nstxout 50", "ld-seed 2; gen-seed 2")
        self.mdrun("-deffnm end -s md -multidir cold warm -nsteps 50")
        self.mdrun(f"{EXCHANGE} -nsteps 51")
        cost = re.findall(r"(?:dE_term| d) = +(\S+)", self.text("cold/md.log"))[-1]
        ends = {n: read_edr(self.folder / n / "end.edr").frames[50] for n in ("cold", "warm")}
        return float(cost), ends

    def assert_cost(self, cost: float, cold: float, warm: float) -> None:
        """From the enthalpies of the two configurations."""
        expected = (1 / 250 - 1 / 300) / BOLTZMANN * (warm - cold)
        self.assertAlmostEqual(cost, expected, delta=2e-3 * abs(expected) + 1e-3)

    def test_surface_tension_does_work(self) -> None:
        cost, ends = self.first_attempt(
            f"{OPTIONS['surface-tension']}; {NPT}; ref-p 3000 200; tau-p 0.5"
        )
        self.assert_cost(
            cost,
            *(
                e["Potential"] + (200 * e["Volume"] - 3000 * e["Box-X"] * e["Box-Y"]) / BAR
                for e in ends.values()
            ),
        )

    def test_a_constant_field_has_an_energy(self) -> None:
        """No molecule is near enough to the box's boundary to be split."""
        cost, ends = self.first_attempt("electric-field-x 3 0 0 0")
        charges = 3 * [0.2, -0.1, -0.5, 0.3, 0.1] + 22 * [-0.6, 0.3, 0.3] + [0, 0]
        energies = []
        for name, end in ends.items():
            x = read_trr(self.folder / name / "end.trr")[-1][1]["x"][::3]
            dipole = sum(q * place for q, place in zip(charges, x, strict=True))
            energies.append(end["Potential"] - 3 * FARADAY * dipole)
        self.assert_cost(cost, *energies)

    def test_replicas_with_one_seed_feel_different_noise(self) -> None:
        """Before any attempt, the first goes as it would alone, and the second does not."""
        for method in ("sd", "v-rescale", "andersen-massive; tau-t 0.02 0.02"):
            with self.subTest(method):
                name, _, more = method.partition(";")
                self.make(f"{OPTIONS[name]}; {more}")
                self.mdrun("-deffnm alone -s md -multidir cold warm -nsteps 40")
                self.assertIn(
                    "Another replica has this ld-seed", self.mdrun(f"{EXCHANGE} -nsteps 40")
                )
                self.assert_same_outputs("cold/alone", "cold/md", "gro")
                self.assertNotEqual(self.text("warm/alone.gro"), self.text("warm/md.gro"))


class Repeats(ReplicaCase):
    def test_identical_runs_are_pointed_out(self) -> None:
        for common, change, repeats in (
            ("tcoupl v-rescale", "nstlog 10; nsteps 50", True),
            ("tcoupl v-rescale", "ld-seed 2", False),
            ("tcoupl v-rescale", "gen-seed 2", False),
            ("tcoupl berendsen", "ld-seed 2", True),
        ):
            with self.subTest((common, change)):
                make_input(self.folder / "a", common)
                make_input(self.folder / "b", f"{common}; {change}")
                for flags in ("", "-cpi"):
                    shown = self.mdrun(f"-deffnm md -multidir a b -nsteps 20 {flags}")
                    self.assertEqual("a and b will give the same trajectory" in shown, repeats)
                    self.assertEqual(self.text("a/md.gro") == self.text("b/md.gro"), repeats)

    @needs_mpi
    def test_across_ranks(self) -> None:
        make_input(self.folder / "a", "")
        shutil.copytree(self.folder / "a", self.folder / "b")
        self.assertIn("same trajectory", on_ranks(self, 2, "-deffnm md -multidir a b -nsteps 0"))
