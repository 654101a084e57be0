"""Finds out what a custom force's energy is, however it was written.

The expression is multiplied out into a polynomial of the coordinates, with negative powers too.
Each coefficient is an array, with a value for each interaction. A reader then takes the terms that
it knows, and anything that is left, or that is no such polynomial, is refused.
"""

import ast
import math
import re
from collections.abc import Callable, Mapping

import numpy as np

from halyard._arrays import Doubles
from halyard.errors import UnsupportedError
from halyard.openmm.document import Node
from halyard.openmm.start import Start

Powers = frozenset[tuple[str, int]]  # Of the coordinates in a term; none is 0.
Polynomial = dict[Powers, Doubles]
Function = Callable[..., Polynomial]

ONE: Powers = frozenset()
LONGEST = 10_000  # Characters.
MOST_TERMS = 64
HIGHEST_POWER = 24
TOKEN = re.compile(r"([A-Za-z_]\w*)|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", re.ASCII)


class UnknownForm(Exception):
    """The expression is not of the form that its reader looks for."""


def constant(value: float | Doubles) -> Polynomial:
    return {ONE: np.asarray(value, np.float64)}


def coordinate(name: str) -> Polynomial:
    return {frozenset({(name, 1)}): np.asarray(1.0)}


def value_of(polynomial: Polynomial) -> Doubles:
    """Of one that does not depend on the coordinates."""
    if set(polynomial) != {ONE}:
        raise UnknownForm
    return polynomial[ONE]


def add(a: Polynomial, b: Polynomial, sign: float = 1) -> Polynomial:
    total = dict(a)
    for powers, factor in b.items():
        total[powers] = np.asarray(total.get(powers, 0.0) + sign * factor)
    if len(total) > MOST_TERMS:
        raise UnknownForm
    return total


def is_zero(polynomial: Polynomial, tolerance: float | Doubles = 0) -> bool:
    return all(np.all(np.abs(factor) <= tolerance) for factor in polynomial.values())


def _multiply(a: Polynomial, b: Polynomial) -> Polynomial:
    product: Polynomial = {}
    for first, x in a.items():
        for second, y in b.items():
            powers = dict(first)
            for name, power in second:
                powers[name] = powers.get(name, 0) + power
            key = frozenset(item for item in powers.items() if item[1] != 0)
            product = add(product, {key: x * y})
    return product


def _raise(base: Polynomial, exponent: Doubles) -> Polynomial:
    if set(base) == {ONE}:
        return constant(base[ONE] ** exponent)
    if exponent.ndim > 0 or exponent != np.rint(exponent) or abs(exponent) > HIGHEST_POWER:
        raise UnknownForm
    if exponent < 0:
        if len(base) != 1:
            raise UnknownForm
        [(powers, factor)] = base.items()
        base = {frozenset((name, -power) for name, power in powers): 1 / factor}
    result = constant(1)
    for _ in range(abs(int(exponent))):
        result = _multiply(result, base)
    return result


def _of_constants(function: Callable[..., Doubles]) -> Function:
    return lambda *arguments: constant(function(*map(value_of, arguments)))


OPERATORS: dict[type, Function] = {
    ast.Add: add,
    ast.Sub: lambda a, b: add(a, b, -1),
    ast.Mult: _multiply,
    ast.Div: lambda a, b: _multiply(a, _raise(b, np.asarray(-1.0))),
    ast.Pow: lambda a, b: _raise(a, value_of(b)),
}
FUNCTIONS = {
    "sqrt": _of_constants(lambda x: np.sqrt(x)),
    "abs": _of_constants(lambda x: np.abs(x)),
    "exp": _of_constants(lambda x: np.exp(x)),
}


def _parse(text: str) -> ast.expr:
    """OpenMM's syntax is Python's but for the sign of powers. Names gain a _ against keywords."""
    spelled = TOKEN.sub(lambda m: f"_{m[1]}" if m[1] else repr(float(m[2])), text)
    if not re.fullmatch(r"[\w\s.,()+*/^-]*", spelled, re.ASCII) or "**" in spelled:
        raise UnknownForm
    return ast.parse(" ".join(spelled.replace("^", "**").split()), mode="eval").body


