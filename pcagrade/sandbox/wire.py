"""Plain data as bytes. Decoding builds only the types named here, within a budget.

Every item is a one-byte tag and a four-byte count, then either that many bytes or that many items.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from pcagrade.plain import Calls, Drawing, Earlier, Opaque, Record, Rng, Step, Table

FRAME_HEADER = struct.Struct("<I")
ITEM_WEIGHT = 32  # about what an object costs in memory, beyond its bytes
MAX_DEPTH = 40
MAX_DIMENSIONS = 32
MAX_INT_BITS = 1000  # so that every integer converts to a float
MAX_KEYS = 1000  # keys chosen to collide take quadratic time
MAX_TYPE_NAME = 40
UNLIMITED = 1 << 62

_HEAD = struct.Struct("<cI")
_FLOAT = struct.Struct("<d")
_COMPLEX = struct.Struct("<dd")
_CONSTANTS = (None, False, True, Ellipsis)
_SEQUENCES: tuple[type, ...] = (Calls, Step, Earlier)
_SIZES = {"b": (1,), "i": (1, 2, 4, 8), "u": (1, 2, 4, 8), "f": (2, 4, 8), "c": (8, 16)}
_DTYPES = tuple(np.dtype(f"<{kind}{size}") for kind, sizes in _SIZES.items() for size in sizes)
_DTYPE_NUMBERS = {dtype: number for number, dtype in enumerate(_DTYPES)}
# By the number of dimensions: the dtype's number, that number, and the shape. The entries follow.
_ARRAY_HEADS = tuple(struct.Struct(f"<BB{count}Q") for count in range(MAX_DIMENSIONS + 1))


# An array's bytes are passed as a view: in a forked child, every copy of a dataset costs page faults.
Bytes = bytes | memoryview


class WireError(Exception):
    """The bytes are not an encoded value."""


class TooLarge(WireError):
    """The value outweighs its budget."""


def frame(*message: object) -> bytes:
    """A message, encoded and prefixed with its length."""
    pieces: list[Bytes] = []
    _write(message, pieces)
    return b"".join([FRAME_HEADER.pack(sum(map(len, pieces))), *pieces])


def encode(value: object) -> bytes:
    pieces: list[Bytes] = []
    _write(value, pieces)
    return b"".join(pieces)


class Arguments(tuple[Any, ...]):
    """Those of one call. They are encoded once, however many students' functions get them."""

    @cached_property
    def encoded(self) -> bytes:
        return encode(tuple(self))


def _write(value: Any, pieces: list[Bytes]) -> None:
    # A class makes a hundred thousand calls, so what most of them pass comes first.
    kind = type(value)
    if isinstance(value, np.ndarray) and (dtype := _DTYPE_NUMBERS.get(value.dtype)) is not None:
        head = _ARRAY_HEADS[value.ndim].pack(dtype, value.ndim, *value.shape)
        pieces += _HEAD.pack(b"A", len(head) + value.nbytes), head, value.ravel().view("u1").data
    elif kind is Arguments:
        pieces.append(value.encoded)
    else:
        tag, content = (b"T", value) if kind is tuple else _take_apart(value)
        pieces.append(_HEAD.pack(tag, len(content)))
        if tag in _SCALARS:
            pieces.append(content)
        else:
            for item in content:
                _write(item, pieces)


