"""The files, flags and log lines that scripts written for GROMACS rely on."""

import re
import shutil
import unittest
from pathlib import Path

from gromacs import GMX, gmx, gmx_mdrun
from harness import MDRUN, Case
from outputs import read_edr, read_gro

FIXTURES = Path(__file__).resolve().parent.parent / "formats" / "data"


class Flags(Case):
    def test_empty_gpu_id_and_outputs_of_methods_that_are_off(self) -> None:
        self.place("argon-120")
        idle = "-field f.xvg -ro -eo e.xvg -mtx -swap s.xvg".split()
        self.execute([*MDRUN, "-deffnm", "md", "-nsteps", "0", "-gpu_id", "", *idle])
        self.assertFalse([name for name in self.names() if name.endswith(".xvg")])

    def test_quantum_inputs_are_refused_by_name(self) -> None:
        for name, words in (("cp2k", "qmmm-cp2k-active"), ("mimic", "integrator = mimic")):
            shutil.copy(FIXTURES / f"{name}.tpr", self.folder)
            self.refuses(f"-deffnm {name}", "not implemented", words)


@unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")
class BesideGromacs(Case):
    def test_structures_go_out_and_come_back(self) -> None:
        """In a triclinic box, with virtual sites."""
        shutil.copy(FIXTURES / "2016.tpr", self.folder / "md.tpr")
        self.mdrun("-s md -deffnm exact -c exact.gro")
        atoms, box = read_gro(self.folder / "exact.gro")
        for kind in ("pdb", "g96"):
            self.mdrun(f"-s md -deffnm {kind} -c out.{kind}")
            gmx(self.folder, "editconf", "-f", f"out.{kind}", "-o", "back.gro")
            back, back_box = read_gro(self.folder / "back.gro")
            for (residue, x), (same_residue, y) in zip(atoms, back, strict=True):
                self.assertEqual(residue, same_residue)
                self.assertLess(max(abs(a - b) for a, b in zip(x, y, strict=True)), 0.0011)
            self.assertLess(max(abs(a - b) for a, b in zip(box, back_box, strict=True)), 0.0005)

            self.mdrun(f"-s md -deffnm ours -rerun out.{kind}")
            gmx_mdrun(self.folder, "-s", "md", "-deffnm", "theirs", "-rerun", f"out.{kind}")
            ours, theirs = (read_edr(self.folder / f"{n}.edr") for n in ("ours", "theirs"))
            for term in ("Bond", "LJ (SR)", "Coul. recip."):
                self.assertAlmostEqual(ours.series(term)[0], theirs.series(term)[0], delta=1e-3)

    def test_inputs_of_old_releases_run_as_in_gromacs(self) -> None:
        """Today's GROMACS refuses the others' pulsed field, which adds no energy, so 2016's input
        stands for all."""
        potentials = []
        for release in ("4.6", "5.0", "5.1", "2016"):
            shutil.copy(FIXTURES / f"{release}.tpr", self.folder / "md.tpr")
            self.mdrun("-deffnm md -nsteps 0")
            potentials += read_edr(self.folder / "md.edr").series("Potential")
        gmx_mdrun(self.folder, "-deffnm", "md", "-nsteps", "0")
        (expected,) = read_edr(self.folder / "md.edr").series("Potential")
        for potential in potentials:
            self.assertAlmostEqual(potential, expected, delta=2e-3)

    def test_the_log_has_the_lines_of_gromacs_in_its_order(self) -> None:
        shutil.copy(FIXTURES / "2016.tpr", self.folder / "md.tpr")
        self.mdrun("-s md -deffnm ours")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "theirs")
        whole_lines = (
            r"Input Parameters:|   (?:nsteps|rcoulomb|pull-ngroups|k) +=.*|with 1 pull coordinate.*"
            r"|Pull group \d.*|There are:.*|Energy conservation.*|.*A V E R A G E S.*"
            r"|\tStatistics.*"
        )
        starts = "Executable:|Command line:|Running on|Started mdrun on|Performance:|Finished mdrun"
        ours, theirs = (
            re.findall(f"(?m)^(?:{whole_lines}|{starts})", self.text(f"{name}.log"))
            for name in ("ours", "theirs")
        )
        self.assertEqual(ours, theirs)
        self.assertEqual(len(ours), 19)
