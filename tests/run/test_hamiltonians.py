"""Exchange between Hamiltonians, and solute tempering."""

import math
import re

from catalogue import OPTIONS, PREVIOUS_CENTRES, WALLS, make_input, needs_gromacs, pull
from gromacs import gmx
from harness import Case
from launcher import needs_mpi, on_ranks
from outputs import read_edr
from test_ensembles import BOLTZMANN

TEMPERATURES = {"a": 250, "b": 270, "c": 260}
# What all inputs have, and what the second changes.
DIFFERENCES = [
    (f"{OPTIONS['triclinic']}; {OPTIONS['virtual-sites']}", "epsilon-r 1.3; define -DPOSITIONS"),
    (pull("groups 1 2; start no; init 0.5", PREVIOUS_CENTRES), "pull-coord1-init 0.6"),
    (WALLS, "wall-density 9 30"),
    (OPTIONS["mts"], "fourier-nx 20; fourier-ny 20; fourier-nz 20; rvdw 0.65"),
    (OPTIONS["lambda-states"], "init-lambda-state 2; sc-alpha 0.3"),
]
MORE_TERMS = """
1 2 3 4 2 10 20
1 2 3 4 3 1 2 3 4 5 6
5 2 3 4 5 1 2 3 4
5 2 3 4 10 -60 3
1 2 3 4 11 2 1 2 3 4 5
[ pairs ]
5 4 2 0.7 0.3 -0.2 0.25 0.4
[ pairs_nb ]
1 5 1 0.2 0.3 0.15 0.4
[ cmap ]
1 2 3 4 5 1
"""


@needs_gromacs
class Exchange(Case):
    def make(self, common: str, change: str, names: str = "ab") -> str:
        for seed, name in enumerate(names, 1):
            kelvin = TEMPERATURES[name]
            own = f"gen-seed {seed}; ld-seed {seed}; ref-t {kelvin} {kelvin}; nstxout 50"
            options = f"tcoupl v-rescale; {common}; {own}; {change if name == 'b' else ''}"
            make_input(self.folder / name, options)
        return "-multidir " + " ".join(names)

    def test_a_swap_is_judged_in_both_systems(self) -> None:
        """Reruns give the four energies. Runs that end at the first attempt give the frames."""
        for common, change in DIFFERENCES:
            with self.subTest(change):
                both = self.make(common, change)
                self.mdrun(f"{both} -s md -deffnm end -nsteps 50")
                self.mdrun(f"{both} -deffnm md -replex 50 -nsteps 51")
                expected = 0.0
                for source in "ab":
                    self.mdrun(f"{both} -s md -deffnm again -rerun ../{source}/end.trr")
                    for name in "ab":
                        energy = read_edr(self.folder / name / "again.edr").frames[50]["Potential"]
                        sign = -1 if name == source else 1
                        expected += sign * energy / (BOLTZMANN * TEMPERATURES[name])
                (cost,) = re.findall(r"dE_term = +(\S+)", self.text("a/md.log"))
                self.assertAlmostEqual(float(cost), expected, delta=1e-3 * abs(expected) + 1e-3)

    def test_hrex_changes_no_swap_between_temperatures(self) -> None:
        """Both formulas give one cost. With random pairs, that takes every pair's energies."""
        three = self.make("", "", "acb")
        for how in ("", "-nex 9"):
            self.mdrun(f"{three} -s md -deffnm plain -replex 20 {how}")
            self.mdrun(f"{three} -s md -deffnm hrex -replex 20 {how} -hrex")
            self.assertIn("temperature and Hamiltonian", self.text("a/hrex.log"))
            self.assertRegex(self.text("a/hrex.log"), r"Repl ex.* x |Exchanges: +[12]")
            for name in "abc":
                self.assert_same_outputs(f"{name}/plain", f"{name}/hrex", "gro edr")

    def test_continues_bit_for_bit(self) -> None:
        common, change = DIFFERENCES[1]
        three = self.make(f"{common}; pcoupl c-rescale; coulombtype pme", change, "abc")
        self.mdrun(f"{three} -s md -deffnm whole -replex 30 -nsteps 210")
        for steps in (90, 120):
            self.mdrun(f"{three} -deffnm md -replex 30 -cpi -nsteps {steps}")
        self.assertRegex(self.text("a/md.log"), "Repl ex.* x ")
        for name in "abc":
            self.assert_same_outputs(f"{name}/whole", f"{name}/md", "xtc trr edr gro")

    @needs_mpi
    def test_two_ranks_equal_one_process(self) -> None:
        three = self.make("", "epsilon-r 1.05", "abc") + " -s md -replex 20 -nex 9"
        self.mdrun(f"{three} -deffnm one")
        on_ranks(self, 2, f"{three} -deffnm two")
        for name in "abc":
            self.assert_same_outputs(f"{name}/one", f"{name}/two", "gro edr")


