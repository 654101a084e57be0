"""The report's free energies, against exact ones and GROMACS's tools. alchemlyb's MBAR is in
tests/workflow/test_other_tools.py."""

import re
import statistics
from collections.abc import Callable

from campaigns import (
    ALCHEMY,
    CHAIN,
    DIHEDRAL,
    LAMBDA_EXACT,
    SPRINGS,
    STIFFNESS,
    UMBRELLA,
    CampaignCase,
    Row,
    torsion,
)
from gromacs import gmx, gmx_mdrun

PROFILE = "Free-energy profile"


class Profiles(CampaignCase):
    def assert_as_gmx_wham(self, profile: list[Row], windows: int, *args: str) -> None:
        (self.folder / "it.dat").write_text("".join(f"w/{w}/md.tpr\n" for w in range(windows)))
        (self.folder / "ix.dat").write_text(
            "".join(f"w/{w}/md_pullx.xvg\n" for w in range(windows))
        )
        gmx(self.folder, "wham", "-it", "it.dat", "-ix", "ix.dat", "-temp", "300", *args)
        theirs = self.numbers("profile.xvg")
        width = theirs[1][0] - theirs[0][0]
        pairs = [(r, theirs[round((r.at - theirs[0][0]) / width)]) for r in profile[1:-1]]
        shift = statistics.median(ours.value - energy for ours, (_, energy) in pairs)
        self.assertGreater(len(pairs), 150)
        for ours, (x, energy) in pairs:
            self.assertAlmostEqual(ours.at, x, delta=width / 100)
            self.assertAlmostEqual(ours.value - shift, energy, delta=ours.error / 10)

    def assert_exact(self, profile: list[Row], exact: Callable[[float], float]) -> None:
        """The deviations are as large as the stated errors say."""
        shift = statistics.median(r.value - exact(r.at) for r in profile)
        squares = [((r.value - shift - exact(r.at)) / r.error) ** 2 for r in profile]
        self.assertAlmostEqual(statistics.fmean(squares) ** 0.5, 1.1, delta=0.5)

    def test_along_a_direction(self) -> None:
        self.system(SPRINGS)
        output = UMBRELLA | {"pull-print-ref-value": "yes", "pull-print-com": "yes"}
        self.mdrun(self.windows("w", "pull-coord1-init", [0, 0.1, 0.2, 0.3], output))
        table = self.report("w", "-b", "5")
        self.assertEqual(table.problems(), [])
        profile = table.find(PROFILE)
        self.assert_as_gmx_wham(profile, 4, "-b", "5")
        self.assert_exact(
            [r for r in profile if 0 < r.at < 0.22], lambda z: STIFFNESS[0] * z * z / 2
        )

        for path in self.folder.glob("w/*/md_pullx.xvg"):
            path.unlink()
        from_forces = self.report("w", "-b", "5").one("Highest point between the outer windows")
        highest = table.one("Highest point between the outer windows")
        self.assertAlmostEqual(from_forces.value, highest.value, delta=highest.error / 10)

    def test_round_a_dihedral_run_by_gromacs(self) -> None:
        self.system(CHAIN)
        self.windows(
            "w", "pull-coord1-init", [-120, -60, 0, 60, 120, 180], DIHEDRAL | {"nsteps": 10000}
        )
        for window in range(6):
            gmx_mdrun(self.folder / f"w/{window}", "-deffnm", "md")
        profile = self.report("w", "-b", "5").find(PROFILE)
        self.assert_exact(profile, torsion)
        self.assert_as_gmx_wham(profile, 6, "-b", "5", "-cycl")

    def test_a_gap_comes_first_and_gives_no_barrier(self) -> None:
        self.system(SPRINGS)
        self.mdrun(
            self.windows("w", "pull-coord1-init", [0, 0.1, 0.9], UMBRELLA | {"nsteps": 2000})
        )
        table = self.report("w", "-b", "5")
        self.assertIn("The histograms of 1/md and 2/md do not touch", table[0].note)
        self.assertEqual(table.find("Highest point between the outer windows"), [])

    def test_awh_of_gromacs(self) -> None:
        self.system(CHAIN)
        awh = {"awh": "yes", "awh-seed": 1, "awh-nstout": 5000, "awh1-ndim": 1}
        dimension = {"start": -180, "end": 180, "force-constant": 100, "diffusion": 0.1}
        provider = {
            "pull-coord1-type": "external-potential",
            "pull-coord1-potential-provider": "awh",
        }
        more = {f"awh1-dim1-{option}": value for option, value in dimension.items()}
        self.grompp(
            "md",
            DIHEDRAL
            | {"nsteps": 100000, "pull-nstxout": 100, "pull-coord1-k": 0}
            | awh
            | provider
            | more,
        )
        gmx_mdrun(self.folder, "-deffnm", "md")
        gmx(self.folder, "awh", "-f", "md.edr", "-s", "md.tpr", "-b", "1000", "-o", "awh.xvg")
        ours = self.report(".").find("AWH profile", "1000 ps, the latest")
        theirs = self.numbers("awh_t1000.xvg")
        self.assertEqual(len(ours), len(theirs))
        for row, (x, energy, *_) in zip(ours, theirs, strict=True):
            self.assertAlmostEqual(row.at, x, delta=1e-3)
            self.assertAlmostEqual(row.value, energy, delta=1e-3)
            self.assertAlmostEqual(row.value, torsion(x), delta=1.5)


