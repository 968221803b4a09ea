"""The kinds of part. A part's id is the top-level name that holds its answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from pcagrade.authoring.forms import as_array
from pcagrade.authoring.plots import Plot
from pcagrade.authoring.verdicts import Flaw
from pcagrade.maths.arrays import Array
from pcagrade.plain import Record

if TYPE_CHECKING:
    from pcagrade.proofs import Theorem


@dataclass(frozen=True)
class Part:
    id: str
    _: KW_ONLY
    points: float = 1.0

    @property
    def name(self) -> str:
        """The answer's name. A part called `f-extra` marks the answer `f` a second time."""
        return self.id.partition("-")[0]

    @property
    def instruction(self) -> str:
        """How to write the answer, in Markdown. Follows the part's prompt."""
        return ""

    @property
    def starter(self) -> str:
        """The code that the handout holds for this answer."""
        return f"{self.name} = ..."


@dataclass(frozen=True)
class Text(Part):
    """Free text, for a person to mark."""

    @property
    def instruction(self) -> str:
        return "Write between the quotes. A person marks this part."

    @property
    def starter(self) -> str:
        return f'{self.name} = r"""\n\n"""'


@dataclass(frozen=True)
class Proof(Part):
    """A chain of equalities. `theorem` is a Theorem, or a function from the given values to one."""

    theorem: "Theorem | Callable[[Record], Theorem]"

    starter = Text.starter

    def theorem_for(self, given: Record) -> "Theorem":
        return self.theorem(given) if callable(self.theorem) else self.theorem


@dataclass(frozen=True)
class Trial:
    """One call of a student's function, beside what the model answer returned for it."""

    args: tuple[Any, ...]
    expected: Any
    got: Any


def close_to_expected(trial: Trial) -> None:
    """The default judge: each entry is within 0.1% of the largest expected one."""
    expected = np.asarray(trial.expected, dtype=float)
    error = np.abs(as_array(trial.got, expected.shape) - expected)
    if error.max() > 1e-3 * np.abs(expected).max() + 1e-9:
        raise Flaw("The result has the right shape but not the right values.")


def leading_entries(trial: Trial, **_: Any) -> Array:
    return as_array(trial.got, np.shape(trial.expected)).ravel()[:12]


@dataclass(frozen=True)
class Function(Part):
    """A function, called on public and hidden cases.

    `judge(trial, **convention)` raises Flaw unless the result is right. `conventions` lists the values
    allowed for each such keyword; one choice has to fit every case. `behaviour(trial, **convention)`
    reduces a result to a few numbers that two functions share when they make the same mistake.
    With `equal_kinds`, each kind of case earns its own share, and none is the ordinary one.
    """

    parameters: str
    judge: Callable[..., None] = close_to_expected
    _: KW_ONLY
    conventions: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    behaviour: Callable[..., Array] = leading_entries
    behaviour_tolerance: float = 2e-3
    equal_kinds: bool = False
    forbidden: tuple[str, ...] = ()
    may_call: tuple[str, ...] = ()
    plot: Callable[[Trial], Plot] | None = None
    then: str = ""

    @property
    def instruction(self) -> str:
        if not self.forbidden or self.name != self.id:
            return ""
        return "From scratch: NumPy and SciPy are allowed, but calling a library's PCA or LDA loses the part."

    @property
    def starter(self) -> str:
        return f"def {self.name}({self.parameters}):\n    return ..." if self.name == self.id else ""

    def each_convention(self) -> list[dict[str, Any]]:
        return [
            dict(zip(self.conventions, pick, strict=True)) for pick in product(*self.conventions.values())
        ]
