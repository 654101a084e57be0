"""What each kernel of a CUDA binary needs. The oldest NVRTC has no option to print that."""

import struct
from typing import NamedTuple

REGISTER_COUNT = 0x2F  # EIATTR_REGCOUNT, among the records of .nv.info
SIZED = 4  # The form of a record that data follows
SYMBOL_BYTES = 24


class Needs(NamedTuple):
    registers: int
    shared_bytes: int  # From Hopper on, with the kilobyte that the driver keeps.


def text_at(table: bytes, offset: int) -> str:
    return table[offset : table.index(b"\0", offset)].decode()


def read_needs(elf: bytes) -> dict[str, Needs]:
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    stride, count, names_index = struct.unpack_from("<HHH", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + i * stride) for i in range(count)]
    names = elf[headers[names_index][1] :]
    sizes = {text_at(names, name): size for name, _, size in headers}
    data = {text_at(names, name): elf[start : start + size] for name, start, size in headers}

    needs, records, at = {}, data[".nv.info"], 0
    while at < len(records):
        form, attribute, length = struct.unpack_from("<BBH", records, at)
        if attribute == REGISTER_COUNT:
            symbol, registers = struct.unpack_from("<II", records, at + 4)
            (name,) = struct.unpack_from("<I", data[".symtab"], symbol * SYMBOL_BYTES)
            kernel = text_at(data[".strtab"], name)
            needs[kernel] = Needs(registers, sizes.get(f".nv.shared.{kernel}", 0))
        at += 4 + (length if form == SIZED else 0)
    return needs
