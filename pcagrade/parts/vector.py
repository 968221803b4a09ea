"""A list of numbers, or any basis of a subspace."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from pcagrade.maths.arrays import Array, to_figures
from pcagrade.maths.compare import direction_gap, subspace_gap
from pcagrade.parts.answering import Filled, Gap, Marked, Reply, Space
from pcagrade.parts.base import Question, Remedy
from pcagrade.parts.forms import as_array, in_words
from pcagrade.parts.value import PLAUSIBLE_FACTOR, Value
from pcagrade.parts.verdicts import Status, Verdict, WrongForm, correct
from pcagrade.plain import Record


def _margins(key: Array) -> Array:
    margins: Array = 0.005 * np.abs(key) + 1e-9 * (np.abs(key).max() or 1)
    return margins


@dataclass(frozen=True)
class Vector(Value):
    """A list of numbers. `up_to` frees its overall sign, or its sign and length."""

    _: KW_ONLY
    up_to: Literal["sign", "scale"] | None = None

    remedies = (*Value.remedies, Remedy.TOLERANCE)

    @property
    def form(self) -> str:
        freedom = {
            None: " (each within 0.5% counts)",
            "sign": " (either overall sign counts, within 1% of the length)",
            "scale": " (any non-zero multiple counts, within 0.01 radians)",
        }
        return f"a list of numbers, each to at least 3 significant figures{freedom[self.up_to]}"

    def may_be_in(self, prose: str) -> bool:
        return any(map(str.isdigit, prose)) and super().may_be_in(prose)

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
        return float((np.abs(value - key) / _margins(key)).max())

    def judge(self, value: Array, key: Array, given: Record) -> Verdict:
        if value.shape != key.shape:
            message = f"Expected {len(key)} numbers, but found {len(value)}."
            return Verdict(
                Status.UNREADABLE, message, hint=f"Read again what each entry stands for. {self.hint}".strip()
            )
        if self.matches(value, key):
            return correct()
        if self.up_to == "sign" and direction_gap(value, key) <= 0.01:
            message = "The direction is right, which earns half of the points, but the length is not."
            return Verdict(Status.PARTIAL, message, 0.5, "Work out your vector's length, and rescale it.")
        if self.up_to is None:
            wrong = [str(i + 1) for i in range(len(key)) if not self.matches(value[[i]], key[[i]])]
            where = (
                f"at position{'s' * (len(wrong) > 1)} {in_words(wrong)}, counting from 1, and right elsewhere"
            )
            return Verdict(Status.WRONG, f"Wrong {'in every entry' if len(wrong) == len(key) else where}.")
        return Verdict(Status.WRONG, "This vector does not point the right way.")

    def slack(self, edge: float) -> float:
        return 0.01 * abs(edge) + 1e-9

    def miss(self, value: Array, key: Array) -> tuple[str, str] | None:
        if self.matches(np.abs(value), np.abs(key)):
            return "The entries have the right sizes, but not the right signs.", "Follow each sign through."
        if self.matches(np.sort(value), np.sort(key)):
            return "These are the right numbers in the wrong order.", "Read again which order is asked for."
        scaled = key * (value @ key) / (key @ key or 1)
        if self.up_to is None and len(key) > 1 and value.any() and self.matches(value, scaled):
            hint = "Look for a divisor or a factor that you left out, or applied twice."
            return "Every entry is off by the same factor.", hint
        return None

    def rounded(self, key: Array) -> Any:
        return to_figures(key, 3).tolist()

    def gaps(self, question: Question, marked: Marked) -> tuple[Gap, ...]:
        """A quiz marks each entry alone, so the question has to fix the sign and the length."""
        assert question.key is not None
        if question.key.others:
            return ()
        key, rule = question.key.value, ""
        margins = _margins(key)
        if self.up_to:
            key = key / np.linalg.norm(key) if self.up_to == "scale" else key
            place = int(np.argmax(np.abs(key) >= np.abs(key).max() / 4))
            key, margins = key * np.sign(key[place]), np.full(len(key), 0.01 * np.linalg.norm(key))
            length = "has length 1 and " * (self.up_to == "scale")
            rule = f"Here, give the one that {length}has entry {place + 1} positive."
        return tuple(
            Gap(Filled.NUMBER, (Reply(float(entry), 1, margin=float(margin)),), f"Entry {number}", rule)
            for number, (entry, margin) in enumerate(zip(key, margins, strict=True), start=1)
        )

    def is_near(self, value: Array, key: Array) -> bool:
        if value.shape != key.shape:
            return False
        if self.up_to:
            return direction_gap(value, key) <= 1 / PLAUSIBLE_FACTOR
        return bool(np.linalg.norm(value - key) <= np.linalg.norm(key) / PLAUSIBLE_FACTOR)


@dataclass(frozen=True)
class Subspace(Value):
    """Any basis of a proper subspace. The key holds one basis vector per column."""

    form = "a basis, as a matrix or a list of vectors, to at least 3 significant figures (any basis counts)"
    remedies = Vector.remedies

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
            (size, count), (entries, vectors) = key.shape, value.shape
            message = f"Expected {count} vectors of {size} entries, but found {vectors} of {entries}."
            return Verdict(Status.WRONG, message)
        return super().judge(value, key, given)

    def miss(self, value: Array, key: Array) -> tuple[str, str] | None:
        if value.shape != key.shape:
            return None
        if np.linalg.matrix_rank(value) < key.shape[1]:
            return "These vectors are not independent, so they span too little.", ""
        outside = np.linalg.norm(value - key @ np.linalg.lstsq(key, value, rcond=None)[0], axis=0)
        inside = int((outside <= 0.02 * np.linalg.norm(value, axis=0)).sum())
        return f"This spans another subspace. The right one holds {inside or 'none'} of your vectors.", ""

    def space(self, stated: Record) -> Space:
        return Space(lines=3)

    def rounded(self, key: Array) -> Any:
        return to_figures(key.T, 3).tolist()
