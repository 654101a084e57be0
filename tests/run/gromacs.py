"""Runs GROMACS: the program that GMX names, or else gmx."""

import os
import subprocess
from pathlib import Path

from harness import INPUTS

GMX = os.environ.get("GMX", "gmx")

MINIMISATION = {
    "integrator": "steep",
    "emtol": "1000",
    "nsteps": "500",
    "continuation": "no",
    "tcoupl": "no",
    "pcoupl": "no",
}


def gmx(folder: Path, *args: str, typed: str = "") -> str:
    """Returns all that it printed."""
    result = subprocess.run(
        [GMX, "-quiet", "-nobackup", *args],
        cwd=folder,
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode != 0:
        raise AssertionError(f"gmx {' '.join(args)} failed:\n{result.stdout}")
    return result.stdout


def gmx_mdrun(folder: Path, *args: str) -> str:
    return gmx(folder, "mdrun", "-nt", "1", "-nb", "cpu", *args)


def grompp(
    folder: Path, name: str, system: str, start: str, changes: dict[str, str], *args: str
) -> None:
    """Makes name.tpr from inputs/system.mdp with some changes, system.top and start.gro."""
    lines = (INPUTS / f"{system}.mdp").read_text().splitlines()
    kept = [line for line in lines if line.split("=")[0].strip() not in changes]
    changed = [f"{option} = {value}" for option, value in changes.items()]
    (folder / f"{name}.mdp").write_text("\n".join([*kept, *changed, ""]))
    gmx(folder, "grompp", "-f", name, "-p", system, "-c", f"{start}.gro", "-o", name, *args)


def solvate_peptide(folder: Path) -> None:
    """Makes peptide.top and solvated.gro."""
    model = ["-ff", "amber99sb-ildn", "-water", "tip3p", "-ignh"]
    gmx(folder, "pdb2gmx", "-f", str(INPUTS / "peptide.pdb"), "-p", "peptide", "-o", "dry", *model)
    gmx(folder, "editconf", "-f", "dry.gro", "-o", "boxed.gro", "-box", "2.1")
    gmx(folder, "solvate", "-cp", "boxed.gro", "-cs", "-p", "peptide", "-o", "solvated.gro")
