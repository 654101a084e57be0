"""Every method of dynamics as .mdp options, and a small system that takes them all.

Options are written like "dt 0.002; nsteps 5". Later ones win, except that each `define` adds.
"""

import itertools
import random
import shutil
import unittest
from pathlib import Path

from gromacs import GMX, gmx
from maps import Map
from table_files import TABLES

needs_gromacs = unittest.skipUnless(shutil.which(GMX), "GROMACS is not installed")

# `box` and `cells`, the molecules along an edge, are for make_input itself.
DEFAULTS = (
    "box 1.9 1.9 1.9; cells 3; dt 0.001; nsteps 100; gen-vel yes; gen-seed 1; ld-seed 1; "
    "nstcalcenergy 10; nstenergy 70; nstlog 140; nstcomm 10; nsttcouple 10; nstpcouple 10; "
    "nstxout 300; nstvout 600; nstfout 1200; nstxout-compressed 90; nstdisreout 0; nstorireout 0; "
    "coulombtype reaction-field; rcoulomb 0.7; rvdw 0.7; fourierspacing 0.19; "
    "tc-grps Chains Others; ref-t 250 250; tau-t 0.3 0.5; "
    "tau-p 2; ref-p 200; compressibility 5e-5; refcoord-scaling com"
)
TOPOLOGY = """
[ defaults ]
1 2 yes 0.5 0.8
[ atomtypes ]
C 14 0 A 0.30 0.5
O 16 0 A 0.31 0.6
H 4 0 A 0.1 0.1
V 0 0 V 0 0
S 0 0 S 0 0
[ moleculetype ]
Solute 3
[ atoms ]
#ifdef PERTURBED
1 C 1 SLT C1 1 0.2 14 O 0.1 14
2 C 1 SLT C2 2 -0.1 14 C 0 14
#else
1 C 1 SLT C1 1 0.2
2 C 1 SLT C2 2 -0.1
#endif
3 O 1 SLT O3 3 -0.5
4 H 1 SLT H4 4 0.3
#ifdef GROWING
5 H 1 SLT H5 5 0.1 4 H 0.1 6
#else
5 H 1 SLT H5 5 0.1
#endif
#include "chain.itp"
#ifdef GROWING
[ constraints ]
2 5 2 0.1 0.11
#endif
#ifdef TABULATED
[ bonds ]
1 3 9 0 2000 0 3000
[ angles ]
1 3 4 8 0 30 0 10
[ dihedrals ]
5 2 3 4 8 0 4 0 7
#endif
#ifdef UNTABULATED
[ bonds ]
1 3 6 0.15 2000 0.15 3000
[ angles ]
1 3 4 2 60 30 60 10
[ dihedrals ]
5 2 3 4 4 40 4 2 40 7 2
#endif
#ifdef POSITIONS
[ position_restraints ]
1 1 100 200 300
3 2 1 0.02 500
#endif
#ifdef DISTANCES
[ distance_restraints ]
1 3 1 0 1 0.1 0.17 0.3 1
2 4 1 0 1 0.1 0.17 0.3 1
4 5 1 1 1 0.1 0.15 0.4 2
#endif
#ifdef ORIENTATIONS
[ orientation_restraints ]
1 2 1 1 1 3 0.02 -1.4 1
1 3 1 1 2 3 0.02 -0.4 2
1 4 1 1 3 3 0.02 0.6 1
2 3 1 1 4 3 0.02 1.6 2
2 4 1 1 5 3 0.02 -1.4 1
3 4 1 1 6 3 0.02 0.6 1
2 5 1 1 7 3 0.02 -0.4 2
3 5 1 1 8 3 0.02 1.6 1
#endif
[ moleculetype ]
Chain 3
[ atoms ]
1 C 1 CHN C1 1 0.2
2 C 1 CHN C2 2 -0.1
3 O 1 CHN O3 3 -0.5
4 H 1 CHN H4 4 0.3
5 H 1 CHN H5 5 0.1
#include "chain.itp"
[ moleculetype ]
Water 2
[ atoms ]
#ifdef SITES
1 O 1 SOL O 1 0
#else
1 O 1 SOL O 1 -0.6
#endif
2 H 1 SOL H1 1 0.3
3 H 1 SOL H2 1 0.3
#ifdef SITES
4 V 1 SOL V 1 -0.6
[ virtual_sites3 ]
4 1 2 3 2 0.5 0.015
[ exclusions ]
4 1 2 3
#endif
#ifdef SETTLE
[ settles ]
1 1 0.1 0.16
[ exclusions ]
1 2 3
2 3
#else
[ bonds ]
1 2 6 0.1 1e5
1 3 6 0.1 1e5
[ angles ]
2 1 3 1 106 300
[ exclusions ]
1 2 3
2 3
#endif
[ moleculetype ]
Atom 1
[ atoms ]
#ifdef SHELLS
1 C 1 ATM C 1 1
2 S 1 ATM S 1 -1
[ polarization ]
1 2 1 0.001
#else
1 C 1 ATM C 1 0
#endif
[ system ]
Catalogue
[ molecules ]
Solute 1
Chain 2
"""
CHAIN_TERMS = """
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
"""
CHAIN = {
    "C1": (-0.02, 0.138, 0),
    "C2": (0, 0, 0),
    "O3": (0.14, 0, 0),
    "H4": (0.16, -0.05, 0.085),
    "H5": (-0.02, -0.02, -0.096),
}
WATER = {"O": (0, 0, 0), "H1": (0.08, 0.06, 0), "H2": (-0.08, 0.06, 0)}


