"""A function's private half, and the test cases that are drawn from it."""

import copy
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import RandomState

from pcagrade.maths.arrays import Array
from pcagrade.maths.sampling import seed_words
from pcagrade.parts.keys import Formula, WithMistakes
from pcagrade.plain import Rng

if TYPE_CHECKING:
    from hypothesis.strategies import DataObject, SearchStrategy

Cases = Mapping[str, Callable[["Draw"], tuple[Any, ...]]]
# What a result reduces to: a few numbers, the way in which its form is wrong, or nothing usable.
Behaviour = Array | str | None


@dataclass(frozen=True)
class Draw:
    """The source of one test case. Hypothesis chooses sizes and options; `rng` fills the arrays.

    Public cases serve as counterexamples, so for them `integer` stays near its lower bound.
    """

    data: "DataObject"
    rng: RandomState
    public: bool

    def __call__(self, strategy: "SearchStrategy[Any]") -> Any:
        return self.data.draw(strategy)

    def integer(self, low: int, high: int) -> int:
        from hypothesis.strategies import integers

        return int(self(integers(low, min(high, low + 1) if self.public else high)))


@dataclass(frozen=True)
class Model(WithMistakes):
    """A right function, and for each named kind of case a function from a Draw to its arguments.

    The first kind is the ordinary one. `quota` is the number of hidden cases of each kind, and `then` is
    the model for the part's unmarked `then` cell. `also` holds functions whose results count as right too.
    """

    function: Formula
    cases: Cases
    _: KW_ONLY
    quota: int = 2
    then: str = ""
    also: Sequence[Formula] = ()


@dataclass(frozen=True)
class Trial:
    """One call of a student's function, beside what the model answer returned for it."""

    args: tuple[Any, ...]
    expected: Any
    got: Any


@dataclass(frozen=True)
class Case:
    kind: str
    public: bool
    args: tuple[Any, ...]

    def fresh_args(self) -> tuple[Any, ...]:
        """A copy that a call may change, with a generator in place of each Rng."""
        return tuple(
            np.random.default_rng(a.seed) if isinstance(a, Rng) else copy.deepcopy(a) for a in self.args
        )


@dataclass(frozen=True)
class Suite:
    """Cases, public ones first, with the model's results and each mistake's behaviour on the public ones.

    `others` holds the results of each other right function.
    """

    cases: tuple[Case, ...]
    expected: tuple[Any, ...]
    mistaken: tuple[tuple[str, tuple[Behaviour, ...]], ...]
    others: tuple[tuple[Any, ...], ...] = ()

    def public_half(self) -> "Suite":
        count = sum(case.public for case in self.cases)
        others = tuple(results[:count] for results in self.others)
        return Suite(self.cases[:count], self.expected[:count], self.mistaken, others)


def draw_cases(model: Model, equal_kinds: bool, seed_for: Callable[[str], int]) -> tuple[Case, ...]:
    """Public cases, then hidden ones. The ordinary kind gets an extra share of each."""
    from hypothesis.configuration import set_hypothesis_home_dir

    cases: list[Case] = []
    # Otherwise Hypothesis leaves a cache in whichever folder the instructor is in.
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        try:
            for public in (True, False):
                for index, (kind, build) in enumerate(model.cases.items()):
                    count = (1 if public else model.quota) * (1 if index or equal_kinds else 2)
                    drawn = _examples(build, count, public, seed_for(f"{kind}/{public}"))
                    cases += [Case(kind, public, args) for args in drawn]
        finally:
            set_hypothesis_home_dir(None)
    return tuple(cases)


def _examples(build: Callable[[Draw], tuple[Any, ...]], count: int, public: bool, seed: int) -> list[Any]:
    import hypothesis
    from hypothesis import strategies

    rng = RandomState(seed_words(seed))
    examples = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    # The unused integer keeps Hypothesis going when a kind has fewer choices than its quota.
    @hypothesis.given(strategies.data(), strategies.integers())
    def collect(data: strategies.DataObject, _: int) -> None:
        examples.append(tuple(build(Draw(data, rng, public))))

    collect()
    return examples[:count]
