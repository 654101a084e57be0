"""Answers the library's hy_force_call with a Python function."""

import ctypes
from collections.abc import Callable
from typing import Any

import numpy as np

from halyard._arrays import Floats, doubles
from halyard._library import ForceCall
from halyard.dlpack import DeviceArray, borrow, device_of
from halyard.errors import InvalidError

ForceFunction = Callable[[Any, Floats], tuple[Any, Any] | tuple[Any, Any, Any]]


def _ask(function: ForceFunction, positions: object, call: ForceCall) -> Any:
    """Fills in the energy and the virial, and returns the forces."""
    answer = function(positions, np.frombuffer(call.box, np.float32).reshape(3, 3).copy())
    if not isinstance(answer, tuple | list) or len(answer) not in (2, 3):
        raise InvalidError("a force must return (energy, forces) or (energy, forces, virial)")
    energy, forces, *virial = answer
    try:
        call.energy = energy
    except TypeError:
        raise InvalidError(f"the energy must be a number, not {type(energy).__name__}") from None
    if virial:
        call.virial[:] = doubles(virial[0], (3, 3), "the virial").ravel().tolist()
        call.has_virial = 1
    return forces


class HostForce:
    def __init__(self, function: ForceFunction, count: int) -> None:
        self._function = function
        self._memory: Any = ctypes.c_float * (3 * count)
        self._forces = np.empty((count, 3), np.float32)
        self._forces_address = self._forces.ctypes.data

    def answer(self, address: int) -> None:
        call = ForceCall.from_address(address)
        shape = self._forces.shape
        given = np.frombuffer(self._memory.from_address(call.positions), np.float32)
        forces = _ask(self._function, given.reshape(shape).copy(), call)
        if type(forces) is not np.ndarray or forces.shape != shape or forces.dtype.kind != "f":
            forces = doubles(forces, shape, "the forces")
        self._forces[:] = forces
        call.forces = self._forces_address


class DeviceForce:
    def __init__(self, function: ForceFunction, count: int, device: str) -> None:
        self._function, self._count, self._device = function, count, device_of(device)
        self._borrowed: object = None  # The device reads the forces after answer has returned.

    def answer(self, address: int) -> None:
        call = ForceCall.from_address(address)
        forces = _ask(self._function, DeviceArray(call.positions, self._count, self._device), call)
        call.forces, self._borrowed = borrow(
            forces, "forces", self._count, self._device, call.stream
        )
