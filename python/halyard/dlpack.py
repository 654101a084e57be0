"""Arrays on a simulation's device, shared with PyTorch, CuPy or JAX through DLPack."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

import numpy as np

from halyard.errors import InvalidError, UnsupportedError

Device = tuple[int, int]  # DLPack's type of device, and its index.
CPU, CUDA = 1, 2
FLOAT32 = (2, 32, 1)  # DLPack's code, bits and lanes.


class _Tensor(ctypes.Structure):
    """DLTensor, with which a DLManagedTensor begins."""

    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_index", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _tensor_in(capsule: object) -> _Tensor:
    return _Tensor.from_address(_capsule_pointer(capsule, b"dltensor"))


def device_of(spec: str) -> Device:
    kind, _, index = spec.partition(":")
    if kind not in ("cpu", "cuda"):
        raise UnsupportedError(f"not implemented: DLPack arrays on {spec}; use the host's")
    return (CPU, 0) if kind == "cpu" else (CUDA, int(index))


class _Memory:
    """What NumPy takes for an array, and never reads."""

    def __init__(self, array: "DeviceArray") -> None:
        self.array = array
        self.__array_interface__ = {
            "version": 3,
            "data": (array.address, False),
            "shape": array.shape,
            "typestr": np.dtype(np.float32).str,
        }


class DeviceArray:
    """[n, 3] floats on a device. Give it to torch.from_dlpack or its like."""

    def __init__(self, address: int, count: int, device: Device) -> None:
        self.address, self.shape, self._device = address, (count, 3), device

    def __dlpack_device__(self) -> Device:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: object = None,
        dl_device: Device | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The array is ready for any stream. NumPy makes the capsule and looks after its life."""
        if copy or dl_device not in (None, self._device):
            raise BufferError("a DeviceArray is only shared, on its own device")
        capsule = np.asarray(_Memory(self)).__dlpack__()
        tensor = _tensor_in(capsule)
        tensor.device_type, tensor.device_index = self._device
        return capsule


def borrow(
    array: Any, name: str, count: int, device: Device, stream: int | None
) -> tuple[int, object]:
    """The address of another library's array, which is then ready for work on that stream, and
    what keeps it alive."""
    if not hasattr(array, "__dlpack__") or tuple(array.__dlpack_device__()) != device:
        raise InvalidError(f"the {name} must be an array with DLPack, on the simulation's device")
    capsule = array.__dlpack__(stream=stream) if device[0] == CUDA else array.__dlpack__()
    tensor = _tensor_in(capsule)
    shape = tuple(tensor.shape[: tensor.ndim])
    if shape != (count, 3):
        raise InvalidError(f"the {name} must have the shape {(count, 3)}, not {shape}")
    dense = not tensor.strides or (
        tensor.strides[1] == 1 and (count == 1 or tensor.strides[0] == 3)
    )
    if (tensor.code, tensor.bits, tensor.lanes) != FLOAT32 or not dense:
        raise InvalidError(f"{name} on the device must be contiguous, and of float32")
    return tensor.data + tensor.byte_offset, capsule
