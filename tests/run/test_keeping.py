"""No run overwrites its own input, or the last copy of a result."""

import os
import shutil

from harness import INPUTS, DefaultCase
from outputs import read_edr, read_xtc


class KeepingCase(DefaultCase):
    def setUp(self) -> None:
        super().setUp()
        self.place("argon-120")

    def assert_kept(self, before: dict[str, bytes], *names: str) -> None:
        """Each of those files' bytes are still in some file."""
        present = set(self.contents().values())
        self.assertEqual([name for name in names or before if before[name] not in present], [])

    def steps(self) -> list[int]:
        return read_edr(self.folder / "md.edr").steps


class Checkpoints(KeepingCase):
    def test_forgotten_cpi(self) -> None:
        for flags in ("", "-cpnum", "-cpo other"):
            with self.subTest(flags):
                self.setUp()
                self.mdrun(f"-deffnm md -nsteps 100 -cpt 0 {flags}")
                before = self.contents()
                self.mdrun(f"-deffnm md -nsteps 50 -cpt 0 {flags}")
                self.assert_kept(before)
                self.assertIn("at step 50 ", self.mdrun(f"-deffnm md -nsteps 0 -cpi {flags}"))

    def test_the_same_command_continues(self) -> None:
        for flags in (
            "-cpi -cpnum",
            "-cpi md.cpt -cpnum",
            "-cpi -cpo other",
            "-cpi -cpnum -nobackup",
        ):
            with self.subTest(flags):
                self.setUp()
                for _ in range(3):
                    self.mdrun(f"-deffnm md -nsteps 50 {flags}")
                self.assertEqual(self.steps(), [0, 50, 100, 150])

    def test_numbering_may_begin_and_end(self) -> None:
        for flags in ("", "-cpnum", "-cpnum", "", ""):
            self.mdrun(f"-deffnm md -nsteps 50 -cpi {flags}")
        self.assertEqual(self.steps(), list(range(0, 251, 50)))

    def test_a_later_part_outranks_a_later_step(self) -> None:
        self.mdrun("-deffnm md -nsteps 200 -cpt 0 -cpnum")
        self.mdrun("-deffnm md -nsteps 50 -cpi md_step100.cpt")
        self.assertIn("md.cpt at step 150", self.mdrun("-deffnm md -nsteps 0 -cpi"))

    def test_an_older_checkpoint_loses_no_results(self) -> None:
        for _ in range(2):
            self.mdrun("-deffnm md -nsteps 500 -cpi")
        self.assertEqual([name for name in self.names() if "#" in name], ["#md.gro.1#"])
        before = self.contents()
        self.mdrun("-deffnm md -nsteps 50 -cpi md_prev.cpt")
        self.assertEqual(self.steps()[-1], 550)
        self.assert_kept(before, "md.edr", "md.log", "md.cpt")
        later = read_xtc(self.folder / "#md.xtc.1#")
        self.assertEqual((later[0][0], later[-1][0]), (500, 1000))
        for kind in ("xtc", "trr"):
            now, cut = (self.contents()[name] for name in (f"md.{kind}", f"#md.{kind}.1#"))
            self.assertEqual(
                now[: len(before[f"md.{kind}"]) - len(cut)] + cut, before[f"md.{kind}"]
            )

    def test_a_missing_checkpoint_is_no_reason_to_start_again(self) -> None:
        self.mdrun("-deffnm md -nsteps 100 -cpt 0")
        self.refuses("-deffnm md -cpi state.cpt", "state.cpt does not exist, but md.cpt does")
        (self.folder / "md.cpt").unlink()
        self.refuses("-deffnm md -cpi", "md.cpt does not exist, but md_prev.cpt does")

    def test_a_damaged_checkpoint_points_to_the_one_before(self) -> None:
        for flags, damaged, previous in (
            ("", "md.cpt", "md_prev.cpt"),
            ("-nobackup", "md.cpt", "md_prev.cpt"),
            ("-cpnum", "md_step100.cpt", "md_step50.cpt"),
        ):
            with self.subTest(flags):
                self.setUp()
                for _ in range(2):
                    self.mdrun(f"-deffnm md -nsteps 50 -cpi {flags}")
                for size in (1000, 0):
                    os.truncate(self.folder / damaged, size)
                    self.refuses(f"-deffnm md -cpi {flags}", damaged, f"{previous}, is of step 50")
                before = self.contents()
                self.mdrun(f"-deffnm md -nsteps 100 -cpt 0 -cpi {previous} {flags}")
                self.assert_kept(before, previous)
                self.assertEqual(self.steps(), [0, 50, 100, 150])

    def test_a_branch_keeps_the_checkpoints_in_its_way(self) -> None:
        self.place("argon-130", "warmer.tpr")
        self.mdrun("-s md -deffnm start -nsteps 50")
        for flags in ("", "-cpnum"):
            self.mdrun(f"-deffnm md -nsteps 100 -cpt 0 {flags}")
            before = self.contents()
            self.mdrun(f"-s warmer -deffnm md -cpi start.cpt -noappend -nsteps 50 -cpt 0 {flags}")
            self.assert_kept(before)

    def test_a_second_blow_up_keeps_the_first(self) -> None:
        self.place("unstable")
        self.mdrun("-deffnm md", status=1)
        before = self.contents()
        (state,) = (name for name in before if name.endswith(".cpt"))
        self.mdrun(f"-deffnm md -cpi {state} -noappend -nobackup", status=1)
        self.assert_kept(before)


