"""NMR restraints that are averaged over the simulations of -multidir."""

import math
import os
import shutil

from catalogue import OPTIONS, make_input, needs_gromacs
from gromacs import gmx
from harness import Case
from outputs import read_edr, read_trr

RUN = "-deffnm md -multidir a b"
DISTANCES = "disre simple; disre-fc 50000; define -DDISTANCES"
ENSEMBLE = {**os.environ, "GMX_DISRE_ENSEMBLE_SIZE": "2"}


@needs_gromacs
class SharedRestraints(Case):
    def make(self, options: str) -> None:
        """The second is turned, and has other velocities."""
        make_input(self.folder / "a", f"box 2.6 2.6 2.6; {options}")
        shutil.copytree(self.folder / "a", self.folder / "b", dirs_exist_ok=True)
        gmx(self.folder / "b", "editconf", "-f", "conf", "-rotate", "0", "0", "90", "-o", "turned")
        make_input(self.folder / "b", f"{options}; gen-seed 2", start="turned.gro")

    def series(self, term: str) -> list[list[float]]:
        return [read_edr(self.folder / name / "md.edr").series(term) for name in "ab"]

    def assert_conserved_only_together(self) -> None:
        first, second = self.series("Total Energy")
        total = [a + b for a, b in zip(first, second, strict=True)]
        self.assertGreater(max(first) - min(first), 30 * (max(total) - min(total)))

    def test_the_energy_of_the_ensemble_is_conserved(self) -> None:
        self.make(f"{DISTANCES}; dt 0.00005; nstenergy 40; nstxout 40")
        self.mdrun(f"{RUN} -nsteps 400", env=ENSEMBLE)
        self.assert_conserved_only_together()

        ends = [read_trr(self.folder / name / "md.trr")[2][1]["x"] for name in "ab"]

        def excess(pairs: list[tuple[int, int]], limit: float) -> float:
            lengths = (
                math.dist(x[3 * i : 3 * i + 3], x[3 * j : 3 * j + 3])
                for x in ends
                for i, j in pairs
            )
            return max(math.pow(sum(r**-6 for r in lengths) / 2, -1 / 6) - limit, 0)

        energy = 25000 * (excess([(0, 2), (1, 3)], 0.17) ** 2 + 2 * excess([(3, 4)], 0.15) ** 2)
        self.assertGreater(energy, 1)
        for energies in self.series("Dis. Rest."):
            self.assertAlmostEqual(energies[2], energy, delta=1e-3 * energy)

    def test_orientations_are_averaged_in_one_frame(self) -> None:
        """The fit's own turning does work too, which the forces leave out as GROMACS's do."""
        self.make(f"{OPTIONS['orientations']}; orire-fc 20; dt 0.0002; nstenergy 20")
        self.mdrun("-s md -deffnm alone -multidir a -nsteps 0")
        self.mdrun(f"{RUN} -nsteps 200")
        self.assert_conserved_only_together()
        alone = read_edr(self.folder / "a/alone.edr").frames[0]["Orient. Rest."]
        for energies in self.series("Orient. Rest."):
            self.assertAlmostEqual(energies[0], alone, delta=1e-3 * alone)

    def test_averages_over_time_continue(self) -> None:
        self.make(f"{OPTIONS['orire-tau']}; {DISTANCES}; disre-tau 0.1; orire-tau 0.1")
        self.mdrun("-s md -deffnm whole -multidir a b -nsteps 130", env=ENSEMBLE)
        for steps in (100, 30):
            self.mdrun(f"{RUN} -cpi -nsteps {steps}", env=ENSEMBLE)
        self.assert_same_outputs("b/md", "b/whole")

    def test_refusals(self) -> None:
        self.make(OPTIONS["distances"])
        for flags, size, words in (("", "3", "must be 1 or the 2"), ("-replex 10", "2", "-replex")):
            env = {**ENSEMBLE, "GMX_DISRE_ENSEMBLE_SIZE": size}
            self.assertIn(words, self.mdrun(f"{RUN} {flags}", status=1, env=env))
        make_input(self.folder / "b", "")
        self.assertIn("only one of a and b", self.mdrun(RUN, status=1, env=ENSEMBLE))