@needs_gromacs
class Tempering(Case):
    def ladder(self, solute: str, kelvin: float) -> tuple[dict[str, float], dict[str, float]]:
        """The energies of the first frame as it is, and with the solute four times as hot."""
        self.mdrun("-deffnm md -nsteps 0")
        self.mdrun("-s md -deffnm plain -rerun md.gro")
        self.mdrun(f"-deffnm md -rerun md.gro -replicas 3 -tmax {4 * kelvin} -solute {solute}")
        self.assert_same_outputs("plain", "replica0/md", "edr")
        self.assertIn(f"scaled by 0.500000, as at {2 * kelvin:.2f} K", self.text("replica1/md.log"))
        plain, hot = (read_edr(self.folder / f"replica{i}/md.edr").frames[0] for i in (0, 2))
        return plain, hot

    def assert_scaled(self, plain: float, hot: float, factor: float, term: str) -> None:
        self.assertAlmostEqual(hot, factor * plain, delta=1e-5 * abs(plain) + 1e-4, msg=term)

    def test_pairs_take_the_weights_of_their_atoms(self) -> None:
        """The solute is one of two like molecules, and then one atom of each."""
        make_input(self.folder, "tcoupl v-rescale; energygrps Second Third; define -DPOSITIONS")
        for solute in ("6-10", "second -n index", "6 7-9 10"):
            plain, hot = self.ladder(solute, 250)
            pairs = [term for term in plain if ":" in term]
            self.assertGreater(sum(abs(plain[term]) > 0.01 for term in pairs), 12)
            for term in pairs:
                self.assert_scaled(plain[term], hot[term], 0.5 ** term.count("Second"), term)
            for term in ("Bond", "Angle", "Position Rest."):
                self.assert_scaled(plain[term], hot[term], 1, term)
        # Atoms 1 and 4 are the ends of each chain's torsion, and of its pair.
        plain, hot = self.ladder("1 6 11", 250)
        for term in ("Proper Dih.", "LJ-14", "Coulomb-14"):
            self.assert_scaled(plain[term], hot[term], 0.5, term)

    def test_every_kind_of_torsion_is_scaled(self) -> None:
        make_input(self.folder, "tcoupl v-rescale; coulombtype pme; vdwtype pme; dispcorr ener")
        grid = " ".join(f"{math.sin(i) + 2:.3f}" for i in range(64))
        top = self.text("topol.top").replace("1 2 yes", "1 3 yes")
        maps = f"[ cmaptypes ]\nC C O H H 1 8 8 {grid}\n[ moleculetype ]"
        (self.folder / "topol.top").write_text(top.replace("[ moleculetype ]", maps, 1))
        (self.folder / "chain.itp").write_text(self.text("chain.itp") + MORE_TERMS)
        gmx(self.folder, "grompp", "-n", "-o", "md", "-maxwarn", "20")
        plain, hot = self.ladder("System -n index", 250)
        terms = list(plain)[: list(plain).index("Potential")]
        self.assertEqual(
            sum("Dih" in term or "Ryckaert" in term for term in terms if plain[term]), 7
        )
        for term in terms:
            factor = 1 if re.match("Bond|Harmonic|Angle|Improper", term) else 0.25
            self.assert_scaled(plain[term], hot[term], factor, term)

    def test_a_ladder_runs_and_continues(self) -> None:
        make_input(self.folder, "tcoupl v-rescale; pcoupl c-rescale; define -DSETTLE")
        ladder = "-s md -solute Solute Chain -tmax 300 -replicas 3 -replex 20"
        self.mdrun(f"{ladder} -deffnm whole -nsteps 100")
        for steps in (40, 60):
            self.mdrun(f"{ladder} -deffnm parts -cpi -nsteps {steps}")
        self.assertRegex(self.text("replica0/whole.log"), "Repl ex.* x ")
        self.assertIn(f"at {math.sqrt(250 * 300):.2f} K", self.text("replica1/whole.log"))
        for replica in range(3):
            self.assert_same_outputs(
                f"replica{replica}/whole", f"replica{replica}/parts", "edr gro"
            )

    def test_bad_ladders_are_refused(self) -> None:
        make_input(self.folder, "tcoupl v-rescale")
        (self.folder / "bad.ndx").write_text("[ Far ]\n1 2\n999\n[ None ]\n")
        for flags, words in {
            "-solute Protein -tmax 300": "-solute Protein is no group",
            "-solute 5-999 -tmax 300": "no range within the atoms 1-83",
            "-solute Far -n bad -tmax 300": "bad.ndx: line 3",
            "-solute None -n bad -tmax 300": "selects no atom",
            "-solute 1 -tmax 250": "above the input's ref-t",
            "-solute 1": "needs -tmax",
            "-tmax 300": "need -solute",
        }.items():
            self.refuses(f"-deffnm md -replex 10 -replicas 2 {flags}", words)
        self.assertFalse((self.folder / "replica0").exists())