class Clashes(KeepingCase):
    def test_an_output_that_leads_to_an_input(self) -> None:
        self.mdrun("-s md -deffnm old -nsteps 50")
        for link in (os.symlink, os.link):
            for output, target, flags in (
                ("md.log", "md.tpr", ""),
                ("md.gro", "md.tpr", ""),
                ("md.cpt", "md.tpr", ""),
                ("md.xtc", "old.cpt", "-cpi old.cpt -noappend -x md.xtc"),
                ("md.trr", "old.xtc", "-rerun old.xtc"),
            ):
                with self.subTest((link.__name__, output)):
                    path = self.folder / output.replace(".xtc", ".part0002.xtc")
                    link(self.folder / target, path)
                    self.refuses(f"-deffnm md -nobackup {flags}", target, "is both")
                    path.unlink()

    def test_two_outputs_in_one_file(self) -> None:
        shutil.copy(INPUTS / "0.1.0" / "pull" / "md.tpr", self.folder)
        self.refuses("-deffnm md -px a.xvg -pf ./a.xvg", "(-px)", "(-pf)")
        os.symlink("md.log", self.folder / "md.edr")  # Neither exists yet.
        self.refuses("-deffnm md", "(-g)", "(-e)")

    def test_among_directories(self) -> None:
        self.place("argon-120", "a/md.tpr")
        self.place("argon-130", "b/md.tpr")
        for flags in ("-x ../all.xtc", "-cpo ../all.cpt", "-c ../all.gro", "-e ../e -replex 50"):
            self.refuses(f"-deffnm md -multidir a b {flags}", "is both an output of this")
        self.mdrun("-deffnm md -multidir a b -nsteps 0")
        before = self.contents()
        shown = self.mdrun("-s md -deffnm again -o md -rerun ../a/md.trr -multidir a b", status=1)
        self.assertIn("is both the input of -rerun", shown)
        self.assertEqual(self.contents()["a/md.trr"], before["a/md.trr"])

    def test_nobackup_does_not_write_through_links(self) -> None:
        self.mdrun("-s md -deffnm old -nsteps 100")
        before = self.contents()
        for link in (os.symlink, os.link):
            for kind in ("log", "edr", "xtc", "trr", "gro", "cpt"):
                (self.folder / f"md.{kind}").unlink(missing_ok=True)
                link(self.folder / f"old.{kind}", self.folder / f"md.{kind}")
            link(self.folder / "old.cpt", self.folder / "md.cpt.tmp")
            self.mdrun("-deffnm md -nsteps 50 -nobackup")
            self.assertLessEqual(before.items(), self.contents().items())

    def test_appending_leaves_hard_links_alone(self) -> None:
        """As in a copy by cp -al. A symbolic link is followed."""
        self.mdrun("-deffnm md -nsteps 100")
        (self.folder / "md.xtc").rename(self.folder / "far.xtc")
        os.symlink("far.xtc", self.folder / "md.xtc")
        for name in ("md.log", "md.edr", "md.trr", "far.xtc", "md.cpt"):
            os.link(self.folder / name, self.folder / f"old-{name}")
        before = {name: data for name, data in self.contents().items() if "old-" in name}
        self.mdrun("-deffnm md -nsteps 100 -cpi")
        self.assertLessEqual(before.items(), self.contents().items())
        self.mdrun("-s md -deffnm whole -nsteps 200")
        self.assert_same_outputs("md", "whole")
        self.assert_same_outputs("far", "whole", "xtc")

    def test_outputs_may_be_thrown_away(self) -> None:
        for name in ("md.trr", "md.xtc"):
            os.symlink(os.devnull, self.folder / name)
        for _ in range(2):
            self.mdrun("-deffnm md -nsteps 50 -cpi")
        self.assertEqual(self.steps(), [0, 50, 100])

    def test_files_in_use(self) -> None:
        process = self.start("-deffnm md -nsteps -1 -cpt 0")
        self.wait_until(process, lambda: self.size("md.cpt") > 0)
        for flags in ("-x md.xtc", "-e md.edr -nobackup", "-cpo md.cpt"):
            shown = self.mdrun(f"-s md -deffnm second -nsteps 0 {flags}", status=1)
            self.assertIn("another run", shown)


class Reruns(KeepingCase):
    def test_the_production_files_stay(self) -> None:
        self.mdrun("-deffnm md -nsteps 500")
        before = self.contents()
        self.mdrun("-deffnm md -rerun md.xtc -nobackup")
        self.assertEqual(self.contents()["md.xtc"], before["md.xtc"])
        self.assert_kept(before)
        names = self.names()
        self.mdrun("-deffnm md -rerun md.xtc -nobackup")
        self.assertEqual(self.names(), names)

    def test_frames_of_another_system_change_nothing(self) -> None:
        self.place("peptide", "peptide.tpr")
        self.mdrun("-deffnm md -nsteps 0")
        self.refuses("-s peptide -deffnm md -rerun md.xtc -nobackup", "125 atoms")
