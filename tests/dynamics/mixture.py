"""Makes run inputs of a small mixture of chains, waters and ions, with any options."""

import itertools
import random
from pathlib import Path

from gromacs import gmx

CUBE = "2.2 2.2 2.2"
SKEWED = CUBE + " 0 0 0.55 0 -0.55 0.55"
SETTINGS = {
    "dt": "0.001",
    "nsteps": "40",
    "nstlist": "10",
    "nstcalcenergy": "4",
    "nstenergy": "4",
    "nstcomm": "8",
    "nsttcouple": "2",
    "nstpcouple": "6",
    "nstxout": "20",
    "nstvout": "20",
    "nstfout": "20",
    "coulombtype": "reaction-field",
    "rcoulomb": "0.8",
    "rvdw": "0.8",
    "vdw-modifier": "force-switch",
    "rvdw-switch": "0.6",
    "verlet-buffer-tolerance": "-1",
    "rlist": "0.95",
    "constraints": "h-bonds",
    "lincs-order": "8",
    "lincs-iter": "2",
    "shake-tol": "1e-6",
    "tc-grps": "Chains Others",
    "ref-t": "250 350",
    "tau-t": "0.3 0.5",
    "tau-p": "1",
    "ref-p": "300",
    "compressibility": "1e-4",
    "gen-vel": "yes",
    "gen-seed": "1",
    "ld-seed": "1",
}
# -DFLEXIBLE frees the waters, and -DSITES moves their negative charges to virtual sites.
TOPOLOGY = """
[ defaults ]
1 2 yes 0.5 0.8
[ atomtypes ]
C 14 0 A 0.30 0.5
O 16 0 A 0.31 0.6
H 2 0 A 0.1 0.1
V 0 0 V 0 0
[ moleculetype ]
Chain 3
[ atoms ]
1 C 1 CHN C1 1 0.2
2 C 1 CHN C2 2 -0.1
3 O 1 CHN O3 3 -0.5
4 H 1 CHN H4 4 0.3
5 H 1 CHN H5 5 0.1
[ bonds ]
1 2 1 0.14 1e5
2 3 1 0.14 1e5
3 4 1 0.1 1e5
2 5 1 0.1 1e5
[ pairs ]
1 4 1
[ angles ]
1 2 3 1 100 300
2 3 4 1 100 300
1 2 5 1 100 300
3 2 5 1 100 300
[ dihedrals ]
1 2 3 4 1 0 5 3
[ moleculetype ]
Water 2
[ atoms ]
#ifdef SITES
1 O 1 SOL O 1 0
#else
1 O 1 SOL O 1 -0.8
#endif
2 H 1 SOL H1 1 0.4
3 H 1 SOL H2 1 0.4
#ifdef SITES
4 V 1 SOL V 1 -0.8
[ virtual_sites3 ]
4 1 2 3 1 0.13 0.13
[ exclusions ]
4 1 2 3
#endif
#ifdef FLEXIBLE
[ bonds ]
1 2 1 0.1 1e5
1 3 1 0.1 1e5
[ angles ]
2 1 3 1 106 300
#else
[ settles ]
1 1 0.1 0.16
[ exclusions ]
1 2 3
2 3
#endif
[ moleculetype ]
Atom 1
[ atoms ]
1 C 1 ATM C 1 0
[ system ]
Mixture
[ molecules ]
Chain 16
Water 40
Atom 8
"""
CHAIN = {
    "C1": (-0.02, 0.138, 0),
    "C2": (0, 0, 0),
    "O3": (0.14, 0, 0),
    "H4": (0.16, -0.05, 0.085),
    "H5": (-0.02, -0.02, -0.096),
}
WATER = {"O": (0, 0, 0), "H1": (0.08, 0.06, 0), "H2": (-0.08, 0.06, 0)}


def make_input(folder: Path, options: str, box: str = SKEWED, *args: str) -> None:
    """Makes md.tpr. The options are like "dt 0.002; nsteps 5", and later ones win."""
    chance = random.Random(1)
    water = WATER | ({"V": (0, 0.016, 0)} if "SITES" in options else {})
    corners = list(itertools.product((0.25, 0.8, 1.35, 1.9), repeat=3))
    chance.shuffle(corners)
    molecules = [CHAIN] * 16 + [water] * 40 + [{"C": (0, 0, 0)}] * 8
    lines = []
    for shape, corner in zip(molecules, corners, strict=True):
        axes = chance.sample(range(3), 3)
        origin = [c + chance.uniform(-0.04, 0.04) for c in corner]
        for name, offset in shape.items():
            place = "".join(
                f"{c + offset[axis]:8.3f}" for c, axis in zip(origin, axes, strict=True)
            )
            lines.append(f"    1M    {name:>5}    1{place}")
    atoms = range(1, len(lines) + 1)
    groups = {
        "System": atoms,
        "Chains": atoms[:80],
        "Others": atoms[80:],
        "First": atoms[:5],
        "Second": atoms[10:15],
        "Oxygens": atoms[12:80:5],
        "Waters": atoms[80 : 80 + 10 * len(water)],
        "Atoms": atoms[-8:],
        "Molecules": atoms[:-8],
    }
    settings = SETTINGS | dict(option.split(" ", 1) for option in options.split("; ") if option)
    files = {
        "conf.gro": ["Mixture", str(len(lines)), *lines, box],
        "topol.top": [TOPOLOGY],
        "index.ndx": [f"[ {g} ]\n" + "\n".join(map(str, n)) for g, n in groups.items()],
        "grompp.mdp": [f"{option} = {value}" for option, value in settings.items()],
    }
    for name, parts in files.items():
        (folder / name).write_text("\n".join([*parts, ""]))
    gmx(folder, "grompp", "-n", "-o", "md", "-maxwarn", "9", *args)
