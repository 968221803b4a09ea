"""A real number, or a whole one."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.random import RandomState

from pcagrade.maths.arrays import to_figures
from pcagrade.parts.base import Telltale
from pcagrade.parts.forms import as_number
from pcagrade.parts.value import PLAUSIBLE_FACTOR, ROUNDING, Value
from pcagrade.parts.verdicts import Status, Verdict, WrongForm, correct
from pcagrade.plain import Record


def _within_a_factor(value: float, key: float) -> bool:
    return bool(key) and 1 / PLAUSIBLE_FACTOR <= value / key <= PLAUSIBLE_FACTOR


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

    def may_be_in(self, prose: str) -> bool:
        return any(map(str.isdigit, prose)) and super().may_be_in(prose)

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
        if 1 < self.error(value, key) / ROUNDING <= 2.5:
            hint = "Keep every digit until the last step."
            return Verdict(Status.WRONG, "Close, but outside the tolerance.", hint=hint)
        return super().judge(value, key, given)

    def rounded(self, key: float) -> float:
        return float(to_figures(key, self.figures))

    def is_near(self, value: float, key: float) -> bool:
        return _within_a_factor(value, key)

    def slips(self, key: float, rng: RandomState) -> list[float]:
        return [key * rng.uniform(0.6, 0.95)]

    @property
    def telltale(self) -> Telltale | None:
        # A wide absolute tolerance is right for most of the class, and so shows nothing.
        return None if self.within else self


@dataclass(frozen=True)
class Integer(Value):
    form = "a whole number"

    def may_be_in(self, prose: str) -> bool:
        return any(map(str.isdigit, prose)) and super().may_be_in(prose)

    def read(self, answer: Any, given: Record) -> int:
        number = as_number(answer)
        if abs(number - round(number)) > 1e-9:
            raise WrongForm(f"Expected a whole number, but found {number:g}.")
        return round(number)

    def is_near(self, value: int, key: int) -> bool:
        return _within_a_factor(value, key)
