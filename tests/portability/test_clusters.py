"""Thread counts, ranks that a launcher binds, and file systems without locks."""

import os
import re
import signal
import subprocess
import time
import unittest

from harness import FULL, HALYARD, PATIENCE, Case
from implementations import STAND_INS

CORES = sorted(os.sched_getaffinity(0))


class Threads(Case):
    def setUp(self) -> None:
        super().setUp()
        for name in "abcd":
            self.place("argon-120", f"{name}/md.tpr")

    def ensemble(self, args: str, launcher: str = "", **variables: str) -> str:
        command = f"mdrun -device cpu -deffnm md -nsteps 2 -multidir {args}".split()
        return self.execute([*launcher.split(), HALYARD, *command], env=os.environ | variables)

    def threads(self) -> str:
        return str(re.findall(r"(\d+) thread", self.text("a/md.log"))[0])

    def test_omp_num_threads_is_for_each_simulation(self) -> None:
        self.ensemble("a b", OMP_NUM_THREADS="3")
        self.assertEqual(self.threads(), "3")
        self.ensemble("a b -ntomp 2", OMP_NUM_THREADS="2")
        self.assertEqual(self.threads(), "2")

    @unittest.skipUnless(os.environ.get("MPIEXEC") and len(CORES) > 1, "needs MPI and two cores")
    def test_a_rank_bound_to_too_few_cores_says_so(self) -> None:
        mpiexec = os.environ["MPIEXEC"]
        as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        as_root["OMPI_MCA_btl"] = "self,vader"
        as_root["ASAN_OPTIONS"] = "detect_leaks=0"  # Open MPI leaks in plug-ins that it unloads.
        for ranks, args, words in ((2, "a b c d", "for 2 threads"), (1, "a", "stand idle")):
            bound = self.ensemble(args, f"{mpiexec} -n {ranks} --bind-to hwthread", **as_root)
            self.assertRegex(bound, f"has bound this rank to 1 .*{words}.* --bind-to none")
        free = self.ensemble("a b c d", f"{mpiexec} -n 2 --bind-to none", **as_root)
        self.assertNotIn("has bound", free)


class WithoutLocks(Case):
    LAUNCHER = (
        "env",
        f"LD_PRELOAD={STAND_INS}/no_locks/libno_locks.so",
        "ASAN_OPTIONS=verify_asan_link_order=0",
    )

    def setUp(self) -> None:
        super().setUp()
        self.place("argon-120")

    def short_run(self, args: str, status: int = 0) -> str:
        command = f"mdrun -device cpu -ntomp 1 -s md.tpr -nsteps 0 {args}".split()
        return self.execute([*self.LAUNCHER, HALYARD, *command], status)

    def long_run(self) -> "subprocess.Popen[bytes]":
        process = self.start("-deffnm md -nsteps -1 -cpt 0", self.LAUNCHER)
        self.wait_until(process, lambda: self.size("md.cpt") > 0)
        return process

    def leases(self) -> set[str]:
        return {name for name in self.names() if ".lock" in name}

    def lease_elsewhere(self, renewals: int = 1) -> None:
        for name in ("md.log.lock", "md.edr.lock"):
            (self.folder / name).write_text(f"4242 another-node its-boot 1\n{renewals}\n")

    def test_a_second_run_is_refused(self) -> None:
        process = self.long_run()
        for args in ("md", "md -nobackup", "md -cpi", "md -cpi -noappend", "other -e md.edr"):
            self.assertIn("another run", self.short_run(f"-deffnm {args}", status=1))
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertEqual(self.leases(), set())
        self.assertFalse([name for name in self.names() if "#" in name or "part" in name])

    def test_a_killed_run_can_be_continued_at_once(self) -> None:
        process = self.long_run()
        process.kill()
        process.wait()
        self.assertIn("md.log.lock", self.leases())
        self.short_run("-deffnm md -cpi")
        self.assertEqual(self.leases(), set())

    def test_a_run_on_another_machine_is_seen_to_live(self) -> None:
        self.lease_elsewhere()
        process = self.start("-deffnm md -nsteps 0", self.LAUNCHER)
        for renewals in range(2, 10 * PATIENCE):
            if process.poll() is None:
                with (self.folder / "md.log.lock").open("r+") as lease:
                    lease.write(f"4242 another-node its-boot 1\n{renewals}\n")
                time.sleep(0.1)
        self.assertEqual(process.returncode, 1)
        self.assertEqual(self.size("md.log"), 0)

    def test_a_lease_from_another_machine_runs_out(self) -> None:
        self.lease_elsewhere()
        for name in () if FULL else self.leases():
            os.utime(self.folder / name, (0, 0))
        self.short_run("-deffnm md")
        self.assertEqual(self.leases(), set())

    @unittest.skipUnless(FULL, "takes ten seconds")
    def test_a_suspended_run_that_lost_its_lease_stops(self) -> None:
        process = self.long_run()
        process.send_signal(signal.SIGSTOP)
        (self.folder / "md.log.lock").unlink()
        (self.folder / "md.edr.lock").unlink()
        self.lease_elsewhere()
        process.send_signal(signal.SIGCONT)
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assertEqual(self.leases(), {"md.log.lock", "md.edr.lock"})
