"""Turns a student's object into the plain data that it stands for."""

from __future__ import annotations

import math
import numbers
from array import array
from collections import deque
from collections.abc import Mapping, MappingView
from decimal import Decimal
from fractions import Fraction
from itertools import tee
from types import GeneratorType
from typing import Any

import numpy as np

from pcagrade.plain import Opaque
from pcagrade.sandbox import wire

ONE_SHOT = (GeneratorType, map, filter, zip, enumerate, reversed, type(reversed([0])), type(tee("")[0]))
_LIST_LIKE = (list, range, deque, array, MappingView, *ONE_SHOT)
_MAX_DEPTH = 12
_FLOAT = np.dtype(float)
# No less than the decoder charges for one item, so that whatever is converted is also accepted.
_ITEM = wire.ITEM_WEIGHT + 24


def to_plain(value: object, budget: int) -> Any:
    """A copy of `value` made of plain data and `Opaque`s. Raises `wire.TooLarge` past `budget` bytes."""
    return _Converter(budget).convert(value, 0)


def opaque(value: object) -> Opaque:
    name = type(value).__name__[: wire.MAX_TYPE_NAME]
    return Opaque(name if name.isprintable() else "object", callable(value))


class _Converter:
    def __init__(self, budget: int) -> None:
        self._left = budget

    def convert(self, value: Any, depth: int) -> Any:
        # Most results are such arrays, which need none of the checks below.
        if type(value) is np.ndarray and value.dtype is _FLOAT and value.size and value.ndim < 3:
            self._charge(_ITEM * (4 + value.ndim) + value.nbytes)
            return value.copy()
        self._charge(_ITEM)
        if value is None or value is Ellipsis or type(value) in (bool, float) or _is_small_int(value):
            return value
        if isinstance(value, str):
            text = str.__str__(value)
            self._charge(len(text) * (1 if text.isascii() else 4))
            return text
        if depth < _MAX_DEPTH:
            if isinstance(value, tuple):
                return tuple(self._each(value, depth))
            if isinstance(value, _LIST_LIKE):
                return self._each(value, depth)
            if isinstance(value, set | frozenset | Mapping) and len(value) <= wire.MAX_KEYS:
                return self._keyed(value, depth)
            if hasattr(type(value), "__array__") and not isinstance(value, np.generic):
                return self._array(value, depth)
        plain = _number(value)
        self._charge(0 if type(plain) in (bool, float) or _is_small_int(plain) else 8 * _ITEM)
        return opaque(value) if plain is None else plain

    def _each(self, values: Any, depth: int) -> list[Any]:
        return [self.convert(item, depth + 1) for item in values]

    def _keyed(self, value: Any, depth: int) -> Any:
        self._charge(_ITEM * (6 + len(value)))
        keys = self._each(value, depth)
        try:
            unique = set(keys)
        except TypeError:
            return opaque(value)
        if isinstance(value, Mapping):
            return dict(zip(keys, self._each(value.values(), depth), strict=False))
        return unique

    def _array(self, value: Any, depth: int) -> Any:
        try:
            data = np.asarray(value)
        except (TypeError, ValueError, RuntimeError):
            return opaque(value)
        if data.ndim > wire.MAX_DIMENSIONS or data.dtype.kind not in "biufcOUT":
            return opaque(value)
        cells = math.prod(size or 1 for size in data.shape)
        self._charge(_ITEM * (3 + data.ndim) + (data.nbytes or _ITEM * cells))
        if data.dtype.kind in "OUT":
            entries = [_number(entry) for entry in data.flat]
            if None in entries:
                return self.convert(data.tolist(), depth + 1)
            exact = all(type(entry) is bool or _is_small_int(entry) for entry in entries)
            kind = complex if any(isinstance(entry, complex) for entry in entries) else float
            self._charge(data.nbytes if kind is complex else 0)
            data = np.array(entries, None if exact else kind).reshape(data.shape)
        if np.ma.is_masked(value):
            self._charge(16 * data.size)
            data = np.where(np.ma.getmaskarray(value), np.nan, data)
        widest = np.dtype(complex if data.dtype.kind == "c" else float)
        return data.astype(widest if data.itemsize > widest.itemsize else data.dtype.newbyteorder("<"))

    def _charge(self, weight: int) -> None:
        self._left -= weight
        if self._left < 0:
            raise wire.TooLarge


def _is_small_int(value: object) -> bool:
    return type(value) is int and value.bit_length() < 64


def _number(value: Any) -> bool | int | float | complex | Fraction | None:
    """The built-in number that `value` stands for, if any."""
    try:
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if type(value).__module__.startswith("sympy."):
            return _sympy_number(value)
        if isinstance(value, numbers.Integral):
            whole = int(value)
            return whole if whole.bit_length() <= wire.MAX_INT_BITS else None
        if isinstance(value, Fraction):
            fits = max(value.numerator.bit_length(), value.denominator.bit_length()) <= wire.MAX_INT_BITS
            return Fraction(int(value.numerator), int(value.denominator)) if fits else float(value)
        if isinstance(value, numbers.Real | Decimal):
            return float(value)
        if isinstance(value, numbers.Complex):
            return complex(value)
    except (TypeError, ValueError, OverflowError):
        pass
    return None


def _sympy_number(value: Any) -> bool | float:
    return bool(value) if type(value).__name__ in ("BooleanTrue", "BooleanFalse") else float(value)
