"""Atoms that feel only springs, whose free energy is known: 3/2 N kT ln(k), for N atoms."""

import math
import re
import statistics

from gromacs import gmx, gmx_mdrun
from launcher import MPIEXEC, on_ranks
from outputs import read_edr
from tables import AlchemyCase

ATOMS = 4
BOLTZMANN = 0.00831446261815324
STIFFNESS = (1000, 4000)
EXACT = 1.5 * ATOMS * BOLTZMANN * 300 * math.log(STIFFNESS[1] / STIFFNESS[0])
LAMBDAS = (0, 0.35, 1)
SETTINGS: dict[str, object] = {
    "integrator": "sd",
    "nsteps": 20000,
    "dt": 0.02,
    "tc-grps": "System",
    "tau-t": 0.1,
    "nstcalcenergy": 10,
    "nstenergy": 10,
    "nstdhdl": 10,
    "nstlog": 0,
    "comm-mode": "none",
    "verlet-buffer-tolerance": -1,
    "rlist": 1,
    "nstlist": 20,
    "free-energy": "yes",
    "restraint-lambdas": " ".join(map(str, LAMBDAS)),
}
TOPOLOGY = """
[ defaults ]
1 2
[ atomtypes ]
X 30 0 A 0 0
[ moleculetype ]
X 0
[ atoms ]
1 X 1 X X 1 0 30 X 0 90
[ position_restraints ]
1 1 {0} {0} {0} {1} {1} {1}
[ system ]
Springs
[ molecules ]
X {2}
"""
EXCHANGE = "-multidir 0 1 2 -deffnm md -replex 20 -reseed 3"


class Springs(AlchemyCase):
    def prepare(self, temperatures: tuple[int, ...], changes: dict[str, object]) -> None:
        atoms = [
            f"{i:5d}X        X{i:5d}{0.5 * i:8.3f}   1.000   1.000" for i in range(1, ATOMS + 1)
        ]
        (self.folder / "conf.gro").write_text("\n".join(["X", str(ATOMS), *atoms, "3 3 3", ""]))
        (self.folder / "topol.top").write_text(TOPOLOGY.format(*STIFFNESS, ATOMS))
        for state, kelvin in enumerate(temperatures):
            own = {"init-lambda-state": state, "ld-seed": state + 1, "ref-t": kelvin}
            self.grompp(f"{state}/md", SETTINGS | own | changes)

    def assert_mean_slopes(self, temperatures: tuple[int, ...], column: int) -> None:
        """One sample scatters by 41%, so 4% is four standard errors of 2,000."""
        for state, kelvin in enumerate(temperatures):
            change = STIFFNESS[1] - STIFFNESS[0]
            exact = 1.5 * ATOMS * BOLTZMANN * kelvin * change
            exact /= STIFFNESS[0] + LAMBDAS[state] * change
            mean = statistics.fmean(row[column] for row in self.rows(f"{state}/md.xvg"))
            self.assertAlmostEqual(mean / exact, 1, delta=0.04)

    def test_free_energy_through_gmx_bar(self) -> None:
        self.prepare((300, 300, 300), {})
        self.mdrun(EXCHANGE)
        self.assertIn("Replica exchange in lambda\n   0   1   2\n", self.text("0/md.log"))
        self.assertGreater(len(re.findall(r"Repl ex.* x ", self.text("0/md.log"))), 200)
        self.assert_mean_slopes((300, 300, 300), 1)
        result = gmx(self.folder, "bar", "-f", "0/md.xvg", "1/md.xvg", "2/md.xvg")
        total = re.findall(r"total.*DG +(\S+)", result)[0]
        self.assertAlmostEqual(float(total), EXACT, delta=0.5)

    def test_exchange_of_temperatures_and_masses(self) -> None:
        temperatures = (300, 380, 340)
        self.prepare(temperatures, {"mass-lambdas": "0 0.3 1"})
        self.mdrun(EXCHANGE)
        self.assertIn("temperature and lambda state", self.text("0/md.log"))
        self.assertGreater(len(re.findall(r"Repl ex.* x ", self.text("0/md.log"))), 100)
        self.assert_mean_slopes(temperatures, 2)
        for state, kelvin in enumerate(temperatures):
            series = read_edr(self.folder / f"{state}/md.edr").series("Temperature")
            self.assertAlmostEqual(statistics.fmean(series) / kelvin, 1, delta=0.04)

    def test_exchange_repeats_across_restarts_and_ranks(self) -> None:
        self.prepare((300, 300, 300), {"nsteps": 400})
        self.mdrun(f"{EXCHANGE} -s md -dhdl whole -cpo whole")
        self.mdrun(f"{EXCHANGE} -nsteps 200")
        self.mdrun(f"{EXCHANGE} -cpi")
        self.assert_same_outputs("1/whole", "1/md", "xvg")
        if MPIEXEC:
            on_ranks(self, 2, f"{EXCHANGE} -dhdl ranks")
            for state in "012":
                self.assert_same_outputs(f"{state}/whole", f"{state}/ranks", "xvg")

    def test_random_pairs_with_samples_in_the_energy_file(self) -> None:
        self.prepare((300, 300, 300), {"separate-dhdl-file": "no", "nstenergy": 1000})
        self.mdrun(f"{EXCHANGE} -nex 10")
        result = gmx(self.folder, "bar", "-g", "0/md.edr", "1/md.edr", "2/md.edr")
        self.assertAlmostEqual(float(re.findall(r"total.*DG +(\S+)", result)[0]), EXACT, delta=0.5)

    def test_continues_velocity_verlet_from_gromacs(self) -> None:
        """Its modular simulator keeps the lambda state in a place of its own."""
        verlet = {"integrator": "md-vv", "tcoupl": "v-rescale", "gen-vel": "yes", "nsteps": 40}
        self.prepare((300, 300), verlet)
        gmx_mdrun(self.folder / "1", "-deffnm", "md", "-nsteps", "20")
        self.refuses("-s 0/md -deffnm 1/md -cpi", "lambda state 1")
        self.mdrun("-deffnm 1/md -cpi")
        self.assertEqual([row[0] for row in self.rows("1/md.xvg")], [0, 0.2, 0.4, 0.6, 0.8])

    def test_replicas_may_list_other_states(self) -> None:
        self.prepare((300, 300, 300), {})
        other = {"init-lambda-state": 2, "ref-t": 300, "restraint-lambdas": "0 0.5 1"}
        self.grompp("2/md", SETTINGS | other)
        self.mdrun(f"{EXCHANGE} -nsteps 0")
        self.assertIn("Replica exchange in Hamiltonian", self.text("0/md.log"))
