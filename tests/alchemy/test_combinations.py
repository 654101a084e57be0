"""Free energy together with other methods, against GROMACS."""

import os
import unittest
from unittest import mock

from harness import FULL
from ligand import BAROSTAT, NO_STATES, LigandCase, gromacs_is_recent
from outputs import read_edr

MTS: dict[str, object] = {"mts": "yes", "nstlist": 4, "nstxout": 10} | dict.fromkeys(
    ("nstcalcenergy", "nstenergy", "nsttcouple", "nstpcouple"), 2
)
PULL: dict[str, object] = {
    "pull": "yes",
    "pull-ngroups": 2,
    "pull-ncoords": 2,
    "pull-nstxout": 0,
    "pull-nstfout": 0,
    "pull-group1-name": "Head",
    "pull-group2-name": "Middle",
    "pull-coord1-groups": "1 2",
    "pull-coord1-init": 0.2,
    "pull-coord1-k": 100,
    "pull-coord1-kB": 900,
    "pull-coord2-groups": "1 2",
    "pull-coord2-type": "constant-force",
    "pull-coord2-k": 10,
    "pull-coord2-kB": -40,
}


class Methods(LigandCase):
    def test_velocity_verlet(self) -> None:
        """GROMACS leaves the masses out of the first step's dH/dlambda."""
        self.solvate()
        self.compare({"integrator": "md-vv", "tcoupl": "nose-hoover", "define": ""}, first_step=1)

    def test_multiple_time_stepping(self) -> None:
        self.solvate()
        self.compare(MTS | {"define": ""})

    def test_slow_listed_forces(self) -> None:
        """GROMACS then crashes on foreign states, and its vector code takes state A's bonds."""
        self.solvate()
        slow = {"mts-level2-forces": "longrange-nonbonded nonbonded pair dihedral"}
        with mock.patch.dict(os.environ, GMX_DISABLE_SIMD_KERNELS="1"):
            self.compare(MTS | NO_STATES | slow | {"init-lambda": 0.4, "define": ""})

    def test_lambdas_above_one(self) -> None:
        self.solvate()
        hard: dict[str, object] = {"sc-alpha": 0, "sc-coul": "no", "nsteps": 4}
        beyond = {f"{kind}-lambdas": "0 1.2 0.5 1.5" for kind in ("coul", "bonded", "restraint")}
        self.compare(hard | beyond | {"vdw-lambdas": "1 1.02 0.9 1"})
        if FULL and gromacs_is_recent():
            growth = {"init-lambda": 0.99, "delta-lambda": 0.01, "define": ""}
            self.compare(hard | NO_STATES | growth)

    def test_shake(self) -> None:
        self.solvate()
        with mock.patch.dict(os.environ, GMX_DD_SINGLE_RANK="0"):
            self.compare({"constraint-algorithm": "shake", "shake-tol": 1e-6})

    def test_pulling(self) -> None:
        """Steps that measure only the pressure must add nothing to dH/dlambda."""
        self.solvate()
        self.compare(PULL | BAROSTAT | {"nstcalcenergy": 2, "nstenergy": 2})

    def test_lj_pme_and_energy_groups(self) -> None:
        """GROMACS loses perturbed 1-4 pairs outside the first group, so that has the ligand."""
        if gromacs_is_recent():
            self.skipTest("needs GROMACS 2022")
        self.solvate()
        groups: dict[str, object] = {"vdwtype": "PME", "energygrps": "Ligand"}
        self.compare(groups | {"rcoulomb": 0.6, "rvdw": 0.6})  # An exclusion lies beyond that.
        self.compare(groups | {"lj-pme-comb-rule": "Lorentz-Berthelot", "nsteps": 0})

    def test_groups_that_divide_the_ligand_add_up(self) -> None:
        self.solvate()
        self.prepare({"vdwtype": "PME", "energygrps": "Head Middle", "nsteps": 2})
        self.mdrun("-deffnm md")
        frame = read_edr(self.folder / "md.edr").frames[2]
        totals = {
            "Coul-SR": "Coulomb (SR)",
            "LJ-SR": "LJ (SR)",
            "Coul-14": "Coulomb-14",
            "LJ-14": "LJ-14",
        }
        for kind, total in totals.items():
            shares = [value for term, value in frame.items() if term.startswith(f"{kind}:")]
            self.assertNotEqual(frame[f"{kind}:Head-Middle"], 0)
            self.assertAlmostEqual(sum(shares), frame[total], delta=1e-3 + 1e-6 * abs(frame[total]))

    @unittest.skipUnless(FULL, "needs HY_TEST_FULL=1")
    def test_other_ways_to_move(self) -> None:
        """At zero temperature the stochastic integrators draw no random numbers."""
        self.solvate()
        self.compare({"freezegrps": "Head", "freezedim": "Y N Y"})
        self.compare({"integrator": "sd", "ref-t": 0, "delta-lambda": 0.02, "define": ""})
        self.compare({"integrator": "bd", "ref-t": 0, "bd-fric": 5000})
        self.compare({"integrator": "bd", "ref-t": 0, "tau-t": 0.002})
        self.keep_masses()
        self.compare(PULL | {"delta-lambda": 0.03, "define": ""})