class LambdaStates(CampaignCase):
    def run_states(self, changes: dict[str, object], more: str = "") -> None:
        self.system(SPRINGS)
        self.mdrun(self.windows("w", "init-lambda-state", [0, 1, 2, 3], ALCHEMY | changes) + more)

    def assert_as_gmx_bar(self, ours: Row, flag: str, extension: str) -> None:
        files = [f"w/{state}/md.{extension}" for state in range(4)]
        printed = gmx(self.folder, "bar", flag, *files, "-prec", "4")
        theirs = float(re.findall(r"total.*DG +(\S+)", printed)[0])
        self.assertAlmostEqual(ours.value, theirs, delta=ours.error / 10)
        self.assertAlmostEqual(ours.value, LAMBDA_EXACT, delta=4 * ours.error)

    def test_mbar_with_exchanges(self) -> None:
        self.run_states({"dhdl-print-energy": "total"}, " -replex 50")
        table = self.report("w")
        self.assertEqual(table.problems(), [])
        total = table.one("Free energy by MBAR")
        self.assertAlmostEqual(total.value, LAMBDA_EXACT, delta=4 * total.error)
        self.assertLess(total.error, 0.5)

        lambdas = [0, 0.15, 0.45, 1]
        means = [statistics.fmean(r[2] for r in self.numbers(f"w/{s}/md.xvg")) for s in range(4)]
        steps = [(lambdas[s + 1] - lambdas[s]) * (means[s] + means[s + 1]) / 2 for s in range(3)]
        self.assertAlmostEqual(
            table.one("By thermodynamic integration").value, sum(steps), delta=1e-4
        )

        # The log's own statistics, which the report does not read.
        counts = re.findall(r"number of exchanges:\n.*\nRepl +(.*)", self.text("w/0/md.log"))[0]
        odd, even = map(int, re.findall(r"(\d+) odd, (\d+) even", self.text("w/0/md.log"))[0])
        rates = [100 * int(n) / (even if i % 2 else odd) for i, n in enumerate(counts.split())]
        for row, rate in zip(table.find("Exchange rate of neighbours"), rates, strict=True):
            self.assertAlmostEqual(row.value, rate, delta=1e-4)

    def test_bar_from_neighbours(self) -> None:
        self.run_states({"calc-lambda-neighbors": 1})
        self.assert_as_gmx_bar(self.report("w").one("Free energy by BAR"), "-f", "xvg")

        # Without state 1, neighbours no longer know each other.
        table = self.report("w/0", "w/2", "w/3")
        self.assertIn("there are no samples of 1.", table.problems()[0])
        self.assertGreater(
            table.one("Free energy by thermodynamic integration").value, LAMBDA_EXACT
        )

    def test_samples_in_the_energy_file(self) -> None:
        self.run_states(
            {"calc-lambda-neighbors": 1, "separate-dhdl-file": "no", "dhdl-print-energy": "total"}
        )
        self.assert_as_gmx_bar(self.report("w").one("Free energy by BAR"), "-g", "edr")

    def test_states_without_overlap_give_no_number(self) -> None:
        self.system(SPRINGS.replace("400 400 400", "2 2 2"))
        changes = {"restraint-lambdas": "0 1", "nsteps": 1000}
        self.mdrun(
            self.windows("w", "init-lambda-state", [0, 1], ALCHEMY | changes) + " -replex 50"
        )
        table = self.report("w", "-b", "5")
        self.assertEqual(table.one("Free energy by BAR").note, "not determined")
        self.assertRegex("\n".join(table.problems()), "The overlap of 0/md and 1/md is ")
        self.assertRegex(
            "\n".join(table.problems()), r"0/md and 1/md never exchanged, in \d+ attempts"
        )
