"""How the report finds runs in a tree, groups them, and says what went wrong."""

import shutil
import statistics

from campaigns import ALCHEMY, SPRINGS, UMBRELLA, CampaignCase
from gromacs import gmx_mdrun
from harness import HALYARD
from outputs import read_edr

SHORT: dict[str, object] = {"nsteps": 1000}


class Trees(CampaignCase):
    def setUp(self) -> None:
        super().setUp()
        self.system(SPRINGS)

    def sets(self, *args: str) -> list[str]:
        return [
            r.source
            for r in self.report(*args)
            if r.quantity.startswith(("Free energy by", "Minimum at"))
        ]

    def test_repeats_and_stages_are_sets_of_their_own(self) -> None:
        pair = ALCHEMY | SHORT | {"restraint-lambdas": "0 0.2"}
        self.mdrun(self.windows("t/rep1", "init-lambda-state", [0, 1], pair))
        shutil.copytree(self.folder / "t/rep1", self.folder / "t/rep2")
        self.mdrun("-multidir t/rep1/0 t/rep1/1 -s md -deffnm npt")
        (self.folder / "t/latest").symlink_to("rep2")
        (self.folder / "t/rep1/loop").symlink_to("..")
        self.assertEqual(self.sets("t"), ["latest/*/md", "rep1/*/md", "rep1/*/npt"])

    def test_added_windows_join_the_set_but_stages_do_not(self) -> None:
        def add(centres: dict[str, float]) -> set[tuple[str, str]]:
            for name, centre in centres.items():
                self.grompp(f"t/{name}", UMBRELLA | SHORT | {"pull-coord1-init": centre})
                self.mdrun(f"-deffnm t/{name}")
            return {
                (r.source, r.series) for r in self.report("t").find("Histograms of the windows")
            }

        windows = add({"w1": 0, "w2": 0.1, "w3": 0.2, "extra": 0.15})
        self.assertEqual(windows, {("*", name) for name in ("w1", "w2", "w3", "extra")})
        windows = add({"npt1": 0.01, "npt2": 0.11, "npt3": 0.19})
        self.assertEqual(
            windows, {(f"{stage}*", f"{stage}{i}") for stage in ("w", "npt") for i in "123"}
        )
        self.assertEqual(self.report("t").one("Runs are left out of a free energy").source, "extra")

    def test_files_are_found_by_the_command_line(self) -> None:
        for i, centre in enumerate((0, 0.1)):
            self.grompp(f"t/inputs/in {i}", UMBRELLA | SHORT | {"pull-coord1-init": centre})
            (self.folder / f"t/{i}").mkdir()
        gmx_mdrun(self.folder / "t/0", "-s", "../inputs/in 0.tpr", "-px", "where")
        self.execute(
            [
                HALYARD,
                "mdrun",
                "-ntomp",
                "1",
                "-s",
                "t/inputs/in 1",
                "-e",
                "t/1/e",
                "-g",
                "t/1/g",
                "-px",
                "t/x",
            ]
        )
        table = self.report("t")
        self.assertEqual([r for r in table if r.kind == "problem" or "input" in r.quantity], [])
        self.assertEqual(len(table.find("Minimum at")), 1)

        shutil.copy(self.folder / "t/inputs/in 1.tpr", self.folder / "t/inputs/in 0.tpr")
        table = self.report("t")
        self.assertIn("was replaced after the run", table.problems()[0])
        self.assertEqual(table.find("Minimum at"), [])

    def test_the_only_table_of_gromacs_has_no_suffix(self) -> None:
        self.grompp("md", UMBRELLA | SHORT | {"pull-nstfout": 0})
        gmx_mdrun(self.folder, "-deffnm", "md")
        mean = statistics.fmean(z for _, z in self.numbers("md.xvg"))
        self.assertAlmostEqual(self.report(".").one("Pull coordinate 1, direction").value, mean)

    def test_parts_make_one_run(self) -> None:
        self.grompp("whole/md", UMBRELLA | SHORT)
        shutil.copytree(self.folder / "whole", self.folder / "parts")
        self.mdrun("-deffnm whole/md")
        self.mdrun("-deffnm parts/md -nsteps 400")
        shutil.copy(self.folder / "parts/md.cpt", self.folder / "earlier.cpt")
        self.mdrun("-deffnm parts/md -cpi -nsteps 200")
        self.mdrun("-deffnm parts/md -cpi earlier -noappend")
        whole, parts = self.report("whole"), self.report("parts")
        self.assertEqual(parts.problems(), [])
        for quantity in ("Pull coordinate 1, direction", "Temperature"):
            self.assertAlmostEqual(
                parts.find(quantity)[0].value, whole.find(quantity)[0].value, places=4
            )

    def test_runs_that_went_wrong_come_first(self) -> None:
        self.grompp("t/good/md", SHORT)
        self.grompp("t/cold/md", {"tau-t": 1e5, "gen-temp": 100})
        for name in ("killed", "stopped", "unstarted", "damaged"):
            shutil.copytree(self.folder / "t/good", self.folder / f"t/{name}")
        self.mdrun("-deffnm md -multidir t/good t/killed t/damaged t/cold")
        self.execute(
            [
                HALYARD,
                "mdrun",
                "-ntomp",
                "1",
                "-deffnm",
                "t/stopped/md",
                "-nsteps",
                "-1",
                "-maxh",
                "1e-6",
            ]
        )
        self.place("unstable", "t/failed/md.tpr")
        self.mdrun("-deffnm t/failed/md", status=1)
        (self.folder / "t/damaged/md.edr").write_text("text")
        for name in ("md.edr", "md.log"):
            path = self.folder / "t/killed" / name
            path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])

        problems = self.report("t").problems()
        for words in (
            "A run failed: failed/md: It failed",
            "cannot be read: damaged/md: t/damaged/md.edr: not a GROMACS energy file",
            "An input has no run: : unstarted/md.tpr",
            "killed/md: It breaks off at 11 ps of 20 ps",
            "stopped/md: It was stopped",
            "cold/md: System is at",
        ):
            self.assertTrue(any(words in problem for problem in problems), f"{words}: {problems}")
        self.assertFalse(any("good" in problem for problem in problems))

        self.assertIn("Problem: A run failed\n", self.execute([HALYARD, "report", "t"]))
        page = self.text("t/report.html")
        self.assertLess(page.index("A run failed"), page.index("<svg"))

    def test_round_trips_follow_the_configurations(self) -> None:
        self.mdrun(self.windows("t", "ref-t", [300, 330, 360], SHORT) + " -replex 50")
        start = self.text("t/0/md.log").split("Replica exchange at step")[0]
        neighbours = [
            "Repl ex  0 x  1    2\nRepl pr   .50     ",
            "Repl ex  0    1 x  2\nRepl pr        1.0",
        ]
        any_pairs = ["\nAccepted Exchanges:   1 0 2 ", "\nAccepted Exchanges:   0 2 1 "]
        # Each configuration goes round in six attempts. In twelve, the first makes two round trips,
        # and the others, which must first reach the bottom, one each.
        for lines, rate in ((neighbours, 100), (any_pairs, 50)):
            attempts = [
                f"Replica exchange at step {n + 1} time 1.0\n{lines[n % 2]}\n" for n in range(12)
            ]
            (self.folder / "t/0/md.log").write_text(start + "".join(attempts))
            table = self.report("t")
            self.assertEqual(table.one("Round trips").value, 4)
            self.assertEqual(
                [r.value for r in table.find("Exchange rate of neighbours")], [rate] * 2
            )


