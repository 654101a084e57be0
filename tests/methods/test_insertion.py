"""Test-particle insertion against an integral, and against the energies of whole systems."""

import itertools
import math
import random

from catalogue import needs_gromacs, parse
from gromacs import gmx
from harness import Case
from outputs import read_edr, read_xvg

COULOMB, KT = 138.935458, 0.00831446262 * 300
SIGMA, EPSILON, CUTOFF = 0.25, 0.8, 0.7
BOX = "1.9 1.9 1.9 0 0 0.5 0 -0.4 0.5"
OPTIONS = (
    f"coulombtype reaction-field; rcoulomb {CUTOFF}; rvdw {CUTOFF}; rlist {CUTOFF}; nstlist 1; "
    "verlet-buffer-tolerance -1; ld-seed 1; tc-grps System; ref-t 300; tau-t 1"
)
Place = tuple[float, ...]


def molecule(name: str, *charges: float) -> str:
    atoms = "".join(f"{i} A 1 {name} A{i} {i} {q}\n" for i, q in enumerate(charges, 1))
    bond = "[ bonds ]\n1 2 5\n" if len(charges) > 1 else ""
    return f"[ moleculetype ]\n{name} 1\n[ atoms ]\n{atoms}{bond}"


def pair_energy(r: float, charges: float) -> float:
    """With a conducting reaction field, and a shifted Lennard-Jones potential."""
    if r >= CUTOFF:
        return 0
    here, edge = ((SIGMA / d) ** 12 - (SIGMA / d) ** 6 for d in (r, CUTOFF))
    field = r * r / (2 * CUTOFF**3) - 1.5 / CUTOFF
    return 4 * EPSILON * (here - edge) + COULOMB * charges * (1 / r + field)


