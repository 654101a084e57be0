"""Run inputs from a topology and a few positions."""

from collections.abc import Sequence
from pathlib import Path

from catalogue import parse
from gromacs import gmx
from vectors import Vector

DEFAULTS = "dt 0.002; rcoulomb 0.9; rvdw 0.9; comm-mode none; nstcalcenergy 1; nstenergy 1"


def make_system(
    folder: Path,
    topology: str,
    options: str,
    box: str,
    atoms: Sequence[tuple[Vector, Vector]],
    groups: str = "",
) -> None:
    """Makes md.tpr. Each atom is a position and a velocity."""
    lines = [f"    1M        A    1{''.join(f'{c:10.5f}' for c in (*x, *v))}" for x, v in atoms]
    everything = " ".join(str(i + 1) for i in range(len(atoms)))
    settings = parse(f"{DEFAULTS}; {options}")
    files = {
        "conf.gro": ["Small", str(len(lines)), *lines, box],
        "topol.top": [topology],
        "index.ndx": ["[ System ]", everything, groups],
        "grompp.mdp": [f"{option} = {value}" for option, value in settings.items()],
    }
    for name, parts in files.items():
        (folder / name).write_text("\n".join([*parts, ""]))
    gmx(folder, "grompp", "-n", "-o", "md", "-maxwarn", "20")
