"""Runs that cannot go on end with a cause, and lose nothing."""

import os
import re
import resource
import signal

from harness import PATIENCE, DefaultCase
from outputs import read_gro, read_xtc


class Failures(DefaultCase):
    def test_blow_up(self) -> None:
        self.place("unstable")
        shown = self.mdrun("-deffnm md -nsteps 5000", status=1)
        for text in (shown, self.text("md.log")):
            self.assertRegex(text.splitlines()[-1], r"step \d+")
            self.assertRegex(text.splitlines()[-1], r"\b(ACE|ALA|NME|SOL)")
        step = re.findall(r"last good state, of step (\d+)", shown)[0]
        atoms, _ = read_gro(self.folder / f"md_step{step}.gro")
        self.assertLess(max(abs(x) for _, position in atoms for x in position), 10)
        self.assertEqual({"md.gro", "md.cpt"} & self.names(), set())

        self.place("peptide", "mended.tpr")
        self.mdrun(f"-s mended -deffnm md -cpi md_step{step}.cpt -nsteps 0 -noappend")
        self.assertIn("md.part0002.gro", self.names())
        steps = [frame for frame, _ in read_xtc(self.folder / "md.xtc")]
        self.assertEqual(steps, list(range(0, int(step) + 1, 20)))
        self.assertIn("from the beginning", self.mdrun("-s mended -deffnm md -cpi -nsteps 0"))

    def test_shrinking_box(self) -> None:
        self.place("collapsing")
        shown = self.mdrun("-deffnm md -nsteps 50000", status=1)
        self.assertRegex(shown.splitlines()[-1], r"box.* \d\.\d+ nm")
        step = re.findall(r"md_step(\d+).cpt", shown)[0]
        _, box = read_gro(self.folder / f"md_step{step}.gro")
        self.assertTrue(2 * 0.75 <= box[0] < 1.9, box)

    def test_a_minimisation_that_is_cut_short(self) -> None:
        self.place("minimisation")
        self.assertIn("is unfinished", self.mdrun("-deffnm md -maxh 1e-9", status=1))
        self.assertIn("md.gro", self.names())
        self.mdrun("-deffnm md -maxh 1e-9 -nsteps 0")

    def test_a_rerun_that_is_cut_short(self) -> None:
        self.place("argon-120")
        self.mdrun("-deffnm md -nsteps 0")
        (self.folder / "long.xtc").write_bytes(50000 * self.contents()["md.xtc"])
        args = "-s md -deffnm again -rerun long.xtc -nobackup"
        self.assertIn("is unfinished", self.mdrun(f"{args} -maxh 1e-9", status=1))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGXCPU):
            (self.folder / "again.edr").unlink()
            process = self.start(args)
            self.wait_until(process, lambda: self.size("again.edr") > 1000)
            process.send_signal(number)
            self.assertEqual(process.wait(PATIENCE), 1)
            self.assertIn("is unfinished", self.text("again.log"))

    def test_full_disk(self) -> None:
        """A limit on the size of files stands in for it."""
        self.place("argon-120")
        shown = self.mdrun(
            "-deffnm md -cpt 0",
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (15000, 15000)),
        )
        self.assertRegex(shown, r"md\.\w+: cannot write")
        self.assertEqual(max(map(self.size, self.names())), 15000)
        self.assertIn("Continuing", self.mdrun("-deffnm md -cpi"))
        self.mdrun("-s md -deffnm whole")
        self.assert_same_outputs("md", "whole")

    def test_no_room_for_a_checkpoint(self) -> None:
        self.place("argon-120")
        self.mdrun("-deffnm md -nsteps 100")
        good = self.contents()["md.cpt"]
        os.symlink("/dev/full", self.folder / "md.cpt.tmp")
        self.assertIn("md.cpt: cannot write", self.mdrun("-deffnm md -cpi", status=1))
        self.assertEqual(self.contents()["md.cpt"], good)

    def test_only_ordinary_files_are_replaced(self) -> None:
        self.place("argon-120")
        os.mkfifo(self.folder / "md.gro")
        self.refuses("-deffnm md", "md.gro", "not an ordinary file")

    def test_damaged_inputs(self) -> None:
        self.place("peptide")
        os.truncate(self.folder / "md.tpr", 5000)
        self.refuses("-deffnm md", "md.tpr")
        (self.folder / "md.tpr").write_text("integrator = md\n")
        self.refuses("-deffnm md", "md.tpr")

    def test_coordinates_too_large_for_xtc(self) -> None:
        self.place("argon-precise")
        self.assertIn("md.xtc", self.mdrun("-deffnm md", status=1).splitlines()[-1])
        self.assertEqual(self.size("md.xtc"), 0)
