"""An exercise's private half: keys, model answers, known mistakes and test cases."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.random import RandomState

from pcagrade.authoring.exercise import Exercise, checked_record
from pcagrade.authoring.parts import Function, Proof, Text
from pcagrade.authoring.plots import Plot
from pcagrade.authoring.statements import Statements
from pcagrade.authoring.values import Value
from pcagrade.authoring.verdicts import Misconception
from pcagrade.errors import AuthorError
from pcagrade.plain import Record

if TYPE_CHECKING:
    from hypothesis.strategies import DataObject, SearchStrategy

Formula = Callable[..., Any]
Mistakes = Mapping[Misconception, Formula | Sequence[Formula]]
Cases = Mapping[str, Callable[["Draw"], tuple[Any, ...]]]


@dataclass(frozen=True)
class _WithMistakes:
    """`mistakes` maps each misconception to the wrong formula or function, or to a list of them."""

    _: KW_ONLY
    mistakes: Mistakes = field(default_factory=dict)

    def each_mistake(self) -> Iterator[tuple[Misconception, Formula]]:
        for misconception, ways in self.mistakes.items():
            for way in [ways] if callable(ways) else ways:
                yield misconception, way


@dataclass(frozen=True)
class Key(_WithMistakes):
    """`formula(given)` is the right value, proof or sample text. A mistake may return None: not here.

    `follow(given, earlier, …)` is the value that follows from the student's own earlier answers, which its
    parameters name, or None where that would make the question trivial. A list gives several routes.
    """

    formula: Callable[[Record], Any]
    follow: Formula | Sequence[Formula] = ()


@dataclass(frozen=True)
class Truths:
    """Whether each statement in a pool is true, as a bool or a function of the given values.

    `mistakes` maps a statement's id to the misconception behind misjudging it; `why` to its explanation.
    """

    truths: Mapping[str, bool | Callable[[Record], Any]]
    _: KW_ONLY
    mistakes: Mapping[str, Misconception] = field(default_factory=dict)
    why: Mapping[str, str] = field(default_factory=dict)

    def holds(self, statement: str, given: Record) -> bool:
        truth = self.truths[statement]
        return bool(truth(given) if callable(truth) else truth)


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
class Model(_WithMistakes):
    """A right function, and for each named kind of case a function from a Draw to its arguments.

    The first kind is the ordinary one. `quota` is the number of hidden cases of each kind, and `then` is
    the model for the part's unmarked `then` cell.
    """

    function: Formula
    cases: Cases
    _: KW_ONLY
    quota: int = 2
    then: str = ""


@dataclass(frozen=True)
class Solution:
    """`answers` maps each part's id to its Key, Truths or Model.

    `working(given)` returns values that several keys need; every function here finds them among the given
    ones. `fair(given)` is false for a variant to draw again, such as one with a discrete answer near its
    boundary. `plot(given)` illustrates the worked solution.
    """

    answers: Mapping[str, Key | Truths | Model]
    _: KW_ONLY
    working: Callable[[Record], Mapping[str, Any]] | None = None
    fair: Callable[[Record], Any] | None = None
    plot: Callable[[Record], Plot] | None = None

    def with_working(self, given: Record) -> Record:
        return given if self.working is None else checked_record({**given, **self.working(given)})

    def check_fits(self, exercise: Exercise) -> None:
        for part in exercise.parts:
            kinds = ((Statements, Truths), (Function, Model), (Value, Key), (Proof, Key), (Text, Key))
            wanted = next(answer for kind, answer in kinds if isinstance(part, kind))
            if not isinstance(self.answers.get(part.id), wanted):
                raise AuthorError(
                    f"The solution of {exercise.name!r} needs a {wanted.__name__} for {part.id!r}."
                )

    def misconceptions(self) -> dict[str, Misconception]:
        return {
            known.code: known
            for answer in self.answers.values()
            for known in (answer.mistakes.values() if isinstance(answer, Truths) else answer.mistakes)
        }
