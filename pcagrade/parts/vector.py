"""A list of numbers, or any basis of a subspace."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from pcagrade.maths.arrays import Array, to_figures
from pcagrade.maths.compare import direction_gap, subspace_gap
from pcagrade.parts.forms import as_array
from pcagrade.parts.value import PLAUSIBLE_FACTOR, Value
from pcagrade.parts.verdicts import Status, Verdict, WrongForm, correct
from pcagrade.plain import Record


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
