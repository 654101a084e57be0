"""Free-energy output across reruns, restarts and programs."""

from gromacs import gmx, gmx_mdrun
from ligand import BAROSTAT, NO_STATES, LigandCase, gromacs_is_recent

IN_ENERGY_FILE: dict[str, object] = {"separate-dhdl-file": "no", "nstenergy": 10, "nsteps": 20}


class Files(LigandCase):
    def extract(self, name: str) -> str:
        gmx(self.folder, "energy", "-f", name, "-s", "md", "-odh", f"{name}-blocks")
        return f"{name}-blocks.xvg"

    def test_rerun(self) -> None:
        """GROMACS refuses perturbed masses and constraints here."""
        self.solvate()
        self.keep_masses()
        self.prepare({"define": ""})
        self.mdrun("-deffnm md")
        self.compare({"init-lambda-state": 2, "define": ""}, "-rerun md.trr")

    def test_restart(self) -> None:
        self.solvate()
        langevin: dict[str, object] = {"integrator": "sd", "nsteps": 20, "nstdhdl": 5}
        for changes in (langevin, langevin | {"delta-lambda": 0.01}):
            self.prepare(changes)
            self.mdrun("-s md -deffnm whole")
            self.mdrun("-s md -deffnm parts -nsteps 10")
            self.mdrun("-s md -deffnm parts -cpi")
            self.assert_same_outputs("whole", "parts", "xvg trr edr gro")
            self.assertEqual(len(self.rows("parts.xvg")), 5)
        self.prepare(langevin | {"init-lambda-state": 2})
        self.refuses("-s md -deffnm parts -cpi", "lambda state 1")

    def test_each_program_continues_the_table_of_the_other(self) -> None:
        self.solvate()
        self.prepare({"delta-lambda": 0.02, "define": "", "nsteps": 15})
        self.mdrun("-s md -deffnm whole")
        self.mdrun("-s md -deffnm parts -nsteps 5")
        gmx_mdrun(self.folder, *"-s md -deffnm parts -cpi -nsteps 5".split())
        self.mdrun("-s md -deffnm parts -cpi")
        self.assert_same_table("parts.xvg", "whole.xvg")

    def test_samples_in_the_energy_file(self) -> None:
        """The checkpoints fall between frames, so they hold samples."""
        self.solvate()
        self.prepare(IN_ENERGY_FILE | BAROSTAT | {"dhdl-print-energy": "total", "define": ""})
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        self.mdrun("-s md -deffnm whole")
        self.assertNotIn("whole.xvg", self.names())
        self.assert_same_table(self.extract("whole"), self.extract("gmx"))
        self.mdrun("-s md -deffnm parts -nsteps 15")
        self.mdrun("-s md -deffnm parts -cpi")
        self.assert_same_outputs("whole", "parts", "edr")
        steps = 5 if gromacs_is_recent() else 1  # GROMACS 2022 drops a checkpoint's samples.
        self.mdrun(f"-s md -deffnm mixed -nsteps {steps}")
        gmx_mdrun(self.folder, *"-s md -deffnm mixed -cpi -nsteps 12".split())
        self.mdrun("-s md -deffnm mixed -cpi")
        self.assert_same_table(self.extract("mixed"), "gmx-blocks.xvg")

    def test_one_lambda_in_the_energy_file(self) -> None:
        self.solvate()
        self.keep_masses()
        self.prepare(IN_ENERGY_FILE | NO_STATES | {"init-lambda": 0.4, "fep-lambdas": "0 1"})
        gmx_mdrun(self.folder, "-s", "md", "-deffnm", "gmx")
        self.mdrun("-s md -deffnm ours")
        self.assert_same_table(self.extract("ours"), self.extract("gmx"))
