"""Checks arguments, and gives them the layout and the range that C expects."""

import operator
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from halyard.errors import InvalidError

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int32]
Shape = tuple[int | None, ...]  # None stands for any length.


def plain(value: Any) -> Any:
    """OpenMM's quantities in Halyard's units, and anything else as it is."""
    if hasattr(value, "value_in_unit_system"):
        from openmm.unit import md_unit_system

        return value.value_in_unit_system(md_unit_system)
    if isinstance(value, list | tuple) and value and hasattr(value[0], "value_in_unit_system"):
        return [plain(item) for item in value]
    return value


def doubles(value: ArrayLike, shape: Shape, name: str) -> Doubles:
    try:
        array = np.asarray(plain(value))
    except (TypeError, ValueError) as error:
        raise InvalidError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "iuf":
        raise InvalidError(f"{name} must be an array of real numbers, not of {array.dtype}")
    if array.ndim != len(shape) or any(
        wanted not in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    ):
        expected = str(shape).replace("None", "n")
        raise InvalidError(f"{name} must have the shape {expected}, not {array.shape}")
    return np.array(array, np.float64, order="C")


def floats(value: ArrayLike, shape: Shape, name: str) -> Floats:
    with np.errstate(over="ignore"):  # The library refuses what has become infinite.
        return doubles(value, shape, name).astype(np.float32)


def indices(value: ArrayLike, shape: Shape, name: str) -> Indices:
    array = doubles(value, shape, name)
    if not np.all((array == np.rint(array)) & (np.abs(array) < 2**31)):
        raise InvalidError(f"{name} must be whole numbers below 2^31")
    return array.astype(np.int32)


def whole(value: SupportsIndex, name: str, bits: int = 64) -> int:
    """ctypes would cut a larger number short."""
    number = operator.index(value)
    if abs(number) >= 2 ** (bits - 1):
        raise InvalidError(f"{name} is {number}, which is out of range")
    return number


def address(array: NDArray[Any] | None) -> object:
    """As an argument for C, which also keeps the array alive."""
    return None if array is None else array.ctypes
