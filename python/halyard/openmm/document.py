"""Reads the XML of OpenMM's XmlSerializer, in one pass that keeps long lists as arrays."""

import io
import math
import os
from array import array
from typing import Any, BinaryIO
from xml.parsers import expat

import numpy as np

from halyard._arrays import Doubles, Indices, indices
from halyard.errors import Error, FileError, InvalidError, UnsupportedError

MOST_BYTES = 1 << 30
MOST_NODES = 2_000_000  # Besides the rows of tables. Each virtual site is one.
DEEPEST = 16
CHUNK = 1 << 20  # No element is this long.

# Elements whose children are rows of numbers.
TABLES = set(
    "Particles Constraints Bonds Angles Torsions Exceptions Exclusions Map Values Positions "
    "Velocities".split()
)


class Node:
    """An element. The rows of a table are not among its children, but their own children are."""

    __slots__ = ("attributes", "children", "row", "row_count", "source", "table", "tag")

    def __init__(self, source: str, tag: str, attributes: dict[str, str], row: int = 0) -> None:
        self.source, self.tag, self.attributes = source, tag, attributes
        self.row = row  # Of its parent's table, if it lies within one.
        self.children: list[Node] = []
        self.row_count = 0
        self.table: dict[str, array[float]] = {}

    @property
    def type(self) -> str:
        return self.attributes.get("type", self.tag)

    def fault(self, what: str) -> InvalidError:
        return InvalidError(f"{self.source}: {self.type} {what}")

    def refusal(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"{self.source}: not implemented: {self.type} {what}")

    def find(self, tag: str) -> "Node | None":
        return next((child for child in self.children if child.tag == tag), None)

    def child(self, tag: str) -> "Node":
        found = self.find(tag)
        if found is None:
            raise self.fault(f"has no <{tag}>")
        return found

    def within(self, tag: str) -> list["Node"]:
        """The children of a child that may be absent."""
        found = self.find(tag)
        return found.children if found else []

    def text(self, name: str) -> str:
        if name not in self.attributes:
            raise self.fault(f"has no attribute '{name}'")
        return self.attributes[name]

    def number(self, name: str, default: float | None = None) -> float:
        if default is not None and name not in self.attributes:
            return default
        text = self.text(name)
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.fault(f"has {name}='{text[:40]}', which is not a finite number")
        return value

    def column(self, name: str) -> Doubles:
        values = np.array(self.table.get(name, []), np.float64)
        if len(values) != self.row_count:
            raise self.fault(f"has an entry without '{name}'")
        if not np.isfinite(values).all():
            row = int(np.argmin(np.isfinite(values)))
            raise self.fault(f"has {name}={values[row]} in entry {row}")
        return values

    def columns(self, *names: str) -> Doubles:
        return np.column_stack([self.column(name) for name in names])

    def atoms(self, count: int, *names: str) -> Indices:
        """Columns that are indices of the system's `count` atoms."""
        atoms = indices(self.columns(*names), (None, len(names)), f"{self.source}: particles")
        if np.any((atoms < 0) | (atoms >= count)):
            raise self.fault(f"names a particle that is not among the system's {count}")
        return atoms


class _Reader:
    def __init__(self, source: str, root_tag: str) -> None:
        self.source, self.root_tag = source, root_tag
        self.top = Node(source, "", {})
        self.open: list[Node] = [self.top]  # An open row repeats its table.
        self.elements = self.nodes = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent = self.open[-1]
        self.elements += 1
        if parent.tag in TABLES and self.open[-2] is not parent:
            self.add_row(parent, attributes)
            self.open.append(parent)
            return
        if parent is self.top and tag != self.root_tag:
            raise InvalidError(f"{self.source}: holds a <{tag[:40]}>, not a <{self.root_tag}>")
        self.nodes += 1
        if self.nodes > MOST_NODES or len(self.open) > DEEPEST:
            raise UnsupportedError(
                f"{self.source}: has over {MOST_NODES} elements, or nests them over {DEEPEST} deep"
            )
        node = Node(self.source, tag, attributes, parent.row_count - 1)
        parent.children.append(node)
        self.open.append(node)

    def add_row(self, table: Node, attributes: dict[str, str]) -> None:
        if table.row_count == 0:
            table.table = {name: array("d") for name in attributes}
        try:
            for name, text in attributes.items():
                table.table[name].append(float(text))
        except (KeyError, ValueError):
            raise table.fault(f"has a bad '{name[:40]}' in entry {table.row_count}") from None
        table.row_count += 1

    def end(self, tag: str) -> None:
        self.open.pop()

    def refuse_doctype(self, *declaration: object) -> None:
        raise InvalidError(f"{self.source}: has a DOCTYPE, which OpenMM's files do not")

    def read(self, file: BinaryIO) -> Node:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.StartDoctypeDeclHandler = self.refuse_doctype
        try:
            while chunk := file.read(CHUNK):
                before = self.elements
                parser.Parse(chunk, False)
                if self.elements == before and len(chunk) == CHUNK:
                    raise InvalidError(f"{self.source}: has a megabyte without an element")
                if parser.CurrentByteIndex > MOST_BYTES:
                    raise _too_large(self.source)
            parser.Parse(b"", True)
        except Error:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:  # The last are of encodings.
            cause = "is cut short or damaged" if self.elements else "is not XML"
            raise InvalidError(f"{self.source}: {cause}: {error}") from None
        return self.top.children[0]


def _too_large(source: str) -> UnsupportedError:
    return UnsupportedError(f"{source}: is larger than the limit of {MOST_BYTES >> 30} GiB")


def is_document(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or type(value).__name__ == "State"


def load(value: Any, root_tag: str) -> Node:
    """From one of OpenMM's objects, the path of its XML, or that text itself."""
    if isinstance(value, os.PathLike) or (
        isinstance(value, str) and not value.lstrip().startswith("<")
    ):
        path = os.fsdecode(value)
        try:
            with open(path, "rb") as file:
                if os.fstat(file.fileno()).st_size > MOST_BYTES:
                    raise _too_large(path)
                return _Reader(path, root_tag).read(file)
        except OSError as error:
            raise FileError(f"{path}: cannot read: {error.strerror}") from None
    if not isinstance(value, str):
        if root_tag not in (base.__name__ for base in type(value).__mro__):
            raise InvalidError(
                f"expected OpenMM's {root_tag} or a path, not {type(value).__name__}"
            )
        from openmm import OpenMMException, XmlSerializer

        try:
            value = XmlSerializer.serialize(value)
        except OpenMMException as error:
            raise UnsupportedError(f"OpenMM cannot serialise the {root_tag}: {error}") from None
    return _Reader(f"OpenMM's {root_tag}", root_tag).read(io.BytesIO(value.lstrip().encode()))
