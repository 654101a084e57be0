"""Loads libhalyard, and declares the functions of halyard/md.h. Calls release the GIL."""

import ctypes
import os
from collections.abc import Callable, Generator
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_void_p, py_object
from pathlib import Path
from types import GeneratorType
from typing import Any

from halyard.errors import BY_STATUS, InvalidError

# It has bin/ and lib/: the package's own in a wheel, or those of a build folder.
PREFIX = Path(os.environ.get("HALYARD_PREFIX") or Path(__file__).parent)

try:
    library = ctypes.CDLL(str(PREFIX / "lib" / "libhalyard.so"))
except OSError as error:
    raise ImportError(
        f"{error}. Install the package with pip, or set HALYARD_PREFIX to a build folder"
    ) from None

PathName = str | os.PathLike[str]


class ErrorRecord(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1020)]


class News(ctypes.Structure):
    _fields_ = [("warning", c_char_p), ("steps", c_int64), ("largest_force", c_double)]


class ForceCall(ctypes.Structure):
    _fields_ = [
        ("step", c_int64),
        ("time", c_double),
        ("is_step", c_int),
        ("wants_virial", c_int),
        ("count", c_int),
        ("box", ctypes.c_float * 9),
        ("positions", c_void_p),
        ("forces", c_void_p),
        ("stream", c_void_p),
        ("energy", c_double),
        ("virial", c_double * 9),
        ("has_virial", c_int),
    ]


# Those that return a status, without their last parameter, the hy_error.
_FALLIBLE: dict[str, list[Any]] = {
    "hy_simulation_open_with": [c_char_p, POINTER(c_char_p), c_char_p, c_int, POINTER(c_void_p)],
    "hy_simulation_create": [*[c_void_p] * 4, c_char_p, c_int, POINTER(c_void_p)],
    "hy_simulation_advance": [c_void_p, c_int64],
    "hy_simulation_minimise": [c_void_p, c_double, c_int64, POINTER(c_double)],
    "hy_simulation_get_state": [c_void_p] * 4,
    "hy_simulation_set_state": [c_void_p] * 4,
    "hy_simulation_whole_positions": [c_void_p] * 2,
    "hy_simulation_tune": [c_void_p],
    "hy_simulation_constrain": [c_void_p],
    "hy_simulation_forces": [c_void_p] * 2,
    "hy_simulation_copy_on_device": [c_void_p] * 3,
    "hy_simulation_virial": [c_void_p] * 2,
    "hy_simulation_energy": [c_void_p, c_char_p, POINTER(c_double)],
    "hy_simulation_save": [c_void_p, c_char_p],
    "hy_simulation_restore": [c_void_p, c_char_p],
    "hy_simulation_write": [c_void_p, c_char_p],
    "hy_simulation_record": [c_void_p, c_char_p, c_int64],
    "hy_simulation_add_force": [c_void_p, c_char_p, c_int, c_void_p, c_int, c_void_p, py_object],
    "hy_builder_create": [c_int, c_void_p, c_void_p, POINTER(c_void_p)],
    "hy_builder_set_lennard_jones": [c_void_p, c_int, *[c_void_p] * 3],
    "hy_builder_add": [c_void_p, c_int, c_int, c_void_p, c_void_p],
    "hy_builder_set_maps": [c_void_p, c_int, c_int, c_void_p],
    "hy_builder_set": [c_void_p, c_char_p, c_int, c_void_p],
    "hy_builder_choose": [c_void_p, c_char_p, c_char_p],
    "hy_builder_name_atom": [c_void_p, c_int, c_char_p, c_int, c_char_p, c_int],
}
# The others, with the type of the result first.
_INFALLIBLE: dict[str, list[Any]] = {
    "hy_version": [c_char_p],
    "hy_simulation_close": [None, c_void_p],
    "hy_simulation_atoms": [c_int, c_void_p],
    "hy_simulation_step": [c_int64, c_void_p],
    "hy_simulation_time": [c_double, c_void_p],
    "hy_simulation_time_step": [c_double, c_void_p],
    "hy_simulation_device": [c_char_p, c_void_p],
    "hy_simulation_stream": [c_void_p, c_void_p],
    "hy_simulation_masses": [None, c_void_p, c_void_p],
    "hy_simulation_term": [c_char_p, c_void_p, c_int],
    "hy_simulation_watch": [None, c_void_p, c_void_p, py_object],
    "hy_builder_destroy": [None, c_void_p],
}

for _name, _types in _FALLIBLE.items():
    getattr(library, _name).argtypes = [*_types, POINTER(ErrorRecord)]
for _name, _types in _INFALLIBLE.items():
    getattr(library, _name).restype, *getattr(library, _name).argtypes = _types


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function that returns a status, and raises its error."""
    record = ErrorRecord()
    status = function(*arguments, record)
    if status != 0:
        raise BY_STATUS[status](os.fsdecode(record.message))


def version() -> str:
    return str(library.hy_version().decode())


def text(value: PathName) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidError(f"{value!r} has a null character")
    return encoded


# A callback's context is a generator, and this function sends it the callback's argument.
RESUME = ctypes.CFUNCTYPE(c_int, py_object, c_void_p)(GeneratorType.send)


def callback(
    function: Callable[[int], None], raised: list[BaseException]
) -> Generator[int, int, None]:
    """The context with which RESUME calls `function`. It returns 1 to C for an exception, and adds
    that to `raised`.

    Python handles a signal as soon as C calls it. In a plain function that is before any `try`, and
    ctypes would drop the KeyboardInterrupt. A generator resumes inside its `try`.
    """

    def serve() -> Generator[int, int, None]:
        result = 0
        while True:
            try:
                while True:  # The jump back handles signals too.
                    function((yield result))
                    result = 0
            except GeneratorExit:
                raise
            except BaseException as error:
                # Without this frame, as whoever clears a traceback would end the generator.
                trace = error.__traceback__
                raised.append(error.with_traceback(trace.tb_next if trace else None))
                result = 1

    generator = serve()
    next(generator)
    return generator
