"""However a run is interrupted, continuing it gives the files of one that never was."""

import os
import random
import re
import shutil
import signal
import time

from harness import FULL, PATIENCE, DefaultCase
from outputs import read_edr, read_xtc


class Restarts(DefaultCase):
    def stopped_step(self) -> int:
        return int(re.findall(r"Stopped at step (\d+)", self.text("md.log"))[-1])

    def assert_continues_exactly(self) -> None:
        stopped = self.stopped_step()
        self.assertNotIn("md.gro", self.names())
        self.mdrun("-deffnm md -cpi -nsteps 130")
        self.mdrun(f"-s md -deffnm whole -nsteps {stopped + 130}")
        self.assert_same_outputs("md", "whole")

    def test_signals_stop_with_a_checkpoint(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            with self.subTest(number.name):
                self.setUp()
                self.place("argon-120")
                process = self.start("-deffnm md -nsteps -1")
                self.wait_until(process, lambda: self.size("md.xtc") > 2000)
                process.send_signal(number)
                self.assertEqual(process.wait(PATIENCE), 0)
                self.assert_continues_exactly()

    def test_repeated_interrupts_still_leave_a_checkpoint(self) -> None:
        self.place("peptide")
        process = self.start("-deffnm md -nsteps -1")
        self.wait_until(process, lambda: self.size("md.xtc") > 500)
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.002)
        self.assertEqual(process.returncode, 0)
        self.assertIn(f"at step {self.stopped_step()} ", self.mdrun("-deffnm md -cpi -nsteps 0"))

    def test_time_limit(self) -> None:
        self.place("peptide")
        self.assertIn("-maxh", self.mdrun("-deffnm md -nsteps -1 -maxh 0.0002"))
        self.assert_continues_exactly()

    def test_extension(self) -> None:
        self.place("argon-120")
        self.place("argon-120-extended", "longer.tpr")
        self.assertIn("There is no md.cpt", self.mdrun("-deffnm md -cpi"))
        finished = self.contents()
        self.mdrun("-deffnm md -cpi -nobackup")
        for kind in ("xtc", "trr", "edr", "gro", "cpt"):
            self.assertEqual(self.contents()[f"md.{kind}"], finished[f"md.{kind}"])

        self.mdrun("-deffnm md -cpi -s longer")
        self.mdrun("-deffnm whole -s longer")
        self.assert_same_outputs("md", "whole")
        self.assertIn("Statistics over 4001 steps using 401 frames", self.text("md.log"))
        self.refuses("-deffnm md -cpi", "is at step 4000", "ends at step 2000")

    def test_without_appending(self) -> None:
        self.place("argon-120")
        self.mdrun("-deffnm md -nsteps 100")
        first = self.contents()
        self.mdrun("-deffnm md -nsteps 100 -cpi -noappend")
        self.mdrun("-deffnm md -nsteps 100 -cpi")
        for part, steps in ((2, [100, 150, 200]), (3, [200, 250, 300])):
            self.assertEqual(read_edr(self.folder / f"md.part000{part}.edr").steps, steps)
            self.assertIn(f"md.part000{part}.gro", self.names())
        for kind in ("log", "edr", "xtc"):
            self.assertEqual(self.contents()[f"md.{kind}"], first[f"md.{kind}"])
        self.refuses("-deffnm md -cpi -append", "-noappend")
        self.refuses("-deffnm md -cpi missing.cpt -append", "missing.cpt", "does not exist")

    def test_numbered_checkpoints(self) -> None:
        self.place("argon-120")
        self.mdrun("-deffnm md -nsteps 600 -cpt 0 -cpnum")
        steps = sorted(int(path.stem[7:]) for path in self.folder.glob("md_step*.cpt"))
        self.assertGreater(len(steps), 2)
        self.assertEqual(steps, list(range(steps[0], 600, steps[0])) + [600])
        whole = self.contents()
        self.mdrun(f"-deffnm md -cpi md_step{steps[1]}.cpt -nsteps {600 - steps[1]}")
        for kind in ("xtc", "trr", "edr", "gro"):
            self.assertEqual(self.contents()[f"md.{kind}"], whole[f"md.{kind}"])

    def test_steps_past_32_bits(self) -> None:
        self.place("argon-late")
        self.mdrun("-deffnm md -nsteps 100")
        self.assertIn("step 4294967300", self.mdrun("-deffnm md -nsteps 100 -cpi"))
        self.assertEqual(
            read_edr(self.folder / "md.edr").steps, list(range(4294967200, 4294967401, 50))
        )

    def test_files_are_checked_before_any_is_cut(self) -> None:
        self.place("argon-120")
        self.place("peptide", "other.tpr")
        self.mdrun("-deffnm md -nsteps 200")
        xtc, intact = self.folder / "md.xtc", self.contents()["md.xtc"]
        os.truncate(xtc, 1000)
        self.refuses("-deffnm md -cpi", "md.xtc is shorter", "1000 bytes", "-noappend")
        xtc.write_bytes(intact[:500] + bytes([intact[500] ^ 1]) + intact[501:])
        self.refuses("-deffnm md -cpi", "md.xtc was changed", "-noappend")
        xtc.unlink()
        self.refuses("-deffnm md -cpi", "no md.xtc", "-noappend")
        self.refuses("-deffnm md -cpi -s other", "md.cpt", "125")
        shutil.copy(self.folder / "md.cpt", self.folder / "cut.cpt")
        os.truncate(self.folder / "cut.cpt", 2000)
        self.refuses("-deffnm md -cpi cut.cpt", "cut.cpt")

    def test_lock(self) -> None:
        self.place("argon-120")
        process = self.start("-deffnm md -nsteps -1 -cpt 0")
        self.wait_until(process, lambda: self.size("md.cpt") > 0)
        for args in ("", "-nobackup", "-cpi", "-cpi -noappend"):
            self.assertIn("another run", self.mdrun(f"-deffnm md -nsteps 0 {args}", status=1))
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertEqual({name for name in self.names() if "#" in name or "part" in name}, set())
        self.assertNotIn("another run", self.text("md.log"))

    def test_kills_at_random_moments(self) -> None:
        """Most come while it steps and writes; the rest while it starts and trims its files."""
        kills, seed = 50 if FULL else 8, random.Random(3)
        self.place("peptide" if FULL else "argon-120")
        for _ in range(kills):
            goal, began = self.size("md.xtc") + seed.randrange(1, 1500), time.monotonic()
            process = self.start("-deffnm md -cpi -cpt 0 -nsteps -1 -nobackup")
            if seed.random() < 0.8:
                self.wait_until(process, lambda: self.size("md.xtc") > goal)  # noqa: B023
            time.sleep(seed.random() * min(0.05, 0.02 + time.monotonic() - began))
            process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)

        shown = self.mdrun("-deffnm md -cpi -nsteps 100")
        last = int(re.findall(r"Continuing from md.cpt at step (\d+)", shown)[0]) + 100
        self.mdrun(f"-s md -deffnm whole -nsteps {last}")
        steps = [step for step, _ in read_xtc(self.folder / "md.xtc")]
        self.assertEqual(steps, list(range(0, last + 1, steps[1])))
        self.assert_same_outputs("md", "whole")