class _Evaluator:
    def __init__(
        self, text: str, names: dict[str, Polynomial], functions: Mapping[str, Function]
    ) -> None:
        self.energy, *definitions = text.split(";")
        self.names, self.functions = names, {**FUNCTIONS, **functions}
        self.definitions: dict[str, str] = {}
        for definition in filter(str.strip, definitions):
            name, _, value = (part.strip() for part in definition.partition("="))
            if name in self.definitions or name in names:
                raise UnknownForm
            self.definitions[name] = value

    def evaluate(self, node: ast.expr) -> Polynomial:
        match node:
            case ast.Constant(value=float(number)):
                return constant(number)
            case ast.Name(id=name):
                if name[1:] not in self.names:  # With pop, a circular definition fails.
                    self.names[name[1:]] = self.evaluate(_parse(self.definitions.pop(name[1:])))
                return self.names[name[1:]]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return add({}, self.evaluate(operand), -1)
            case ast.BinOp(left=left, op=operator, right=right):
                return OPERATORS[type(operator)](self.evaluate(left), self.evaluate(right))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return self.functions[name[1:]](*map(self.evaluate, arguments))
        raise UnknownForm


class Energy:
    """A custom force's energy for `count` interactions, from which a reader takes its terms."""

    def __init__(
        self,
        force: Node,
        start: Start,
        count: int,
        names: Mapping[str, Polynomial],
        functions: Mapping[str, Function] | None = None,
    ) -> None:
        self.force, self.count = force, count
        known = dict(names)
        for parameter in force.within("GlobalParameters"):
            name = parameter.text("name")
            known[name] = constant(start.parameters.get(name, parameter.number("default")))
        text = force.text("energy")
        if len(text) > LONGEST:
            raise self.refusal()
        try:
            evaluator = _Evaluator(text, known, functions or {})
            self.terms = dict(evaluator.evaluate(_parse(evaluator.energy)))
        except (UnknownForm, KeyError, TypeError, SyntaxError, RecursionError, MemoryError):
            raise self.refusal() from None

    def refusal(self) -> UnsupportedError:
        return self.force.refusal(f"with the energy '{self.force.text('energy')[:200]}'")

    def take(self, name: str | None, power: int = 0) -> Doubles:
        """The coefficients of a power of one coordinate, or with None the constant term."""
        factor = self.terms.pop(frozenset({(name, power)}) if name else ONE, np.asarray(0.0))
        return np.array(np.broadcast_to(factor, self.count))

    def take_spring(self, name: str) -> tuple[Doubles, Doubles]:
        """q0 and k of k/2 (q - q0)^2, whose constant term is taken too."""
        k = 2 * self.take(name, 2)
        slope = self.take(name, 1)
        if np.any((k == 0) & (slope != 0)):
            raise self.refusal()
        rest = -slope / np.where(k == 0, 1, k)
        offset = k / 2 * rest**2
        left = self.take(None) - offset
        self.terms[ONE] = np.where(np.abs(left) <= 1e-9 * np.abs(offset) + 1e-7, 0, left)
        return rest, k

    def finish(self) -> None:
        """Refuses the force if a term is left."""
        if not is_zero(self.terms):
            raise self.refusal()


def parameters_of(force: Node, declared: str, rows: Node) -> dict[str, Doubles]:
    """The values of each per-interaction parameter."""
    names = [parameter.text("name") for parameter in force.within(declared)]
    return {name: rows.column(f"param{i + 1}") for i, name in enumerate(names)}


def is_turn(polynomial: Polynomial) -> bool:
    """Whether it is 2 pi, to the six decimals that OpenMM's CHARMM reader writes."""
    return is_zero(add(polynomial, constant(2 * math.pi), -1), 1e-6)
