"""A real number, or a whole one."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.maths.arrays import to_figures
from pcagrade.parts.answering import Filled, Gap, Marked, Reply
from pcagrade.parts.base import Attempt, Question, Remedy, Telltale
from pcagrade.parts.bounds import Bound
from pcagrade.parts.forms import as_number
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.value import PLAUSIBLE_FACTOR, ROUNDING, Value
from pcagrade.parts.verdicts import Status, Verdict, WrongForm, correct
from pcagrade.plain import Record

_SHARE = Bound("A share lies between 0 and 1, or between 0 and 100 as a percentage.", least=0, most=1)


def _within_a_factor(value: float, key: float) -> bool:
    return bool(key) and 1 / PLAUSIBLE_FACTOR <= value / key <= PLAUSIBLE_FACTOR


def _high_or_low(value: float, key: float) -> str:
    if value * key < 0:
        return "This has the wrong sign, and the wrong size too."
    far = "" if _within_a_factor(value, key) else "far "
    if key < 0:
        return f"The size of this is {far}too {'small' if value > key else 'large'} for your numbers."
    return f"This is {far}too {'high' if value > key else 'low'} for your numbers."


def _slips_of_the_pen(value: float, key: float) -> dict[str, tuple[float, str]]:
    """By what is seen: the value that such a slip gives, and what to try."""
    tens = round(math.log10(abs(value)) - math.log10(abs(key)))
    return {
        "This has the right size but the wrong sign.": (-key, "Follow the signs through your working."),
        "The digits are right, but the decimal point is not.": (
            key * 10.0 ** max(min(tens, 300), -300),
            "Check each power of ten, and any change of units.",
        ),
        "This is twice the answer.": (
            2 * key,
            "Look for something that you counted twice, or did not halve.",
        ),
        "This is half the answer.": (key / 2, "Look for a factor of 2 that went missing."),
        "This is the square of the answer.": (key * key, "Look for a square root that you left out."),
        "This is the square root of the answer.": (
            math.sqrt(key) if key > 0 else key,
            "Look for a square that you left out, or a root too many.",
        ),
        "This is 1 divided by the answer.": (1 / key, "Check which way up each ratio goes."),
    }


@dataclass(frozen=True)
class Number(Value):
    """Right to `figures` significant figures, or to the absolute tolerance `within` if that is set.

    A `share` lies between 0 and 1 and may also be given as a percentage.
    """

    _: KW_ONLY
    figures: int = 3
    within: float | None = None
    share: bool = False

    remedies = (*Value.remedies, Remedy.TOLERANCE)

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
        return miss / self.slack(key)

    def slack(self, edge: float) -> float:
        return self.within or self._relative * abs(edge) or 1e-9

    def _as_fraction(self, value: float) -> float:
        return value / 100 if self.share and 1 + self.slack(1) < value <= 100 * (1 + self.slack(1)) else value

    def impossibility(self, value: float, stated: Record) -> str:
        if self.share and self.is_outside(_SHARE, value, stated):
            return _SHARE.why
        return super().impossibility(value, stated)

    def unfairness(self, key: AnswerKey, working: Record) -> str | None:
        # A key in percent would fail the fraction that the question asks for.
        for right in key.right if self.share else ():
            if _SHARE.excludes(right, working, self.slack):
                raise AuthorError(
                    f"{self.id!r} is a share, so its key lies from 0 to 1, but it is {right:g}."
                )
        return super().unfairness(key, working)

    def is_outside(self, bound: Bound, value: float, given: Record) -> bool:
        return super().is_outside(bound, self._as_fraction(value), given)

    def reading(self, value: float) -> str:
        is_percent = self._as_fraction(value) != value
        return f"A share cannot be above 1, so {value:g} is read as {value:g}%." if is_percent else ""

    def judge(self, value: float, key: float, given: Record) -> Verdict:
        if self.share and abs(value / 100 - key) < abs(value - key) and self.matches(value, key):
            return correct("A fraction was asked for. This is the right percentage, which counts too.")
        if self._is_close(value, key):
            # No rounding explains missing a wide absolute tolerance.
            hint = "" if self.within else "Keep every digit until the last step, and round only the answer."
            return Verdict(Status.WRONG, "Close, but outside the tolerance.", hint=hint)
        return super().judge(value, key, given)

    def explain(self, attempt: Attempt, verdict: Verdict) -> Verdict:
        verdict, key = super().explain(attempt, verdict), attempt.question.key
        # Nearer to the key as it stands than as a percentage, it was meant as a fraction.
        is_fraction = key and attempt.question.private and attempt.value < 10 * key.value
        if is_fraction and self.reading(attempt.value) and not verdict.mistake:
            message = "This is above 1, which no share can be, and it is not right as a percentage either."
            return replace(verdict, message=message)
        return verdict

    def _is_close(self, value: float, key: float) -> bool:
        return 1 < self.error(value, key) / ROUNDING <= 2.5

    def miss(self, value: float, key: float) -> tuple[str, str] | None:
        value = self._as_fraction(value)
        if not self.within and self.figures > 2 and math.isclose(value, float(to_figures(key, 2))):
            hint = f"Give at least {self.figures} significant figures. Leading zeros do not count."
            return "This is the answer rounded too far, which puts it outside the tolerance.", hint
        if self._is_close(value, key):
            return None
        # Within a wide tolerance, these would turn up by chance.
        slips = _slips_of_the_pen(value, key) if value and key and not self.within else {}
        for seen, (slipped, hint) in slips.items():
            if math.isclose(value, slipped, rel_tol=self._relative):
                return seen, hint
        return _high_or_low(value, key), ""

    def rounded(self, key: float) -> float:
        return float(to_figures(key, self.figures))

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        assert question.key is not None
        replies = []
        for value in question.key.known:
            replies.append(Reply.of(value, marked(value), self.slack(value)))
            low, high = (100 * (value + side * self.slack(value)) for side in (-1, 1))
            # As in `error`, a wide tolerance takes only what is above 1 for a percentage.
            low = max(low, ROUNDING) if self.within else low
            if self.share and low < high:
                middle = (low + high) / 2
                replies.append(Reply.of(middle, marked(middle), high - middle))
        return (Gap(Filled.NUMBER, tuple(replies)),)

    def printed_key(self, value: float, is_right: bool) -> str:
        low, high = (f"{value + side * self.slack(value):.{self.figures + 2}g}" for side in (-1, 1))
        return f"{self.rounded(value):g}" + f" ({low} to {high})" * is_right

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

    def miss(self, value: int, key: int) -> tuple[str, str]:
        return f"This is too {'high' if value > key else 'low'} for your numbers.", ""

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        assert question.key is not None
        return (Gap(Filled.NUMBER, tuple(Reply.of(value, marked(value)) for value in question.key.known)),)

    def is_near(self, value: int, key: int) -> bool:
        return _within_a_factor(value, key)
