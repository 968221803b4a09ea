"""A function's private half, and the test cases that are drawn from it."""

import copy
import hashlib
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import numpy as np
from numpy.random import RandomState

from pcagrade.errors import AuthorError
from pcagrade.maths.sampling import seed_words
from pcagrade.parts.keys import Formula, WithMistakes, require_functions
from pcagrade.plain import Calls, Record, Rng
from pcagrade.sandbox import CallResult, Ending
from pcagrade.sandbox.calling import invoke
from pcagrade.sandbox.wire import Arguments

if TYPE_CHECKING:
    from hypothesis.strategies import DataObject, SearchStrategy

Build = Callable[["Draw"], tuple[Any, ...] | Calls]
Cases = Mapping[str, Build]
# An exercise's data: the held-out rows, or else the public ones.
Tables = Callable[[bool], Record]
Size = Literal["small", "large", "any"]
# What a result reduces to: a few numbers, the way in which its form is wrong, or nothing usable.
Behaviour = Sequence[float] | str | None
Outcome = TypeVar("Outcome")

_MOST_REMEMBERED = 200


@dataclass(frozen=True)
class Draw:
    """The source of one test case. Hypothesis chooses sizes and options; `rng` fills the arrays.

    `integer` keeps to the `size` of the case: near its lower bound, in its upper half, or anywhere.
    `tables` has the exercise's data, of which a hidden case gets the held-out rows.
    """

    data: "DataObject"
    rng: RandomState
    public: bool
    size: Size = "any"
    tables: Record = field(default_factory=Record)

    def __call__(self, strategy: "SearchStrategy[Any]") -> Any:
        return self.data.draw(strategy)

    def integer(self, low: int, high: int) -> int:
        from hypothesis.strategies import integers

        bounds = {"small": (low, min(high, low + 1)), "large": ((low + high + 1) // 2, high)}
        return int(self(integers(*bounds.get(self.size, (low, high)))))


@dataclass(frozen=True)
class Model(WithMistakes):
    """A right function, and for each named kind of case a function from a Draw to its arguments.

    The first kind is the ordinary one. `quota` is the number of hidden cases of each kind, and `then` is
    the model for the part's unmarked `then` cell.
    """

    function: Formula
    cases: Cases
    _: KW_ONLY
    quota: int = 2
    then: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_functions("A Model's answer", [self.function], "a function or a class")
        if not (isinstance(self.cases, Mapping) and self.cases):
            raise AuthorError("A Model's cases have to be a dict from each kind's name to its function.")
        require_functions("Each kind of case", self.cases.values())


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

    @cached_property
    def arguments(self) -> Arguments:
        return Arguments(self.args)

    def fresh_args(self) -> tuple[Any, ...]:
        """A copy that a call may change, with a generator in place of each Rng."""
        return tuple(
            np.random.default_rng(a.seed) if isinstance(a, Rng) else copy.deepcopy(a) for a in self.args
        )

    def result_of(self, function: Formula) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return invoke(function, self.fresh_args())

    def call(self, wrong: Formula) -> CallResult:
        try:
            return CallResult(self.result_of(wrong))
        except Exception:  # A wrong implementation may well fail on some kinds of case.
            return CallResult(ending=Ending.error)


@dataclass(frozen=True)
class Suite:
    """Cases, public ones first, with the model's results and each mistake's behaviour on the public ones.

    `others` holds the results of each other right function. `paired` holds the behaviour of each two slips
    together, as JSON text, so that it costs nothing until a function is wrong.
    """

    cases: tuple[Case, ...]
    expected: tuple[Any, ...]
    mistaken: Sequence[tuple[str, Sequence[Behaviour]]]
    others: tuple[tuple[Any, ...], ...] = ()
    paired: str = "[]"

    def once_for(self, about: object, calls: Sequence[CallResult], work: Callable[[], Outcome]) -> Outcome:
        """What `work` makes of these calls. Classmates whose code works alike return the very same bytes."""
        if not all(call.sent and not call.ending for call in calls):
            return work()
        digest = hashlib.sha256()
        for call in calls:
            digest.update(call.sent)
        key = about, digest.digest()
        self._known[key] = outcome = self._known.pop(key) if key in self._known else work()
        if len(self._known) > _MOST_REMEMBERED:
            del self._known[next(iter(self._known))]
        return cast(Outcome, outcome)

    @cached_property
    def _known(self) -> dict[object, object]:
        return {}

    def public_half(self) -> "Suite":
        count = sum(case.public for case in self.cases)
        others = tuple(results[:count] for results in self.others)
        return replace(self, cases=self.cases[:count], expected=self.expected[:count], others=others)


def draw_cases(
    model: Model, equal_kinds: bool, seed_for: Callable[[str], int], tables: Tables
) -> tuple[Case, ...]:
    """Public cases, then hidden ones. Each kind has a small public case, to serve as a counterexample.

    The ordinary kind has large public cases too, and each of its hidden cases has the sizes and options of a
    public one. So a function that fails there for its sizes fails the self-check as well.
    """
    from hypothesis.configuration import set_hypothesis_home_dir

    cases: list[Case] = []
    # Otherwise Hypothesis leaves a cache in whichever folder the instructor is in.
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        try:
            for public in (True, False):
                for index, (kind, build) in enumerate(model.cases.items()):
                    counts: dict[Size, int] = {"small": 1, "large": model.quota}
                    if index or equal_kinds:
                        counts = {"small": 1} if public else {"any": model.quota}
                    rng = RandomState(seed_words(seed_for(f"{kind}/{public}")))
                    for size, count in counts.items():
                        draw = partial(Draw, rng=rng, public=public, size=size, tables=tables(not public))
                        drawn = _examples(build, draw, count, seed_for(f"{kind}/{size}"))
                        cases += [Case(kind, public, args) for args in drawn]
        finally:
            set_hypothesis_home_dir(None)
    return tuple(cases)


def _examples(build: Build, draw: Callable[["DataObject"], Draw], count: int, seed: int) -> list[Any]:
    import hypothesis
    from hypothesis import strategies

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
        built = build(draw(data))
        if not isinstance(built, Iterable | Calls):
            raise AuthorError.at(build, "A case has to return its arguments as a tuple, or its `Calls`.")
        examples.append((built,) if isinstance(built, Calls) else tuple(built))

    collect()
    return examples[:count]
