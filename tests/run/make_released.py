#!/usr/bin/env python3
"""Makes inputs/0.1.0/, with HALYARD naming that release, and GROMACS 2022.5.

Each case has an input, its checkpoint of step 600, and the outputs of an uninterrupted run of 640
steps. These begin with what the files held at the checkpoint, so a continuation can append to them.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from catalogue import OPTIONS, make_input
from harness import INPUTS, MDRUN

# A list this wide misses no pair, so the results do not depend on how it is made.
COMMON = (
    "cells 2; nsteps 640; nstenergy 310; nstlog 0; nstxout 0; nstvout 0; nstfout 0; "
    "nstxout-compressed 0; verlet-buffer-tolerance -1; rlist 0.9; nstlist 10"
)
SPARSE_TABLES = "pull-nstxout 80; pull-nstfout 80"
CASES = {
    "rescaling": "v-rescale c-rescale settle",
    "berendsen": "berendsen berendsen-barostat triclinic lincs",
    "extended": "nose-hoover shear virtual-sites",
    "langevin": "sd walls",
    "chains": "nose-hoover-chains parrinello-rahman",
    "mttk": "mttk",
    "averaged-kinetic": "md-vv-avek v-rescale",
    "distances": "disre-tau v-rescale",
    "orientations": "orire-tau v-rescale",
    "pull": "previous-centres v-rescale",
    "growth": "growing-masses v-rescale",
    "waiting-samples": "dhdl-in-edr v-rescale",
}
EXTRAS = {
    "pull": f"pull-coord1-rate 0.1; {SPARSE_TABLES}",
    "growth": "nstdhdl 80",
}


def make_case(work: Path, name: str) -> None:
    options = [OPTIONS[method] for method in CASES[name].split()]
    make_input(work, "; ".join([*options, COMMON, EXTRAS.get(name, "")]))
    (work / "md.log").symlink_to("/dev/null")  # The checkpoint then asks for an empty log.
    target = INPUTS / "0.1.0" / name
    target.mkdir(parents=True, exist_ok=True)
    subprocess.run([*MDRUN, "-quiet", "-deffnm", "md", "-nsteps", "600"], cwd=work, check=True)
    shutil.copy(work / "md.cpt", target)
    subprocess.run([*MDRUN, "-quiet", "-deffnm", "md", "-nobackup"], cwd=work, check=True)
    for path in work.glob("md[._]*"):
        if path.suffix in (".tpr", ".edr", ".xvg"):
            shutil.copy(path, target)


if __name__ == "__main__":
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            make_case(Path(folder), case)
