"""An exception for each status of halyard/error.h. Each is also the built-in one that fits."""


class Error(Exception):
    """The base of all of Halyard's exceptions."""


class InvalidError(Error, ValueError):
    """A bad argument, or a malformed input."""


class UnsupportedError(Error, NotImplementedError):
    """A valid request that is not implemented, or is past a limit."""


class OutOfMemoryError(Error, MemoryError):
    """On the host or on the device."""


class FileError(Error, OSError):
    """A file could not be opened, read or written."""


class DeviceError(Error, RuntimeError):
    """A driver or a kernel compiler failed."""


class UnstableError(Error, RuntimeError):
    """The simulation blew up. It keeps its last good state."""


class SimulationWarning(RuntimeWarning):
    """A constraint turned too far or was not met, or a minimisation fell short."""


BY_STATUS: dict[int, type[Error]] = {
    1: InvalidError,
    2: UnsupportedError,
    3: OutOfMemoryError,
    4: FileError,
    5: DeviceError,
    6: UnstableError,
}
