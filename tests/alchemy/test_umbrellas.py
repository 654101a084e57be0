"""gmx wham recovers a known potential from the pull tables."""

from gromacs import gmx
from tables import AlchemyCase

STIFFNESS = 400
TOPOLOGY = f"""
[ defaults ]
1 2
[ atomtypes ]
X 30 0 A 0 0
[ moleculetype ]
X 0
[ atoms ]
1 X 1 X X 1 0 30
[ position_restraints ]
1 1 {STIFFNESS} {STIFFNESS} {STIFFNESS}
[ system ]
Spring
[ molecules ]
X 1
"""
SETTINGS: dict[str, object] = {
    "integrator": "sd",
    "nsteps": 10000,
    "dt": 0.05,
    "tc-grps": "System",
    "tau-t": 0.2,
    "ref-t": 300,
    "nstlog": 0,
    "comm-mode": "none",
    "verlet-buffer-tolerance": -1,
    "rlist": 1,
    "nstlist": 20,
    "pull": "yes",
    "pull-nstxout": 4,
    "pull-nstfout": 4,
    "pull-group1-name": "System",
    "pull-coord1-groups": "0 1",
    "pull-coord1-geometry": "direction",
    "pull-coord1-vec": "0 0 1",
    "pull-coord1-origin": "1 1 1",
    "pull-coord1-k": 1000,
}


class Umbrellas(AlchemyCase):
    def test_wham(self) -> None:
        (self.folder / "conf.gro").write_text(
            "X\n1\n    1X        X    1   1.000   1.000   1.000\n3 3 3\n"
        )
        (self.folder / "topol.top").write_text(TOPOLOGY)
        for window in range(3):
            self.grompp(
                f"{window}/md", SETTINGS | {"pull-coord1-init": 0.1 * window, "ld-seed": window}
            )
        self.mdrun("-multidir 0 1 2 -deffnm md")
        bins = "-b 0 -temp 300 -bins 8 -min -0.01 -max 0.15".split()
        for flag, table in (("-ix", "pullx"), ("-if", "pullf")):
            (self.folder / "inputs.dat").write_text("".join(f"{w}/md.tpr\n" for w in range(3)))
            (self.folder / "tables.dat").write_text(
                "".join(f"{w}/md_{table}.xvg\n" for w in range(3))
            )
            gmx(self.folder, "wham", "-it", "inputs.dat", flag, "tables.dat", *bins)
            profile = self.rows("profile.xvg")
            self.assertEqual(len(profile), 8)
            # It spans 3.9 kJ/mol. Some 500 samples in a bin leave an error of 0.15 in a difference.
            for z, energy in profile:
                self.assertAlmostEqual(energy, STIFFNESS / 2 * z * z, delta=0.6)