@needs_gromacs
class Insertion(Case):
    def write_frame(self, name: str, places: list[Place]) -> None:
        lines = [f"    1M        A    1{x:8.3f}{y:8.3f}{z:8.3f}" for x, y, z in places]
        (self.folder / name).write_text("\n".join(["", str(len(lines)), *lines, BOX, ""]))

    def prepare(self, options: str, ions: list[Place], test: list[Place], *charges: float) -> None:
        """The first half of the ions is positive. frame.gro has them alone."""
        (self.folder / "topol.top").write_text(
            f"[ defaults ]\n1 2\n[ atomtypes ]\nA 20 0 A {SIGMA} {EPSILON}\n"
            f"{molecule('Plus', 0.5)}{molecule('Minus', -0.5)}{molecule('Test', *charges)}"
            f"[ system ]\nIons\n[ molecules ]\nPlus {(len(ions) + 1) // 2}\n"
            f"Minus {len(ions) // 2}\nTest 1\n"
        )
        settings = parse(f"{OPTIONS}; {options}").items()
        (self.folder / "grompp.mdp").write_text("".join(f"{o} = {v}\n" for o, v in settings))
        self.write_frame("conf.gro", ions + test)
        self.write_frame("frame.gro", ions)
        gmx(self.folder, "grompp", "-o", "md", "-maxwarn", "9")

    def insert(self, frames: str) -> list[float]:
        self.mdrun(f"-deffnm md -rerun {frames}")
        return read_xvg(self.folder / "md.xvg")[0]

    def test_a_dipole_around_an_ion(self) -> None:
        charge, half, count = 0.2, 0.05, 400000
        ends: list[Place] = [(1, 1, 1), (1.06, 1, 1.08)]
        self.prepare(f"integrator tpi; nsteps {count}", [(0.1, 1.8, 0.2)], ends, charge, -charge)
        volume, step = 1.9**3, 0.002
        moments = [volume, volume]
        for i, j in itertools.product(range(400), range(40)):
            r, cosine = (i + 0.5) * step, (j + 0.5) / 20 - 1
            energy = sum(
                pair_energy(math.sqrt(r * r + half**2 + 2 * s * r * half * cosine), s * charge / 2)
                for s in (1, -1)
            )
            for n in range(2):
                moments[n] += math.expm1(-(n + 1) * energy / KT) * 4 * math.pi * r * r * step / 40
        mean, square = (moment / volume for moment in moments)
        own_field = -COULOMB * (2 * charge * half) ** 2 / (2 * CUTOFF**3)
        row = self.insert("frame.gro")
        error = math.sqrt((square - mean**2) / count)
        self.assertLess(20 * error, abs(mean - 1))
        self.assertAlmostEqual(row[3] * math.exp(own_field / KT), mean, delta=4 * error)
        self.assertAlmostEqual(row[1], -KT * math.log(row[3]), delta=1e-4)
        self.assertAlmostEqual(row[5], sum(row[6:]), delta=1e-4)
        histogram = read_xvg(self.folder / "md_tpidist.xvg")
        self.assertAlmostEqual(sum(bar[2] for bar in histogram) / count, 1, delta=0.05)
        self.assertEqual(self.insert("frame.gro"), row)

    def test_a_continued_run_has_the_same_bytes(self) -> None:
        """-maxh stops it after one frame, and then the trajectory grows."""
        options, ends = "integrator tpi; coulombtype pme; nsteps 500", [(1, 1, 1), (1.1, 1, 1)]
        self.prepare(options, [(0.1, 1.8, 0.2), (1, 1, 0.3)], [*ends], 0.2, -0.2)
        frames = [self.text("frame.gro").replace("1.9 ", f"{1.9 + i / 50} ") for i in range(4)]
        (self.folder / "all.gro").write_text("".join(frames))
        (self.folder / "some.gro").write_text("".join(frames[:3]))
        (self.folder / "other.gro").write_text(self.text("all.gro").replace("1.800", "1.700"))
        (self.folder / "md.cpt").write_text("Of the run that wrote the frames.")
        self.mdrun("-s md -deffnm whole -rerun all.gro")
        self.assertIn("md.xvg.cpt; -cpi", self.mdrun("-deffnm md -rerun some.gro -cpi -maxh 1e-9"))
        self.refuses("-deffnm md -rerun other.gro -cpi", "another trajectory")
        for trajectory, done in (("some", 1), ("all", 3), ("all", 4)):
            self.assertIn(
                f"after {done} fr", self.mdrun(f"-deffnm md -rerun {trajectory}.gro -cpi")
            )
        self.assert_same_outputs("md", "whole", "xvg")
        self.assert_same_outputs("md_tpidist", "whole_tpidist", "xvg")
        self.assertEqual([name for name in self.names() if "#" in name], [])
        self.prepare(f"{options}; ref-t 310", [(0.1, 1.8, 0.2), (1, 1, 0.3)], [*ends], 0.2, -0.2)
        self.refuses("-deffnm md -rerun all.gro -cpi -noappend", "md.xvg.cpt", "ref-t")

    def test_an_ion_in_a_cavity_with_pme(self) -> None:
        chance = random.Random(1)
        corners = itertools.product((0.1, 0.55, 1, 1.45), repeat=3)
        ions = [tuple(c + chance.uniform(-0.05, 0.05) for c in corner) for corner in corners]
        chance.shuffle(ions)
        cavity, options = (1.7, 0.3, -0.15), "coulombtype pme; pme-order 5; energygrps Plus Minus"

        def potential(place: list[Place], charge: float) -> float:
            self.prepare(f"{options}; nsteps 0", ions, place, charge)
            self.mdrun("-deffnm md -rerun conf.gro")
            return read_edr(self.folder / "md.edr").frames[0]["Potential"]

        coulomb = (potential([cavity], 0.3) - potential([cavity], -0.3)) / 2
        self.prepare(f"{options}; integrator tpic; rtpi 0; nsteps 3", ions, [(0, 0, 0)], 0.3)
        self.write_frame("marked.gro", [*ions, cavity])
        row = self.insert("marked.gro")
        self.assertGreater(abs(coulomb), 1)
        self.assertAlmostEqual(sum(row[9:]) / row[3], coulomb, delta=0.01)
        self.assertAlmostEqual(row[1], sum(row[6:]) / row[3], delta=1e-3)
        self.refuses("-deffnm md -rerun frame.gro", "frame.gro", "GMX_TPIC_MASSES")
        self.refuses("-deffnm md", "needs -rerun")