class OneRun(CampaignCase):
    def test_a_minimisation_shows_final_values(self) -> None:
        self.place("minimisation")
        self.mdrun("-deffnm md -nsteps 10")
        table = self.report("md.edr")
        (potential,) = table.find("Potential")
        self.assertEqual(potential.series, "final")
        self.assertAlmostEqual(
            potential.value, read_edr(self.folder / "md.edr").series("Potential")[-1], delta=1e-3
        )
        self.assertIn("emtol is 1000", table.one("A minimisation did not reach its tolerance").note)

    def test_box_temperatures_and_methods(self) -> None:
        self.place("peptide")
        self.mdrun("-deffnm md -nsteps 40")
        table = self.report(".")
        side = table.find("Box-X", "mean")[0].value
        self.assertAlmostEqual(table.one("Area in xy").value, side * side, delta=1e-3)
        self.assertEqual(table.one("Temperature of Protein").note, "target 300 K")
        self.execute([HALYARD, "report", "md.edr"])
        for words in (
            "with Halyard 0.",
            "time step of 2 fs",
            "particle-mesh Ewald",
            "Bonds to hydrogen",
        ):
            self.assertIn(words, self.text("md.html"))

    def test_only_a_page_of_its_own_is_replaced(self) -> None:
        self.place("argon-120")
        self.mdrun("-deffnm md -nsteps 100")
        (self.folder / "report.html").write_text("mine")
        for _ in range(2):
            self.execute([HALYARD, "report", "."])
        self.assertEqual(self.text("#report.html.1#"), "mine")
        self.assertNotIn("#report.html.2#", self.names())
        (self.folder / "empty").mkdir()
        self.assertIn("no energy file", self.execute([HALYARD, "report", "empty"], status=1))
        self.assertIn("gone: cannot open", self.execute([HALYARD, "report", ".", "gone"], status=1))