def parse(options: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for option in filter(None, map(str.strip, options.split(";"))):
        name, value = option.split(" ", 1)
        settings[name] = f"{settings.get(name, '')} {value}" if name == "define" else value
    return settings


def make_input(folder: Path, options: str, name: str = "md", start: str = "conf.gro") -> None:
    """Makes name.tpr, and leaves its sources in the folder too."""
    settings = parse(f"{DEFAULTS}; {options}")
    box, cells = settings.pop("box"), int(settings.pop("cells"))
    water = WATER | ({"V": (0, 0.015, 0)} if "SITES" in settings.get("define", "") else {})
    atom_shape = dict.fromkeys("CS" if "SHELLS" in settings.get("define", "") else "C", (0, 0, 0))
    waters = cells**3 - 5
    # The chains come first, at neighbouring corners away from the walls.
    corners = sorted(
        itertools.product((0.35, 0.9, 1.45)[:cells], repeat=3), key=lambda c: abs(c[2] - 0.9)
    )
    molecules = [CHAIN] * 3 + [water] * waters + [atom_shape] * 2
    chance, lines = random.Random(1), []
    for shape, corner in zip(molecules, corners, strict=True):
        origin = [c + chance.uniform(-0.04, 0.04) for c in corner]
        for atom, offset in shape.items():
            place = "".join(f"{c + o:8.3f}" for c, o in zip(origin, offset, strict=True))
            lines.append(f"    1M    {atom:>5}    1{place}")
    atoms = range(1, len(lines) + 1)
    groups = {
        "System": atoms,
        "Chains": atoms[:15],
        "Others": atoms[15:],
        "Solute": atoms[:5],
        "Second": atoms[5:10],
        "Third": atoms[10:15],
        "Head": atoms[5:7],
        "Tail": atoms[7:9],
        "Sixth": atoms[5:6],
        "Tenth": atoms[9:10],
        "Waters": atoms[15 : -2 * len(atom_shape)],
        "Atoms": atoms[-2 * len(atom_shape) :],
    }
    files = {
        "conf.gro": ["Catalogue", str(len(lines)), *lines, box],
        "topol.top": [TOPOLOGY, f"Water {waters}", "Atom 2"],
        "chain.itp": [CHAIN_TERMS],
        "index.ndx": [f"[ {g} ]\n" + "\n".join(map(str, n)) for g, n in groups.items()],
        "grompp.mdp": [f"{option} = {value}" for option, value in settings.items()],
    }
    folder.mkdir(parents=True, exist_ok=True)
    for file, parts in files.items():
        (folder / file).write_text("\n".join([*parts, ""]))
    if "-DTABULATED" in settings.get("define", "") or settings.get("wall-type") == "table":
        for file, text in TABLES.items():
            (folder / file).write_text(text)
    if "density-guided-simulation-active" in settings:
        (folder / "map.mrc").write_bytes(Map().encode())
    gmx(folder, "grompp", "-n", "-c", start, "-r", "conf", "-o", name, "-maxwarn", "20")


def pull(coordinate: str, more: str = "") -> str:
    """One coordinate. Groups 1 to 3 are the chains, and 4 and 5 are the ends of the second."""
    groups = ["Solute", "Second", "Third", "Head", "Tail"]
    options = ["pull yes; pull-ncoords 1; pull-ngroups 5; pull-nstxout 14; pull-nstfout 20"]
    options += [f"pull-group{g}-name {name}" for g, name in enumerate(groups, 1)]
    options += [f"pull-coord1-{o}" for o in f"k 2000; start yes; {coordinate}".split("; ")]
    return "; ".join([*options, more])


def rotation(*groups: str) -> str:
    """Each group is the three chains, with these options, less "rot-" and its number."""
    options = [f"rotation yes; rot-ngroups {len(groups)}; rot-nstrout 14; rot-nstsout 60"]
    for g, group in enumerate(groups):
        settings = parse(f"group Chains; vec 0 1 2; rate 20; k 50; {group}")
        options += [f"rot-{option}{g} {value}" for option, value in settings.items()]
    return "; ".join(options)


def deform(rates: str) -> str:
    """GROMACS before 2024 warns of the last option, and its velocities leave the flow out."""
    return f"tc-grps System; ref-t 250; tau-t 0.3; deform {rates}; deform-init-flow yes"


def density(options: str) -> str:
    return "; ".join(f"density-guided-simulation-{o}" for o in options.split("; ") if o)


TABLE_FLAGS = "-table table -tableb table_b0.xvg table_a0.xvg table_d0.xvg"
DENSITY = density(
    "active yes; group Chains; reference-density-filename map.mrc; force-constant 2000; "
    "similarity-measure cross-correlation; gaussian-transform-spreading-width 0.1"
)
PREVIOUS_CENTRES = (
    "pull-pbc-ref-prev-step-com yes; pull-group1-pbcatom 2; pull-group2-pbcatom 7; "
    "pull-group3-pbcatom 12; pull-group4-pbcatom 6; pull-group5-pbcatom 8"
)
PRINT_ALL = "pull-print-com yes; pull-print-ref-value yes; pull-print-components yes"
PME = "coulombtype pme"
WALLS = "pbc xy; nwall 2; wall-atomtype C O; wall-density 9 20; wall-r-linpot 0.1"
FREE_ENERGY = "free-energy yes; define -DPERTURBED; nstdhdl 20; sc-alpha 0.5; sc-coul yes"
STATES = f"{FREE_ENERGY}; init-lambda-state 1; coul-lambdas 0 0.5 1; vdw-lambdas 0 0.3 1"
GROWTH = f"{FREE_ENERGY}; init-lambda 0.1; delta-lambda 4e-4"
NOSE_HOOVER = "tcoupl nose-hoover; print-nose-hoover-chain-variables yes; nh-chain-length 17"
AVEK = "integrator md-vv-avek; nsttcouple 1; nstpcouple 1"
ANDERSEN = "integrator md-vv; tau-t 0.3 0.3"
ANNEALING = (
    "annealing-npoints 2 3; annealing-time 0 2 0 0.3 0.7; annealing-temp 250 300 250 200 250"
)

AWH = (
    "awh yes; init-step 0; awh1-ndim 1; awh-seed 1; awh-nstout 280; "
    "awh-nstsample 10; awh-nsamples-update 3"
)
ALL_STATES = f"{STATES}; calc-lambda-neighbors -1"
EXPANDED = f"{ALL_STATES}; integrator md-vv; nstexpanded 30; lmc-seed 1; nst-transition-matrix 280"


def awh_dimension(options: str, bias: int = 1, dimension: int = 1) -> str:
    return "; ".join(f"awh{bias}-dim{dimension}-{o}" for o in options.split("; "))


EXTERNAL = "type external-potential; potential-provider awh; start no"
AWH_DISTANCE = "; ".join(
    (
        pull(f"groups 1 2; {EXTERNAL}", AWH),
        awh_dimension("start 0.4; end 0.7; force-constant 5000; diffusion 0.1"),
    )
)
LAMBDA_AXIS = "coord-provider fep-lambda; start 0; end 2; diffusion 0.1"

# A run takes at most one method of each kind.
METHODS = {
    "integrator": {
        "md": "integrator md",
        "sd": "integrator sd",
        "bd": "integrator bd; bd-fric 5000; dt 0.0005",
        "md-vv": "integrator md-vv",
        "md-vv-avek": AVEK,
    },
    "thermostat": {
        "v-rescale": "tcoupl v-rescale",
        "berendsen": "tcoupl berendsen",
        "nose-hoover": NOSE_HOOVER,
        "nose-hoover-chains": f"integrator md-vv; {NOSE_HOOVER}",
        "nose-hoover-avek": f"{AVEK}; {NOSE_HOOVER}",
        "andersen": f"{ANDERSEN}; tcoupl andersen; nsttcouple 1; nstcomm 1; nstcalcenergy 1",
        "andersen-massive": f"{ANDERSEN}; tcoupl andersen-massive",
    },
    "barostat": {
        "c-rescale": "tcoupl v-rescale; pcoupl c-rescale",
        "berendsen-barostat": "pcoupl berendsen",
        "parrinello-rahman": "pcoupl parrinello-rahman",
        "mttk": f"integrator md-vv; {NOSE_HOOVER}; pcoupl mttk; nsttcouple 2; nstpcouple 2",
        "semiisotropic": "tcoupl v-rescale; pcoupl c-rescale; pcoupltype semiisotropic; "
        "ref-p 200 200; compressibility 5e-5 3e-5",
        "surface-tension": "pcoupl berendsen; pcoupltype surface-tension; ref-p 100 200; "
        "compressibility 5e-5 3e-5",
        "shear": "pcoupl parrinello-rahman; pcoupltype anisotropic; ref-p 200 200 200 0 0 0; "
        "compressibility 5e-5 4e-5 3e-5 2e-5 3e-5 1e-5",
    },
    "water": {"settle": "define -DSETTLE"},
    "constraints": {
        "lincs": "constraints h-bonds",
        "lincs-networks": "constraints all-bonds",
        "shake": "constraints all-bonds; constraint-algorithm shake",
    },
    "sites": {"virtual-sites": "define -DSITES"},
    "box": {"triclinic": "box 1.9 1.9 1.9 0 0 0.5 0 -0.4 0.5"},
    "long range": {
        "pme": f"{PME}; dispcorr enerpres",
        "ewald": "coulombtype ewald; fourierspacing 0.6",
        "p3m-ad": "coulombtype p3m-ad",
        "lj-pme": f"{PME}; vdwtype pme",
        "epsilon-surface": f"{PME}; epsilon-surface 3",
        "force-switch": "vdw-modifier force-switch; rvdw-switch 0.5",
        "walls": WALLS,
        "wall-tables": f"{WALLS}; wall-type table",
        "walls-3dc": f"{WALLS}; {PME}; ewald-geometry 3dc",
    },
    "mts": {
        "mts": f"mts yes; {PME}",
        "mts-all": f"mts yes; {PME}; "
        "mts-level2-forces longrange-nonbonded nonbonded pair dihedral angle pull",
    },
    "pull": {
        "umbrella": pull("groups 1 2; rate 0.05", PRINT_ALL),
        "previous-centres": pull("groups 1 2; dim Y Y N", f"{PREVIOUS_CENTRES}; {PRINT_ALL}"),
        "constant-force": pull("groups 4 5; type constant-force; k 50; start no"),
        "flat-bottom": pull("groups 1 2; type flat-bottom; rate -0.05"),
        "flat-bottom-high": pull("groups 4 5; type flat-bottom-high; rate 0.01"),
        "pull-constraint": pull("groups 1 2; type constraint; rate 0.02", PREVIOUS_CENTRES),
        "direction": pull("groups 4 5; geometry direction; vec 1 1 0; rate -0.02"),
        "absolute": pull("groups 0 1; geometry direction; vec 0 0 1; dim N N Y; origin 0 0 1"),
        "periodic": pull("groups 1 2; geometry direction-periodic; vec 0 1 0; dim N Y N; rate 0.1"),
        "relative": pull("groups 4 5 2 5; geometry direction-relative; k 200"),
        "cylinder": pull(
            "groups 2 5; geometry cylinder; vec 0 0 1; dim N N Y; rate 0.01", "pull-cylinder-r 0.5"
        ),
        "angle": pull("groups 4 5 2 4; geometry angle; k 20; rate -2"),
        "angle-axis": pull("groups 4 5; geometry angle-axis; vec 0 0 1; k 50; rate 5"),
        "dihedral": pull("groups 4 5 5 6 6 7; geometry dihedral; k 5; rate 20")
        + "pull-ngroups 7; pull-group6-name Sixth; pull-group7-name Tenth",
        "transformation": pull("groups 1 2; k 0", "pull-ncoords 2; pull-coord2-k 500; ")
        + "pull-coord2-geometry transformation; pull-coord2-expression x1^2; pull-coord2-init 0.3",
        "pull-averages": pull("groups 1 2", f"{PRINT_ALL}; pull-xout-average yes; ")
        + "pull-fout-average yes; pull-nstfout 36",
        "awh": f"tcoupl v-rescale; {AWH_DISTANCE}",
        "awh-umbrella": f"tcoupl v-rescale; {AWH_DISTANCE}; awh-potential umbrella; "
        "awh1-target cutoff; awh1-target-cutoff 10",
    },
    "free energy": {
        "lambda-states": f"{STATES}; calc-lambda-neighbors -1; dhdl-print-energy total",
        "dhdl-in-edr": f"{STATES}; separate-dhdl-file no; nstdhdl 10",
        "dh-histograms": f"{STATES}; separate-dhdl-file no; nstdhdl 10; dh-hist-size 30",
        "gapsys": f"{STATES}; sc-function gapsys",
        "lambda-above-one": f"{STATES}; sc-alpha 0; sc-coul no; coul-lambdas 0 1.3 1",
        "slow-growth": GROWTH,
        "growing-masses": f"{GROWTH}; define -DGROWING",
        "awh-lambda": f"tcoupl v-rescale; {ALL_STATES}; {AWH}; awh-potential umbrella; "
        + awh_dimension(LAMBDA_AXIS),
        "expanded": f"{EXPANDED}; free-energy expanded; mc-temperature 250; lmc-move gibbs; "
        "lmc-stats minvar; mininum-var-min 2",
        "tempering": f"{EXPANDED}; simulated-tempering yes; sim-temp-low 250; sim-temp-high 270; "
        "temperature-lambdas 0 0.5 1; lmc-move metropolis; lmc-stats wang-landau; tcoupl v-rescale",
    },
    "restraints": {
        "positions": "define -DPOSITIONS",
        "tabulated": "define -DTABULATED",
        "distances": "define -DDISTANCES; disre simple",
        "disre-tau": "define -DDISTANCES; disre ensemble; disre-tau 1; disre-mixed yes; "
        "nstdisreout 28",
        "orientations": "define -DORIENTATIONS; orire yes; orire-fc 1; orire-fitgrp Solute",
        "orire-tau": "define -DORIENTATIONS; orire yes; orire-fc 1; orire-fitgrp Solute; "
        "orire-tau 1; nstorireout 35",
    },
    "rotation": {
        "rotation": rotation("type iso-pf", "type rm2; pivot 0.9 0.9 0.9; fit-method potential"),
        "flexible-rotation": rotation("type flex2-t; slab-dist 0.5; massw yes"),
    },
    "swapping": {
        "swapcoords": "swapcoords Y; split-group0 Solute; split-group1 Third; swap-frequency 7; "
        "solvent-group Waters; coupl-steps 3; iontypes 1; iontype0-name Atoms; iontype0-in-A 2; "
        "iontype0-in-B 0; cyl0-r 0.5; cyl0-up 0.1; cyl0-down 0.1; cyl1-r 0.5; cyl1-up 0.1",
    },
    "polarisation": {"shells": "define -DSHELLS; emtol 0.5; niter 6"},
    "field": {
        "field": "electric-field-x 1 0 0 0; electric-field-z 2 20 1.1 0.2",
        "constant-field": "electric-field-y 1 0 0 0",
    },
    "density": {
        "density": DENSITY,
        "adaptive-density": f"{DENSITY}; "
        + density("nst 5; adaptive-force-scaling yes; similarity-measure relative-entropy"),
    },
    "annealing": {"annealing": f"tcoupl v-rescale; annealing single periodic; {ANNEALING}"},
    "energy groups": {"energygrps": "energygrps Solute Others"},
    "moved groups": {
        "freezegrps": "freezegrps Third Atoms; freezedim Y Y Y N Y N",
        "acc-grps": "acc-grps Atoms; accelerate 0.5 0 -0.3",
        "cos-acceleration": "cos-acceleration 0.5",
        "deform": deform("0 0 0 1 0 0"),
        "strain": deform("0 0 0.1 0 0 0") + "; tcoupl v-rescale; pcoupl c-rescale; "
        "pcoupltype semiisotropic; ref-p 200 200; compressibility 5e-5 0",
    },
    "centre of mass": {
        "comm-grps": "comm-grps Chains Others",
        "comm-none": "comm-mode none",
        "comm-angular": "comm-mode angular; comm-grps Solute",
        "comm-correction": "comm-mode linear-acceleration-correction",
    },
    "pair list": {"fixed-list": "verlet-buffer-tolerance -1; rlist 0.78; nstlist 4"},
    # These put the checkpoint elsewhere among the steps that measure and couple.
    "intervals": {
        "odd-intervals": "tcoupl v-rescale; nstcalcenergy 7; nstcomm 21; nsttcouple 3; "
        "nstpcouple 7; nstdhdl 14; nstenergy 35",
        "every-step": "nstcalcenergy 1; nstcomm 1; nsttcouple 1; nstpcouple 1",
        "late-start": "init-step 300; tinit 0.25",
    },
    "outputs": {"compressed-x-grps": "compressed-x-grps Chains; compressed-x-precision 1e4"},
}
OPTIONS = {name: options for kind in METHODS.values() for name, options in kind.items()}

# No method on the left goes with one on the right, in GROMACS or in Halyard.
VERLET = "md-vv md-vv-avek nose-hoover-chains nose-hoover-avek andersen andersen-massive mttk"
VERLET += " expanded tempering"
BAROSTATS = " ".join(METHODS["barostat"])
BERENDSEN_BAROSTATS = "berendsen-barostat surface-tension"
CONSTRAINED = "settle lincs lincs-networks shake growing-masses pull-constraint"
ALCHEMY = " ".join(METHODS["free energy"])
CONFLICTS = [
    ("sd bd", f"{' '.join(METHODS['thermostat'])} mttk"),
    ("md md-vv-avek", "nose-hoover-chains andersen andersen-massive mttk"),
    (f"sd bd {VERLET}", "mts mts-all"),
    ("deform", "pull-constraint"),
    ("nose-hoover-avek", "md md-vv"),
    ("md-vv-avek nose-hoover-avek", "parrinello-rahman shear mttk"),
    ("mttk", f"v-rescale berendsen andersen andersen-massive {CONSTRAINED} annealing"),
    ("mttk andersen andersen-massive", "odd-intervals"),
    ("andersen andersen-massive", CONSTRAINED),
    ("nose-hoover-chains nose-hoover-avek", BERENDSEN_BAROSTATS),
    ("md-vv md-vv-avek", "nose-hoover"),
    ("c-rescale semiisotropic", "annealing"),
    ("bd", "growing-masses"),
    (BAROSTATS, "periodic"),
    ("walls wall-tables walls-3dc", f"{BAROSTATS} triclinic comm-angular"),
    ("ewald", ALCHEMY),
    ("freezegrps", "growing-masses"),
    ("growing-masses", f"shake lincs lincs-networks {' '.join(METHODS['pull'])}"),
    ("cos-acceleration deform strain", f"bd {VERLET}"),
    ("shells", "awh awh-umbrella awh-lambda"),
    ("cos-acceleration", "sd"),
    ("deform strain", f"{BAROSTATS} annealing walls wall-tables walls-3dc positions"),
    ("strain", "sd nose-hoover periodic"),
    ("adaptive-density", "odd-intervals every-step andersen"),
    ("mts mts-all", "odd-intervals every-step pull-constraint shells"),
    (
        "awh awh-umbrella awh-lambda",
        "annealing tempering mts-all shells slow-growth growing-masses",
    ),
    ("awh-lambda", "awh awh-umbrella mts odd-intervals"),
    ("expanded tempering", "md sd bd nose-hoover"),
    ("tempering", "md-vv-avek nose-hoover-avek mttk annealing surface-tension"),
]


def options_of(methods: list[str]) -> str:
    return "; ".join(OPTIONS[method] for method in methods)


def go_together(a: str, b: str) -> bool:
    sides = ((left.split(), right.split()) for left, right in CONFLICTS)
    return not any(a in left and b in right or b in left and a in right for left, right in sides)


def draw_methods(chance: random.Random) -> list[str]:
    """About half of the kinds, in an order in which integrator and thermostat win."""
    chosen: list[str] = []
    for kind in chance.sample(list(METHODS), len(METHODS)):
        method = chance.choice(list(METHODS[kind]))
        often = 0.85 if kind in ("integrator", "thermostat", "barostat") else 0.45
        if chance.random() < often and all(go_together(method, other) for other in chosen):
            chosen.append(method)
    return sorted(chosen, key=list(OPTIONS).index, reverse=True)
