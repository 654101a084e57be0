"""Builds a system from arrays, as hy_builder of halyard/md.h does."""

import weakref
from ctypes import c_void_p
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from halyard._arrays import address, doubles, indices, whole
from halyard._library import call, library, text

Option = str | ArrayLike


class Listed(Enum):
    """The kinds of hy_listed_kind: each one's number there, of atoms, and of parameters."""

    BOND = 0, 2, 2
    ANGLE = 1, 3, 2
    DIHEDRAL = 2, 4, 3
    RB_DIHEDRAL = 3, 4, 6
    IMPROPER = 4, 4, 2
    CMAP = 5, 5, 1
    PAIR = 6, 2, 3
    EXCLUSION = 7, 2, 0
    CONNECTION = 8, 2, 0
    CONSTRAINT = 9, 2, 1
    RESTRAINT = 10, 1, 6
    SITE_2 = 11, 3, 1
    SITE_3 = 12, 4, 2
    SITE_3OUT = 13, 4, 3
    SITE_2FD = 14, 3, 1
    SITE_3FD = 15, 4, 2


class Builder:
    """Atoms, their interactions and the options of a run, for Simulation.from_builder."""

    def __init__(self, masses: ArrayLike, charges: ArrayLike) -> None:
        masses = doubles(masses, (None,), "masses")
        charges = doubles(charges, masses.shape, "charges")
        self.atom_count = whole(len(masses), "the number of atoms", 32)
        self.options: dict[str, Option] = {}  # Those that have been set.
        self._handle = c_void_p()
        call(
            library.hy_builder_create,
            self.atom_count,
            address(masses),
            address(charges),
            self._handle,
        )
        weakref.finalize(self, library.hy_builder_destroy, self._handle)

    def set_lennard_jones(self, types: ArrayLike, c6: ArrayLike, c12: ArrayLike) -> None:
        """Gives each atom a type, and each pair of types the energy c12 / r^12 - c6 / r^6."""
        count = len(doubles(c6, (None, None), "c6"))
        call(
            library.hy_builder_set_lennard_jones,
            self._handle,
            count,
            address(indices(types, (self.atom_count,), "types")),
            address(doubles(c6, (count, count), "c6")),
            address(doubles(c12, (count, count), "c12")),
        )

    def add(self, kind: Listed, atoms: ArrayLike, parameters: ArrayLike | None = None) -> None:
        """Adds interactions. Both arrays have a row for each."""
        number, width, parameter_count = kind.value
        atoms = indices(atoms, (None, width), f"the atoms of {kind.name}")
        if parameters is None:
            parameters = np.empty((len(atoms), 0))
        call(
            library.hy_builder_add,
            self._handle,
            number,
            whole(len(atoms), "the number of interactions", 32),
            address(atoms),
            address(
                doubles(parameters, (len(atoms), parameter_count), f"the parameters of {kind.name}")
            ),
        )

    def set_maps(self, energies: ArrayLike) -> None:
        """The grids of CMAP, as [map, phi, psi] with both angles from -pi."""
        maps, size, _ = doubles(energies, (None, None, None), "energies").shape
        grids = doubles(energies, (maps, size, size), "energies")
        call(library.hy_builder_set_maps, self._handle, maps, size, address(grids))

    def set(self, option: str, value: Option) -> None:
        """An option with the name that it has in GROMACS's .mdp file."""
        if isinstance(value, str):
            call(library.hy_builder_choose, self._handle, text(option), text(value))
        else:
            numbers = doubles(np.atleast_1d(value), (None,), option)
            call(library.hy_builder_set, self._handle, text(option), len(numbers), address(numbers))
        self.options[option] = value

    def name_atom(
        self, atom: int, name: str, atomic_number: int, residue: str, residue_number: int
    ) -> None:
        """For structure files."""
        call(
            library.hy_builder_name_atom,
            self._handle,
            whole(atom, "atom", 32),
            text(name),
            whole(atomic_number, "atomic_number", 32),
            text(residue),
            whole(residue_number, "residue_number", 32),
        )
