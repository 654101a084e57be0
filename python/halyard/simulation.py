"""A simulation on one device: hy_simulation of halyard/md.h."""

import itertools
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping
from ctypes import c_char_p, c_double, c_void_p
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from halyard._arrays import Doubles, Floats, address, floats, indices, plain, whole
from halyard._forces import DeviceForce, ForceFunction, HostForce
from halyard._library import RESUME, PathName, call, callback, library, text
from halyard._progress import Progress
from halyard.builder import Builder, Option
from halyard.dlpack import borrow, device_of
from halyard.errors import Error, InvalidError, SimulationWarning
from halyard.openmm import convert

BOLTZMANN = 0.00831446261815324  # kJ/mol/K


class Simulation:
    """Molecular dynamics of a GROMACS run input, an OpenMM system or a Builder's.

    `device` is "cpu", "cuda[:N]" or "opencl[:N]", or None for the best there is. `threads` is for
    the CPU, and 0 takes every core. With `tune_pme`, steps take a faster splitting of PME that is
    as accurate as the input's. `ei`, `tableb`, `table` and `awh` are mdrun's files of those names.
    Arrays that it returns are copies.
    """

    options: dict[str, Option]  # The .mdp options of a system that was built, not read.

    def __init__(
        self,
        tpr: PathName,
        device: str | None = None,
        *,
        threads: int = 0,
        tune_pme: bool = True,
        ei: PathName | None = None,
        tableb: Iterable[PathName] = (),
        table: PathName | None = None,
        awh: PathName | None = None,
    ) -> None:
        tables = [tableb] if isinstance(tableb, str | os.PathLike) else tableb
        named = [("ei", ei), ("table", table), ("awh", awh), *(("tableb", t) for t in tables)]
        words = [text(word) for flag, name in named if name is not None for word in (flag, name)]
        files = (c_char_p * (len(words) + 1))(*words)
        self._start(library.hy_simulation_open_with, [text(tpr), files], device, threads, tune_pme)

    @classmethod
    def from_builder(
        cls,
        builder: Builder,
        positions: ArrayLike,
        box: ArrayLike,
        *,
        velocities: ArrayLike | None = None,
        device: str | None = None,
        threads: int = 0,
        tune_pme: bool = True,
    ) -> "Simulation":
        shape = (builder.atom_count, 3)
        state = [
            floats(positions, shape, "positions"),
            None if velocities is None else floats(velocities, shape, "velocities"),
            floats(box, (3, 3), "box"),
        ]
        self = cls.__new__(cls)
        arguments = [builder._handle, *map(address, state)]
        self._start(library.hy_simulation_create, arguments, device, threads, tune_pme)
        self._unconstrained = True
        self.options = dict(builder.options)
        return self

    @classmethod
    def from_openmm(
        cls,
        system: Any,
        integrator: Any,
        positions: Any,
        device: str | None = None,
        *,
        topology: Any = None,
        velocities: ArrayLike | None = None,
        box: ArrayLike | None = None,
        options: Mapping[str, Option] | None = None,
        threads: int = 0,
        tune_pme: bool = True,
    ) -> "Simulation":
        """From OpenMM's System and Integrator, or the paths of their XML files.

        `positions` is an array, a State or the path of its XML file. A topology names the atoms in
        structure files. `options` are set on the Builder last.
        """
        builder, start = convert(system, integrator, positions, topology, velocities, box)
        for option, value in (options or {}).items():
            builder.set(option, value)
        return cls.from_builder(
            builder,
            start.positions,
            start.box,
            velocities=start.velocities,
            device=device,
            threads=threads,
            tune_pme=tune_pme,
        )

    def _start(
        self,
        create: Callable[..., int],
        arguments: list[object],
        device: str | None,
        threads: int,
        tune_pme: bool,
    ) -> None:
        self._handle = c_void_p()
        spec = None if device is None else text(device)
        call(create, *arguments, spec, whole(threads, "threads", 32), self._handle)
        self._release = weakref.finalize(self, library.hy_simulation_close, self._handle)
        self._release.atexit = False  # Another thread may still run it. Files are always flushed.
        self._lock = threading.RLock()
        self._busy = False
        self._raised: list[BaseException] = []  # By callbacks, during the present call.
        self._unconstrained = False  # Whether the state was set since the last step.
        self._forces: list[object] = []
        self._progress = Progress()
        self._watcher = callback(self._progress.hear, self._raised)
        library.hy_simulation_watch(self._handle, RESUME, self._watcher)

        self.atom_count: int = library.hy_simulation_atoms(self._handle)
        self.time_step: float = library.hy_simulation_time_step(self._handle)
        self.device: str = library.hy_simulation_device(self._handle).decode()
        self.options = {}
        if tune_pme:
            self._call(library.hy_simulation_tune)

    def _open_handle(self) -> c_void_p:
        """For whoever holds the lock."""
        if not self._release.alive:
            raise InvalidError("the simulation is closed")
        if self._busy:
            raise InvalidError("a callback cannot use the simulation that calls it")
        return self._handle

    def _ask(self, function: Callable[..., Any], *arguments: object) -> Any:
        with self._lock:
            return function(self._open_handle(), *arguments)

    def _call(self, function: Callable[..., int], *arguments: object) -> None:
        with self._lock:
            handle = self._open_handle()
            try:
                self._busy = True
                self._raised.clear()
                call(function, handle, *arguments)
            except Error:
                if not self._raised:
                    raise
            finally:
                self._busy = False
            if self._raised:
                del self._raised[1:]
                raise self._raised.pop()

    def close(self) -> None:
        """Frees the device's memory and closes the files, without waiting to be collected."""
        with self._lock:
            if self._release.alive:
                self._open_handle()
                self._release()

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled; use save() and restore()")

    def __repr__(self) -> str:
        return f"<halyard.Simulation of {self.atom_count} atoms on {self.device}>"

    # Running

    def step(self, steps: int, *, progress: bool | None = None) -> None:
        """Takes steps of dynamics. A state that was set is made to obey the constraints first.

        Progress shows on stderr after two seconds; True shows it at once, and False never. After
        Ctrl-C or any other exception, the state is that of the last good step.
        """
        steps = whole(steps, "steps")
        with self._lock:
            if self._unconstrained and steps > 0:
                self.apply_constraints()
            self._progress.begin(steps, self.time_step, progress)
            try:
                self._call(library.hy_simulation_advance, steps)
            finally:
                self._progress.end()

    def minimize(
        self, tolerance: float = 100.0, max_steps: int = 5000, *, progress: bool | None = None
    ) -> float:
        """Lowers the energy until no force is above `tolerance`, in kJ/mol/nm, and returns the
        largest force. Warns if it is left too large for dynamics."""
        largest = c_double()
        with self._lock:
            self._progress.begin(max_steps, None, progress)
            try:
                self._call(
                    library.hy_simulation_minimise,
                    float(plain(tolerance)),
                    whole(max_steps, "max_steps"),
                    largest,
                )
            finally:
                self._progress.end()
            self._unconstrained = True
        if largest.value > max(plain(tolerance), 1e4):
            message = f"the minimisation ended with a force of {largest.value:.3g} kJ/mol/nm"
            warnings.warn(message, SimulationWarning, stacklevel=2)
        return largest.value

    def apply_constraints(self) -> None:
        """Makes positions and velocities obey the constraints now, and not at the next step."""
        self._call(library.hy_simulation_constrain)
        self._unconstrained = False

    def add_force(
        self,
        function: ForceFunction,
        atoms: ArrayLike | None = None,
        *,
        name: str = "Outside",
        on_device: bool = False,
    ) -> None:
        """Adds function(positions, box) -> (energy, forces) or (energy, forces, virial).

        It acts on those atoms, or on all, and its energy is the term `name`. With `on_device` the
        positions and the forces are on the simulation's device, and pass through DLPack.
        """
        chosen = indices(np.arange(self.atom_count) if atoms is None else atoms, (None,), "atoms")
        if not callable(function):
            raise TypeError(f"the force must be a function, not {type(function).__name__}")
        adapter: DeviceForce | HostForce = (
            DeviceForce(function, len(chosen), self.device)
            if on_device
            else HostForce(function, len(chosen))
        )
        context = callback(adapter.answer, self._raised)
        arguments = [text(name), len(chosen), address(chosen), on_device, RESUME, context]
        self._forces.append(context)  # Before C holds it.
        self._call(library.hy_simulation_add_force, *arguments)

    # The state

    @property
    def current_step(self) -> int:
        return int(self._ask(library.hy_simulation_step))

    @property
    def time(self) -> float:
        return float(self._ask(library.hy_simulation_time))

    @property
    def masses(self) -> Doubles:
        masses = np.empty(self.atom_count)
        self._ask(library.hy_simulation_masses, address(masses))
        return masses

    def _vectors(self) -> Floats:
        return np.empty((self.atom_count, 3), np.float32)

    @property
    def positions(self) -> Floats:
        """Molecules are whole, and in the image nearest to where they were last got or set."""
        positions = self._vectors()
        self._call(library.hy_simulation_whole_positions, address(positions))
        return positions

    @positions.setter
    def positions(self, value: ArrayLike) -> None:
        self.set_state(positions=floats(value, (self.atom_count, 3), "positions"))

    @property
    def velocities(self) -> Floats:
        """Half a step before the positions."""
        velocities = self._vectors()
        self._call(library.hy_simulation_get_state, None, address(velocities), None)
        return velocities

    @velocities.setter
    def velocities(self, value: ArrayLike) -> None:
        self.set_state(velocities=floats(value, (self.atom_count, 3), "velocities"))

    @property
    def box(self) -> Floats:
        """Its rows are the edges: the first along x, and the second in the xy plane."""
        box = np.empty((3, 3), np.float32)
        self._call(library.hy_simulation_get_state, None, None, address(box))
        return box

    @box.setter
    def box(self, value: ArrayLike) -> None:
        self.set_state(box=floats(value, (3, 3), "box"))

    def set_state(
        self,
        positions: ArrayLike | None = None,
        velocities: ArrayLike | None = None,
        box: ArrayLike | None = None,
    ) -> None:
        """Sets all that is given, or nothing. A new box leaves whole molecules where they are."""
        shape = (self.atom_count, 3)
        with self._lock:
            if box is not None and positions is None:
                positions = self.positions
            state = [
                None if positions is None else floats(positions, shape, "positions"),
                None if velocities is None else floats(velocities, shape, "velocities"),
                None if box is None else floats(box, (3, 3), "box"),
            ]
            self._call(library.hy_simulation_set_state, *map(address, state))
            self._unconstrained = True

    def set_velocities_to_temperature(self, temperature: float, seed: int | None = None) -> None:
        """Draws velocities from the Maxwell-Boltzmann distribution, and applies the constraints."""
        kelvin = float(plain(temperature))
        if not 0 <= kelvin < np.inf:
            raise InvalidError(f"the temperature is {kelvin}, which is not valid")
        masses = self.masses[:, np.newaxis]
        spread = np.sqrt(BOLTZMANN * kelvin / np.where(masses > 0, masses, np.inf))
        self.velocities = spread * np.random.default_rng(seed).standard_normal((len(masses), 3))
        self.apply_constraints()

    # What follows from it

    def forces(self) -> Floats:
        """Without those of constraints. Virtual sites have passed theirs on."""
        forces = self._vectors()
        self._call(library.hy_simulation_forces, address(forces))
        return forces

    def copy_on_device(self, *, positions: Any = None, forces: Any = None) -> None:
        """Fills float32 arrays of [atoms, 3] on the simulation's device, which have DLPack. These
        positions lie in or near the box, so molecules are not whole."""
        device, stream = device_of(self.device), self._ask(library.hy_simulation_stream)
        borrowed = [
            (None, None) if array is None else borrow(array, name, self.atom_count, device, stream)
            for name, array in (("positions", positions), ("forces", forces))
        ]
        self._call(library.hy_simulation_copy_on_device, *(start for start, _ in borrowed))

    def virial(self) -> Doubles:
        """-1/2 of the sum of r f over those forces."""
        virial = np.empty((3, 3))
        self._call(library.hy_simulation_virial, address(virial))
        return virial

    def energy(self, term: str = "Potential") -> float:
        """One of `terms`, at the present step."""
        value = c_double()
        self._call(library.hy_simulation_energy, text(term), value)
        return value.value

    @property
    def terms(self) -> list[str]:
        """The names of the energies, and of the other terms that an .edr file would have."""
        names = (self._ask(library.hy_simulation_term, index) for index in itertools.count())
        return [name.decode(errors="replace") for name in itertools.takewhile(bool, names)]

    # Files

    def record(self, path: PathName, every: int) -> None:
        """Writes an .xtc, .trr, .edr or .cpt file at every multiple of that many steps."""
        if whole(every, "every") < 1:
            raise InvalidError(f"{path}: cannot write every {every} steps")
        self._call(library.hy_simulation_record, text(path), every)

    def stop_recording(self, path: PathName) -> None:
        self._call(library.hy_simulation_record, text(path), 0)

    def write(self, path: PathName) -> None:
        """Writes the present structure as a .pdb, .gro or .g96 file."""
        self._call(library.hy_simulation_write, text(path))

    def save(self, path: PathName) -> None:
        """Writes a checkpoint, of the state from which the next step would start."""
        with self._lock:
            if self._unconstrained:
                self.apply_constraints()
            self._call(library.hy_simulation_save, text(path))

    def restore(self, path: PathName) -> None:
        with self._lock:
            self._call(library.hy_simulation_restore, text(path))
            self._unconstrained = False