def _take_apart(value: Any) -> tuple[bytes, Any]:
    match value:
        case None | True | False:
            return b"k", bytes([_CONSTANTS.index(value)])
        case str():
            return b"s", value.encode("utf-8", "replace")
        case int():
            return b"i", value.to_bytes(value.bit_length() // 8 + 1, "little", signed=True)
        case float():
            return b"f", _FLOAT.pack(value)
        case tuple():
            return b"T", value
        case list():
            return b"L", value
        case np.ndarray() | np.generic():
            return _take_apart(value.tolist())
        case bytes() | memoryview():
            return b"b", value
        case complex():
            return b"c", _COMPLEX.pack(value.real, value.imag)
        case set() | frozenset():
            return b"S", value
        case Table():
            return b"F", list(value.items())
        case dict():
            return b"R" if isinstance(value, Record) else b"D", list(value.items())
        case Fraction():
            return b"Q", (value.numerator, value.denominator)
        case Opaque():
            return b"O", (value.type_name, value.is_callable)
        case Rng():
            return b"G", (value.seed,)
        case Drawing():
            return b"P", (value.panels, value.picture)
        case Calls() | Step() | Earlier():
            return b"C", (_SEQUENCES.index(type(value)), *vars(value).values())
    if value is Ellipsis:
        return b"k", bytes([_CONSTANTS.index(value)])
    raise TypeError(f"{type(value).__name__} is not plain data")


def decode_trusted(data: bytes) -> Any:
    """Decode what the grader sent: records too, and a fresh generator for each `Rng`."""
    return Decoder(data, UNLIMITED, trusted=True).value()


class Decoder:
    """Reads one value. `weight` is then its bytes plus `ITEM_WEIGHT` for each object in it."""

    def __init__(self, data: bytes | bytearray, budget: int, *, trusted: bool = False) -> None:
        self.weight = len(data)
        self._data = memoryview(data)
        self._budget = budget
        self._trusted = trusted
        self._offset = 0

    def value(self) -> Any:
        try:
            (value,) = self._items(1, 0)
        except (struct.error, ValueError, TypeError, LookupError, ArithmeticError) as error:
            raise WireError(str(error)) from None
        if self._offset != len(self._data):
            raise WireError("the value does not end where its bytes do")
        return value

    def _items(self, number: int, depth: int) -> list[Any]:
        if depth > MAX_DEPTH:
            raise WireError("nested too deeply")
        data, items = self._data, list[Any]()
        for _ in range(number):
            tag, count = _HEAD.unpack_from(data, self._offset)
            self._offset = start = self._offset + _HEAD.size
            self.weight += ITEM_WEIGHT
            if self.weight > self._budget:
                raise TooLarge
            if tag == b"A":
                self._offset += count
                items.append(self._array(data[start : self._offset]))
            elif tag == b"b" and not self._trusted:
                raise WireError("bytes outside an array")
            elif scalar := _SCALARS.get(tag):
                self._offset += count
                items.append(scalar(data[start : self._offset]))
            else:
                items.append(self._compound(tag, self._items(count, depth + 1)))
        return items

    def _compound(self, tag: bytes, items: list[Any]) -> Any:
        match tag, items:
            case b"T", _:
                return tuple(items)
            case b"L", _:
                return items
            case ((b"S" | b"D"), _) if self._trusted or len(items) <= MAX_KEYS:
                self._charge(6 * ITEM_WEIGHT)
                return set(items) if tag == b"S" else dict(_pair(item) for item in items)
            case b"Q", [int(numerator), int(denominator)]:
                return Fraction(numerator, denominator)
            case b"O", [str(name), bool(is_callable)] if len(name) <= MAX_TYPE_NAME and name.isprintable():
                return Opaque(name, is_callable)
            case b"P", [list(panels), str(picture)]:
                return Drawing(panels, picture)
            case b"C", [kind, *fields] if self._trusted:
                return _SEQUENCES[kind](*fields)
            case b"F", _ if self._trusted:
                return Table(items)
            case b"R", _ if self._trusted:
                return Record(items)
            case b"G", [seed] if self._trusted:
                return np.random.default_rng(seed)
        raise WireError("not a known kind of item")

    def _array(self, raw: memoryview) -> Any:
        head = _ARRAY_HEADS[raw[1]]
        number, _, *shape = head.unpack_from(raw)
        dtype, entries = _DTYPES[number], raw[head.size :]
        # An empty array has no bytes to pay for its other sides, yet loops over it are as long.
        self._charge(ITEM_WEIGHT * (2 if entries else math.prod(size or 1 for size in shape)))
        # Any byte but zero is true; NumPy's own booleans must be exactly 0 or 1.
        return np.frombuffer(entries, "|u1" if dtype.kind == "b" else dtype).reshape(shape).astype(dtype)

    def _charge(self, weight: int) -> None:
        self.weight += weight
        if self.weight > self._budget:
            raise TooLarge


def _pair(item: object) -> tuple[Any, Any]:
    if not isinstance(item, tuple):
        raise WireError("not a key and a value")
    key, value = item
    return key, value


def _integer(raw: memoryview) -> int:
    value = int.from_bytes(raw, "little", signed=True)
    if value.bit_length() > MAX_INT_BITS:
        raise WireError("an integer with too many digits")
    return value


_SCALARS: dict[bytes, Callable[[memoryview], Any]] = {
    b"k": lambda raw: _CONSTANTS[ord(raw.tobytes())],
    b"i": _integer,
    b"f": lambda raw: _FLOAT.unpack(raw)[0],
    b"c": lambda raw: complex(*_COMPLEX.unpack(raw)),
    b"s": lambda raw: str(raw, "utf-8"),
    b"b": bytes,
}
