#!/usr/bin/env python3
"""Makes the run inputs in inputs/ with GROMACS. The committed ones are from GROMACS 2022.5."""

import itertools
import shutil
import tempfile
from pathlib import Path

from gromacs import MINIMISATION, gmx, gmx_mdrun, grompp, solvate_peptide
from harness import INPUTS


def make_peptide_inputs(work: Path) -> None:
    solvate_peptide(work)
    grompp(work, "minimisation", "peptide", "solvated", MINIMISATION)
    gmx_mdrun(work, "-deffnm", "minimisation")
    warming = {"continuation": "no", "gen-vel": "yes", "gen-seed": "7", "nsteps": "10000"}
    grompp(work, "warming", "peptide", "minimisation", warming)
    gmx_mdrun(work, "-deffnm", "warming")
    grompp(work, "peptide", "peptide", "warming", {})
    grompp(work, "unstable", "peptide", "warming", {"dt": "0.006"}, "-maxwarn", "9")


def make_argon_inputs(work: Path) -> None:
    shutil.copy(INPUTS / "argon.top", work)
    sites = itertools.product([0.38 * i for i in range(5)], repeat=3)
    atoms = [
        f"{i:5}AR      Ar{i:5}{x:8.3f}{y:8.3f}{z:8.3f}" for i, (x, y, z) in enumerate(sites, 1)
    ]
    (work / "lattice.gro").write_text("\n".join(["Argon", "125", *atoms, "1.9 1.9 1.9", ""]))
    for kelvin in ("120", "130", "141"):
        changes = {"ref-t": kelvin, "gen-temp": kelvin, "ld-seed": kelvin}
        grompp(work, f"argon-{kelvin}", "argon", "lattice", changes)
    squeezed = {"pcoupl": "c-rescale", "tau-p": "5", "ref-p": "60000", "compressibility": "1e-5"}
    grompp(work, "collapsing", "argon", "lattice", squeezed)
    grompp(work, "argon-late", "argon", "lattice", {"init-step": "4294967200"})
    grompp(work, "argon-precise", "argon", "lattice", {"compressed-x-precision": "1e10"})
    gmx(work, "convert-tpr", "-s", "argon-120", "-nsteps", "4000", "-o", "argon-120-extended")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        make_peptide_inputs(work)
        make_argon_inputs(work)
        (work / "warming.tpr").unlink()
        for path in work.glob("*.tpr"):
            shutil.copy(path, INPUTS)


if __name__ == "__main__":
    main()
