"""Shell particles and the terms of polarisation, against their formulas and GROMACS."""

import math
import random

from catalogue import needs_gromacs
from gromacs import gmx_mdrun
from harness import Case
from outputs import read_edr
from small_system import make_system
from vectors import Vector, add, forces_of, frames_of, sub

COULOMB, FARADAY = 138.935458, 96.485332
TYPES = """
[ defaults ]
1 2
[ atomtypes ]
C 12 0 A 0.33 0.4
S 0 0 S 0 0
"""
# A chain of two polarisable atoms: one with a harmonic spring, one with a quartic wall too.
DIMER = """
[ moleculetype ]
Dimer 3
[ atoms ]
1 C 1 M A 1 1.3
2 S 1 M A 1 -1.0
3 C 1 M A 1 1.2
4 S 1 M A 1 -1.5
[ bonds ]
1 3 1 0.15 2e5
[ polarization ]
1 2 1 0.001
3 4 2 0.0015 0.002 1e9
"""
THOLE = "[ thole_polarization ]\n1 2 3 4 1 2.6 0.001 0.0015\n"
STIFFNESS = (COULOMB * 1.0**2 / 0.001, COULOMB * 1.5**2 / 0.0015)
PLACES: list[Vector] = [(0, 0, 0), (0.003, 0, 0.002), (0.1, 0.1, 0.05), (0.1, 0.104, 0.046)]


def polarisation(x: list[Vector]) -> dict[str, float]:
    first, second = math.dist(x[0], x[1]), math.dist(x[2], x[3])
    thole = 0.0
    for i, j, sign in ((0, 2, 1), (1, 2, -1), (0, 3, -1), (1, 3, 1)):
        r = math.dist(x[i], x[j])
        s = 2.6 * r / (0.001 * 0.0015) ** (1 / 6)
        thole += sign * 1.5 * COULOMB / r * (1 - (1 + s / 2) * math.exp(-s))
    return {
        "Polarization": STIFFNESS[0] / 2 * first**2,
        "Anharm. Pol.": STIFFNESS[1] / 2 * second**2 + 1e9 * max(second - 0.002, 0) ** 4,
        "Thole Pol.": thole,
        "Bond": 1e5 * (math.dist(x[0], x[2]) - 0.15) ** 2,
    }


@needs_gromacs
class Shells(Case):
    def make(self, options: str, more: str = "", cells: int = 1) -> None:
        chance, atoms = random.Random(1), []
        for n in range(cells**3):
            corner = (0.5 * (n % cells), 0.5 * (n // cells % cells), 0.5 * (n // cells**2))
            for i, place in enumerate(PLACES):
                velocity = tuple(chance.gauss(0, 0.4) * (1 - i % 2) for _ in range(3))
                atoms.append((add(corner, place), velocity))
        topology = f"{TYPES}{DIMER}{more}[ system ]\nDimers\n[ molecules ]\nDimer {cells**3}"
        options = f"emtol 0.1; niter 30; nstxout 5; nstfout 5; dt 0.001; {options}"
        make_system(self.folder, topology, options, "2 2 2", atoms)

    def test_terms_in_a_minimisation(self) -> None:
        self.make("integrator steep; nsteps 0; epsilon-r 0", THOLE)
        self.mdrun("-deffnm md")
        energies = read_edr(self.folder / "md.edr")
        for term, expected in polarisation(PLACES).items():
            self.assertAlmostEqual(energies.series(term)[0], expected, delta=2e-3, msg=term)
        forces = forces_of(lambda x: sum(polarisation(x).values()), PLACES)
        for a, b in zip(frames_of(self.folder / "md.trr", "f")[0], forces, strict=True):
            self.assertLess(math.dist(a, b), 0.2)

    def test_a_field_induces_the_dipoles_of_the_polarisabilities(self) -> None:
        self.make("nsteps 20; epsilon-r 0; electric-field-y 8 0 0 0; nstfout 0")
        self.mdrun("-deffnm md")
        for x in frames_of(self.folder / "md.trr", "x"):
            first, second = ([c - 2 * round(c / 2) for c in sub(x[i + 1], x[i])] for i in (0, 2))
            self.assertLess(math.dist(first, (0, -8 * FARADAY / STIFFNESS[0], 0)), 2e-6)
            stretch = -second[1]
            tension = STIFFNESS[1] * stretch + 4e9 * (stretch - 0.002) ** 3
            self.assertAlmostEqual(tension, 1.5 * 8 * FARADAY, delta=0.5)
        self.assertNotIn("did not converge", self.text("md.log"))

    def test_a_liquid_follows_gromacs(self) -> None:
        self.make(
            "nsteps 10; coulombtype pme; fourierspacing 0.15; pcoupl berendsen; ref-p 1; "
            "compressibility 5e-5; tau-p 1; nstpcouple 1",
            THOLE,
            cells=4,
        )
        gmx_mdrun(self.folder, "-s", "md.tpr", "-notunepme")
        self.mdrun("-deffnm md")
        self.mdrun("-s md.tpr -deffnm again -rerun conf.gro")
        ours, again, theirs = (read_edr(self.folder / f"{n}.edr") for n in ("md", "again", "ener"))
        for term in (
            "Potential",
            "Polarization",
            "Thole Pol.",
            "Kinetic En.",
            "Vir-XY",
            "Vir-ZZ",
        ):
            for a, b in zip(ours.series(term), theirs.series(term), strict=True):
                self.assertAlmostEqual(a, b, delta=0.3, msg=term)
        self.assertAlmostEqual(
            again.series("Potential")[0], ours.series("Potential")[0], delta=0.05
        )

    def test_too_few_iterations_are_logged(self) -> None:
        self.make("nsteps 2; niter 2; emtol 1e-3", THOLE, cells=2)
        self.mdrun("-deffnm md")
        self.assertEqual(self.text("md.log").count("did not converge in 2 iterations"), 3)
