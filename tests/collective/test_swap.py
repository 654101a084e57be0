"""Ion swapping, with particles that fly freely, so that every count can be worked out by hand."""

import shutil

from catalogue import needs_gromacs
from gromacs import gmx_mdrun
from harness import Case
from outputs import read_edr
from small_system import make_system
from vectors import Vector, frames_of

# Only ions feel the probe, which lies beside a solvent molecule.
TOPOLOGY = """
[ defaults ]
1 1
[ atomtypes ]
X 10 0 A 0 0
I 10 0 A 0 0
P 1e9 0 A 0 0
[ nonbond_params ]
I P 1 0 1e-5
[ moleculetype ]
Free 1
[ atoms ]
1 X 1 M A 1 0
[ moleculetype ]
Ion 1
[ atoms ]
1 I 1 M A 1 0
[ moleculetype ]
Solvent 1
[ atoms ]
1 X 1 M A 1 0 30
2 X 1 M A 1 0 10
[ constraints ]
1 2 1 0.1
[ moleculetype ]
Probe 1
[ atoms ]
1 P 1 M A 1 0
[ system ]
Cell
[ molecules ]
Free 2
Ion 4
Solvent 6
Probe 1
"""
GROUPS = "[ Lower ]\n1\n[ Upper ]\n2\n[ Cation ]\n3 4 5\n[ Anion ]\n6\n[ Solvent ]\n"
STILL = (0, 0, 0)
# The membranes are at z = 2 and 6, and their channels 0.5 in radius and 0.3 each way.
ATOMS: list[tuple[Vector, Vector]] = [
    ((2, 2, 2), STILL),
    ((2, 2, 6), STILL),
    ((2.1, 2, 2.505), (0, 0, -5)),  # It leaves A in step 50, and channel 0 in step 80.
    ((0.5, 0.5, 7.9), STILL),
    ((0.5, 3.5, 6.995), STILL),
    ((3.5, 3.5, 6.205), (0, 0, -1)),  # It leaks into A in step 102.
    *[
        ((1 + dx, y, z), STILL)
        for y, z in ((1, 3), (2, 4.1), (3, 4.8), (1, 0.6), (2, 1.2), (3, 7.2))
        for dx in (0, 0.1)
    ],
    ((1.025, 2, 4.6), STILL),
]
SWAP = (
    "swapcoords Z; split-group0 Lower; split-group1 Upper; solvent-group Solvent; iontypes 2; "
    "iontype0-name Cation; iontype0-in-A -1; iontype0-in-B -1; "
    "iontype1-name Anion; iontype1-in-A -1; iontype1-in-B -1; "
    "cyl0-r 0.5; cyl0-up 0.3; cyl0-down 0.3; cyl1-r 0.5; cyl1-up 0.3; cyl1-down 0.3; "
    "swap-frequency 5; coupl-steps 2; nsteps 121; nstxout 1; "
    "verlet-buffer-tolerance -1; rlist 1; nstlist 20"
)


@needs_gromacs
class Swap(Case):
    def make(self, options: str = "") -> None:
        groups = GROUPS + " ".join(str(i) for i in range(7, 19))
        make_system(self.folder, TOPOLOGY, f"{SWAP}; {options}", "4 4 8", ATOMS, groups)

    def rows(self, name: str) -> list[list[float]]:
        lines = (line.split("#")[0].split() for line in self.text(name).splitlines())
        return [[float(word) for word in words] for words in lines if words and words[0][0] != "@"]

    def test_counts_and_swaps(self) -> None:
        self.make()
        self.mdrun("-deffnm md")
        rows = self.rows("md.xvg")
        # The mean of two counts first falls short by a whole ion at the second count.
        swapped = [
            round(a[0] / 0.002) for a, b in zip(rows, rows[1:], strict=False) if a[0] == b[0]
        ]
        self.assertEqual(swapped, [55, 110])
        self.assertEqual(rows[9][:7], [0.1, 0, -0.5, 0, 0, 0, 0])
        #                     A: cations  anions    B: cations  anions   centres  fluxes    leaks
        self.assertEqual(rows[-1][1:], [1, 0, 1, 0, 0, -1, 2, 0, -1, 1, 0, 1, 2, 6, 1, 0, 0, 0, 1])
        self.assertIn("Atom nr. 3 finished passing channel0", self.text("md.xvg"))

        # Those nearest to the middles of the compartments trade their centres of mass.
        x = frames_of(self.folder / "md.trr", "x")[56]
        for atom, place in ((3, (1.025, 2, 4.1)), (8, (0.475, 0.5, 7.9)), (9, (0.575, 0.5, 7.9))):
            for found, expected in zip(x[atom], place, strict=True):
                self.assertAlmostEqual(found, expected, delta=1e-5)
        # And the next step's pair list has the ion beside the probe.
        energies = read_edr(self.folder / "md.edr").series("LJ (SR)")
        self.assertEqual(energies[55], 0)
        self.assertAlmostEqual(energies[56], 1e-5 * (0.5**-12 - 0.9**-12), delta=1e-5)

    def test_a_rerun_counts_the_passages(self) -> None:
        self.make("threshold 9")
        self.mdrun("-deffnm md")
        self.mdrun("-s md.tpr -rerun md.trr")
        rows = self.rows("swapions.xvg")
        self.assertEqual(len(rows), 122)
        self.assertEqual(rows[-1][1:], [0, -1, 0, 1, 1, 0, 3, 1, 0, 0, -1, 0, 2, 6, 1, 0, 0, 0, 1])

    def test_table_and_checkpoints_are_those_of_gromacs(self) -> None:
        self.make(
            "bulk-offsetA 0.4; bulk-offsetB -0.4; iontype0-in-A 2; iontype0-in-B 1; nstlist 1"
        )
        gmx_mdrun(self.folder, "-s", "md.tpr")
        self.mdrun("-deffnm md")
        self.assertEqual(self.rows("md.xvg"), self.rows("swapions.xvg"))
        ours, theirs = (frames_of(self.folder / f"{n}.trr", "x")[-1] for n in ("md", "traj"))
        for a, b in zip(ours, theirs, strict=True):
            self.assertAlmostEqual(
                max(abs(p - q) for p, q in zip(a, b, strict=True)), 0, delta=1e-3
            )

        # At step 62 an ion is inside a channel, and by step 92 it has passed.
        gmx_mdrun(self.folder, *"-s md -deffnm theirs -nsteps 62".split())
        self.mdrun("-s md.tpr -deffnm ours -nsteps 92")
        self.mdrun("-s md.tpr -deffnm theirs -cpi")
        gmx_mdrun(self.folder, *"-s md -deffnm ours -cpi ours".split())
        for name in ("ours", "theirs"):
            self.assertEqual(self.rows(f"{name}.xvg"), self.rows("md.xvg"))

    def test_a_run_continues_between_two_swaps(self) -> None:
        self.make()
        shutil.copy(self.folder / "md.tpr", self.folder / "parts.tpr")
        self.mdrun("-deffnm md")
        self.mdrun("-deffnm parts -nsteps 60")
        self.mdrun("-deffnm parts -cpi")
        self.assert_same_outputs("md", "parts", "trr edr gro xvg")
        self.make("iontype0-in-A 3; iontype0-in-B 0")
        self.refuses("-deffnm md -cpi -noappend", "differ in swapcoords")

    def test_impossible_requests_are_refused(self) -> None:
        self.make("iontype0-in-A 3; iontype0-in-B 3")
        self.refuses("-deffnm md", "ask for 3 and 3 ions of 'Cation', but there are 3")
