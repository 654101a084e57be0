"""Other people's tools, unchanged, on Halyard. Run this through the script other-tools."""

import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas
from aiida_gromacs.utils.fileparsers import parse_gromacs_logfile
from alchemlyb.estimators import MBAR
from alchemlyb.parsing.gmx import extract_u_nk
from campaigns import ALCHEMY, KT, SPRINGS, CampaignCase
from gromacs import GMX, gmx, gmx_mdrun, solvate_peptide
from mdbenchmark.mdengines import gromacs as mdbenchmark_gromacs
from mdbenchmark.mdengines.utils import parse_ncores, parse_ns_day
from test_stand_in import STAND_IN


class UnderTheStandIn(CampaignCase):
    def python(self, script: str) -> None:
        """In a process of its own, as GromacsWrapper has the name of one of our modules.
        It would prefer gmx_d, so its settings name gmx alone."""
        (self.folder / ".gromacswrapper.cfg").write_text("[Gromacs]\ntools = gmx\n")
        variables = {
            "PATH": f"{STAND_IN.parent}{os.pathsep}{os.environ['PATH']}",
            "HALYARD_GMX": str(shutil.which(GMX)),
            "HOME": str(self.folder),
            "PYTHONPATH": "",
            "OMP_NUM_THREADS": "1",
        }
        self.execute([sys.executable, "-c", script], env=os.environ | variables)

    def test_biobb_mdrun(self) -> None:
        self.place("argon-120")
        self.python(
            "import warnings; warnings.filterwarnings('error', 'GROMACS version')\n"
            "from biobb_gromacs.gromacs.mdrun import mdrun\n"
            "assert mdrun('md.tpr', 'out.gro', 'out.edr', 'out.log', output_trr_path='out.trr',"
            " output_xtc_path='out.xtc', output_cpt_path='out.cpt') == 0"
        )
        self.assertIn("Halyard", self.text("out.log"))
        for kind in ("gro", "edr", "trr", "xtc", "cpt"):
            self.assertGreater(self.size(f"out.{kind}"), 1000)

    def test_gromacswrapper_energy_minimize(self) -> None:
        solvate_peptide(self.folder)
        gmx(self.folder, "editconf", "-f", "solvated.gro", "-o", "solvated.gro", "-box", "2.4")
        self.python(
            "import gromacs.run, gromacs.setup\n"
            "gromacs.setup.energy_minimize(struct='solvated.gro', top='peptide.top', nsteps=50,"
            " integrator='steep', maxwarn=5)\n"
            "assert gromacs.run.check_mdrun_success('em/em.log')"
        )
        self.assertIn("Halyard", self.text("em/em.log"))
        self.assertIn("CRYST1", self.text("em/em.pdb"))


class Parsers(CampaignCase):
    def parsed_by_aiida(self, name: str) -> dict[str, Any]:
        """Its parser only asks its node to open the file."""
        repository = SimpleNamespace(open=lambda name, mode: open(self.folder / name, mode))
        node = SimpleNamespace(
            retrieved=SimpleNamespace(base=SimpleNamespace(repository=repository))
        )
        return dict(parse_gromacs_logfile(node, name))

    def test_aiida_gromacs(self) -> None:
        self.place("peptide")
        self.mdrun("-s md -deffnm ours -nsteps 20")
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "theirs", "-nsteps", "20")
        ours, theirs = self.parsed_by_aiida("ours.log"), self.parsed_by_aiida("theirs.log")
        for option in (
            "integrator",
            "dt",
            "nsteps",
            "rcoulomb",
            "tcoupl",
            "nstenergy",
            "ref-p (3x3)",
        ):
            self.assertEqual(ours["Input Parameters"][option], theirs["Input Parameters"][option])
        self.assertEqual(ours["Running on"].keys(), theirs["Running on"].keys())
        self.assertEqual(Path(ours["Working dir"]), self.folder)
        self.assertLessEqual(theirs["Summary"].keys(), ours["Summary"].keys())
        self.assertGreater(float(ours["Summary"]["Performance"]["(ns/day)"]), 0)
        self.assertAlmostEqual(
            float(ours["Summary"]["Potential"]) / float(theirs["Summary"]["Potential"]),
            1,
            delta=0.01,
        )

    def test_mdbenchmark(self) -> None:
        self.place("argon-120")
        printed = self.mdrun("-deffnm md -resethway -noconfout -maxh 0.25")
        with open(self.folder / "md.log") as log:
            self.assertIn(f"{parse_ns_day(mdbenchmark_gromacs, log):.3f}", printed)
            log.seek(0)
            self.assertEqual(parse_ncores(mdbenchmark_gromacs, log), len(os.sched_getaffinity(0)))


class FreeEnergies(CampaignCase):
    def test_mbar_of_alchemlyb(self) -> None:
        self.system(SPRINGS)
        self.mdrun(self.windows("w", "init-lambda-state", [0, 1, 2, 3], ALCHEMY))
        tables = [extract_u_nk(str(self.folder / f"w/{s}/md.xvg"), T=300) for s in range(4)]
        theirs = MBAR().fit(pandas.concat(tables))
        table = self.report("w")
        for row in table.find("Free energy along the path")[1:]:
            expected = KT * theirs.delta_f_.iloc[0, int(row.at)]
            self.assertAlmostEqual(row.value, expected, delta=row.error / 1000)
        for row in table.find("Overlap matrix"):
            expected = theirs.overlap_matrix[int(row.series)][int(row.at)]
            self.assertAlmostEqual(row.value, expected, delta=1e-4)
