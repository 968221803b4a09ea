"""The private half of a part that has one right answer, and what it gives on one variant."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from pcagrade.errors import AuthorError
from pcagrade.parts.bounds import Bound
from pcagrade.parts.verdicts import Misconception, RubricItem
from pcagrade.plain import Record

Formula = Callable[..., Any]
Mistakes = Mapping[Misconception, Formula | Sequence[Formula]]


def mistakes_in(module: Mapping[str, Any]) -> Mistakes:
    """The functions that a module has marked with a Misconception, in order. Pass it `globals()`."""
    found: dict[Misconception, list[Formula]] = {}
    for value in module.values():
        if getattr(value, "__module__", None) == module["__name__"] and "misconception" in getattr(
            value, "__dict__", ()
        ):
            found.setdefault(value.misconception, []).append(value)
    return found


def listed(formulas: Formula | Sequence[Formula]) -> Sequence[Formula]:
    return formulas if isinstance(formulas, Sequence) else [formulas]


def require_functions(what: str, values: Iterable[Any], noun: str = "a function") -> None:
    """For declarations, so that the error names the author's line."""
    for value in values:
        if not callable(value):
            cure = " Put further right answers in `also`." * isinstance(value, list | tuple)
            raise AuthorError(f"{what} has to be {noun}, but is of type {type(value).__name__}.{cure}")


@dataclass(frozen=True)
class WithMistakes:
    """`mistakes` maps each misconception to the wrong formula or function, or to a list of them.

    `also` holds other formulas or functions whose results are right too. `rubric` is what a person
    who marks the part starts with.
    """

    _: KW_ONLY
    mistakes: Mistakes = field(default_factory=dict)
    also: Sequence[Formula] = ()
    rubric: Sequence[RubricItem] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "also", listed(self.also))
        require_functions("Each of `also`", self.also)
        if not isinstance(self.mistakes, Mapping) or not all(
            isinstance(m, Misconception) for m in self.mistakes
        ):
            raise AuthorError("`mistakes` has to be a dict from each Misconception to its function.")
        require_functions("Each mistake", (way for _, way in self.each_mistake()))

    def each_mistake(self) -> Iterator[tuple[Misconception, Formula]]:
        for misconception, ways in self.mistakes.items():
            for way in listed(ways):
                yield misconception, way

    @property
    def misconceptions(self) -> list[Misconception]:
        return list(self.mistakes)


@dataclass(frozen=True)
class Key(WithMistakes):
    """`formula(given)` is the right value, proof or sample text. A mistake may return None: not here.

    `follow(given, earlier, …)` is the value that follows from the student's own earlier answers, which its
    parameters name, or None where that would make the question trivial. A list gives several routes.

    The rest changes no mark, and explains a wrong answer once it is graded. `bounds` are those that would
    give something away in a self-check. `others(given)` maps a description of other numbers to what the right
    method gives on them. `remark(given, answer)` says what is wrong with an answer inside the bounds.
    `builds_on` names earlier parts that it needs, but cannot be worked out from. `hints` stands in for a
    misconception's own hint, where that does not suit this part.
    """

    formula: Callable[[Record], Any]
    follow: Formula | Sequence[Formula] = ()
    _: KW_ONLY
    bounds: Sequence[Bound] = ()
    others: Callable[[Record], Mapping[str, Any]] | None = None
    remark: Callable[[Record, Any], str | None] | None = None
    builds_on: Sequence[str] = ()
    hints: Mapping[Misconception, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        require_functions("A Key's formula", [self.formula])
        require_functions("Each of `follow`", listed(self.follow))

    def routes(self) -> Iterator[tuple[Formula, list[str]]]:
        """Each function of `follow`, with the earlier parts that it takes."""
        for follow in listed(self.follow):
            yield follow, list(inspect.signature(follow).parameters)[1:]


@dataclass(frozen=True)
class AnswerKey:
    """The right value, any `others`, and the value that each known mistake gives, as (code, value)."""

    value: Any
    mistaken: tuple[tuple[str, Any], ...] = ()
    others: tuple[Any, ...] = ()

    @property
    def right(self) -> tuple[Any, ...]:
        return self.value, *self.others

    @property
    def known(self) -> tuple[Any, ...]:
        """The right values, and then the mistaken ones."""
        return *self.right, *(value for _, value in self.mistaken)
