"""Parts whose answer is a value: how each is read, compared and written."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from pcagrade.authoring.forms import as_array, as_number, describe, single
from pcagrade.authoring.parts import Part
from pcagrade.authoring.verdicts import Status, Verdict, WrongForm, correct
from pcagrade.maths.arrays import Array, to_figures
from pcagrade.maths.compare import direction_gap, subspace_gap
from pcagrade.plain import Record

# Lets an answer exactly on the edge of its tolerance pass.
_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class Value(Part, ABC):
    """With `typed`, the answer has to be written out, since a formula is right on every variant."""

    _: KW_ONLY
    typed: bool = False

    @abstractmethod
    def read(self, answer: Any, given: Record) -> Any:
        """The answer in the form of its key. Raises WrongForm."""

    @property
    @abstractmethod
    def form(self) -> str:
        """What the answer looks like and how close it has to be."""

    def error(self, value: Any, key: Any) -> float:
        """How far `value` is from `key`, in tolerances: up to 1 is a match."""
        return 0.0 if value == key else np.inf

    def matches(self, value: Any, key: Any) -> bool:
        return self.error(value, key) <= _ROUNDING

    def judge(self, value: Any, key: Any, given: Record) -> Verdict:
        if self.matches(value, key):
            return correct()
        return Verdict(Status.WRONG, "This is not the answer for your numbers.")

    def rounded(self, key: Any) -> Any:
        """The key as a student who follows the instruction would type it."""
        return key

    @property
    def instruction(self) -> str:
        typed = " Type the value itself, not code that works it out." if self.typed else ""
        return f"Give {self.form}.{typed}"


@dataclass(frozen=True)
class Number(Value):
    """Right to `figures` significant figures, or to the absolute tolerance `within` if that is set.

    A `share` lies between 0 and 1 and may also be given as a percentage.
    """

    _: KW_ONLY
    figures: int = 3
    within: float | None = None
    share: bool = False

    @property
    def _relative(self) -> float:
        # The most that rounding to these figures can move a number.
        return 5 * 10.0**-self.figures

    @property
    def form(self) -> str:
        kind = "a fraction between 0 and 1" if self.share else "a number"
        tolerance = f"{self.within:g}" if self.within else f"{100 * self._relative:g}%"
        return f"{kind}, to at least {self.figures} significant figures (within {tolerance} counts)"

    def read(self, answer: Any, given: Record) -> float:
        return as_number(answer)

    def error(self, value: float, key: float) -> float:
        # Within an absolute tolerance, every fraction would pass for a percentage of some small key.
        may_be_percent = self.share and (value > 1 or not self.within)
        miss = min(abs(value - key), abs(value / 100 - key)) if may_be_percent else abs(value - key)
        return miss / (self.within or self._relative * abs(key) or 1e-9)

    def judge(self, value: float, key: float, given: Record) -> Verdict:
        if self.share and abs(value / 100 - key) < abs(value - key) and self.matches(value, key):
            return correct("A fraction was asked for. This is the right percentage, which counts too.")
        if 1 < self.error(value, key) / _ROUNDING <= 2.5:
            hint = "Keep every digit until the last step."
            return Verdict(Status.WRONG, "Close, but outside the tolerance.", hint=hint)
        return super().judge(value, key, given)

    def rounded(self, key: float) -> float:
        return float(to_figures(key, self.figures))


@dataclass(frozen=True)
class Integer(Value):
    form = "a whole number"

    def read(self, answer: Any, given: Record) -> int:
        number = as_number(answer)
        if abs(number - round(number)) > 1e-9:
            raise WrongForm(f"Expected a whole number, but found {number:g}.")
        return round(number)


@dataclass(frozen=True)
class Boolean(Value):
    form = "`True` or `False`"

    def read(self, answer: Any, given: Record) -> bool:
        answer = single(answer)
        if isinstance(answer, str):
            answer = {"true": 1, "yes": 1, "false": 0, "no": 0}.get(answer.strip(" .").casefold(), answer)
        if not isinstance(answer, int | float) or answer not in (0, 1):
            raise WrongForm(f"Expected True or False, but found {describe(answer)}.")
        return bool(answer)


@dataclass(frozen=True)
class Choice(Value):
    options: tuple[str, ...]

    @property
    def form(self) -> str:
        return " or ".join(f'`"{option}"`' for option in self.options)

    def read(self, answer: Any, given: Record) -> str:
        answer = single(answer)
        for option in self.options:
            if isinstance(answer, str) and answer.strip(" ().\n").casefold() == option.casefold():
                return option
        raise WrongForm(f"Expected exactly one of {', '.join(map(repr, self.options))}, in quotes.")


@dataclass(frozen=True)
class Vector(Value):
    """A list of numbers. `up_to` frees its overall sign, or its sign and length."""

    _: KW_ONLY
    up_to: Literal["sign", "scale"] | None = None

    @property
    def form(self) -> str:
        freedom = {
            None: " (each within 0.5% counts)",
            "sign": " (either overall sign counts, within 1% of the length)",
            "scale": " (any non-zero multiple counts, within 0.01 radians)",
        }
        return f"a list of numbers, each to at least 3 significant figures{freedom[self.up_to]}"

    def read(self, answer: Any, given: Record) -> Array:
        array = np.atleast_1d(as_array(answer, what="the answer").squeeze())
        if array.ndim != 1:
            raise WrongForm(f"Expected one list of numbers, but found shape {array.shape}.")
        return array

    def error(self, value: Array, key: Array) -> float:
        if value.shape != key.shape:
            return np.inf
        if self.up_to == "scale":
            return direction_gap(value, key) / 0.01
        if self.up_to == "sign":
            miss = min(float(np.linalg.norm(value - sign * key)) for sign in (1, -1))
            return miss / (0.01 * float(np.linalg.norm(key)) or 1e-9)
        return float((np.abs(value - key) / (0.005 * np.abs(key) + 1e-9 * (np.abs(key).max() or 1))).max())

    def judge(self, value: Array, key: Array, given: Record) -> Verdict:
        if value.shape != key.shape:
            return Verdict(Status.UNREADABLE, f"Expected {len(key)} numbers, but found {len(value)}.")
        if self.matches(value, key):
            return correct()
        if self.up_to == "sign" and direction_gap(value, key) <= 0.01:
            return Verdict(Status.PARTIAL, "The direction is right, but the length is not.", credit=0.5)
        if self.up_to is None:
            wrong = [str(i + 1) for i in range(len(key)) if not self.matches(value[[i]], key[[i]])]
            return Verdict(Status.WRONG, f"Wrong at position {', '.join(wrong)}, counting from 1.")
        return Verdict(Status.WRONG, "This vector does not point the right way.")

    def rounded(self, key: Array) -> Any:
        return to_figures(key, 3).tolist()


@dataclass(frozen=True)
class Subspace(Value):
    """Any basis of a proper subspace. The key holds one basis vector per column."""

    form = "a basis, as a matrix or a list of vectors, to at least 3 significant figures (any basis counts)"

    def read(self, answer: Any, given: Record) -> Array:
        array = as_array(answer, what="the answer")
        if array.ndim not in (1, 2) or not array.size:
            raise WrongForm(f"Expected a matrix of basis vectors, but found shape {array.shape}.")
        array = np.atleast_2d(array)
        return array.T if array.shape[0] < array.shape[1] else array

    def error(self, value: Array, key: Array) -> float:
        return subspace_gap(value, key) / 0.02

    def judge(self, value: Array, key: Array, given: Record) -> Verdict:
        if value.shape != key.shape:
            return Verdict(Status.WRONG, "This basis has the wrong number of vectors, or of entries in each.")
        return super().judge(value, key, given)

    def rounded(self, key: Array) -> Any:
        return to_figures(key.T, 3).tolist()
