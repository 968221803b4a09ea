"""What a student could earn without doing the work: by a constant answer, or by a list of statements."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import Any

from pcagrade.authoring.exercise import Variant
from pcagrade.parts.base import Part
from pcagrade.parts.choice import Boolean, Choice
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.statements import Statements
from pcagrade.parts.value import Value
from pcagrade.plain import Record

CONSTANT_LIMIT, TWO_WAY_LIMIT, LIST_LIMIT = 1 / 3, 0.55, 0.4
FEWEST_VARIANTS = 30
# In standard errors. An assignment has dozens of parts, and the best constant is the luckiest of many.
_BEYOND_CHANCE = 2.5
# An answer that is right for many is right for one of the first few, so the cost stays linear.
_MOST_TRIED = 30
_FOLDS = 5


@dataclass(frozen=True)
class Asked:
    """One part on one variant. `statements` are those that it drew, if any, by letter."""

    key: AnswerKey
    statements: Mapping[str, Record]


@dataclass(frozen=True)
class Constant:
    """The one answer to a part that is right on the largest `share` of the variants."""

    part: str
    answer: Any
    share: float
    limit: float
    is_too_good: bool


@dataclass(frozen=True)
class Earnings:
    """A share of the statement points, with its standard error."""

    share: float
    error: float

    @property
    def is_too_good(self) -> bool:
        return self.share - _BEYOND_CHANCE * self.error > LIST_LIMIT


@dataclass(frozen=True)
class Guesses:
    """`constants` starts with the nearest to its limit. The two lists are None with no statement points."""

    constants: Sequence[Constant]
    by_statement: Earnings | None
    by_wording: Earnings | None


def asked_in(variants: Iterable[Variant], keys: Mapping[str, AnswerKey]) -> dict[str, Asked]:
    return {
        part.id: Asked(keys[part.id], variant.stated[part.id] if isinstance(part, Statements) else {})
        for variant in variants
        for part in variant.exercise.parts
        if isinstance(part, Value)
    }


def best_guesses(parts: Sequence[Part], variants: Sequence[Mapping[str, Asked]]) -> Guesses | None:
    """None if the variants are too few to tell."""
    if len(variants) < FEWEST_VARIANTS:
        return None
    values = [part for part in parts if isinstance(part, Value) and part.points]
    constants = [_best_constant(part, [each[part.id].key for each in variants]) for part in values]
    pooled = [part for part in values if isinstance(part, Statements)]
    return Guesses(
        sorted(constants, key=lambda each: -each.share / each.limit),
        _earnings(pooled, variants, lambda statement: [statement.get("id")]),
        _earnings(pooled, variants, _by_wording),
    )


def _best_constant(part: Value, keys: Sequence[AnswerKey]) -> Constant:
    tried = [right for key in keys[:_MOST_TRIED] for right in key.right]
    # The number that fits most keys lies at the edge of one's tolerance.
    tried += [
        each + 0.99 * side * part.slack(each) for each in tried if type(each) is float for side in (-1, 1)
    ]
    hits, answer = max(
        (
            (sum(any(part.matches(each, right) for right in key.right) for key in keys), each)
            for each in {repr(each): each for each in tried}.values()
        ),
        key=lambda found: found[0],
    )
    is_two_way = isinstance(part, Boolean) or (isinstance(part, Choice) and len(part.options) == 2)
    share, limit = hits / len(keys), TWO_WAY_LIMIT if is_two_way else CONSTANT_LIMIT
    noise = _BEYOND_CHANCE * sqrt(limit * (1 - limit) / len(keys))
    return Constant(part.id, part.rounded(answer), share, limit, share - noise > limit)


def _by_wording(statement: Record) -> list[Any]:
    """A wording that is new to the list is looked up with other numbers in it, and then by its id."""
    return [statement.text, re.sub(r"\d+(\.\d+)?", "#", statement.text), statement.get("id")]


def _earnings(
    parts: Sequence[Statements], variants: Sequence[Mapping[str, Asked]], names: Callable[[Record], list[Any]]
) -> Earnings | None:
    """Each variant is answered from a list made of others, so that a list gains nothing by luck."""
    if not parts:
        return None
    earned, total = [0.0] * len(variants), sum(part.points for part in parts)
    for part in parts:
        asked = [each[part.id] for each in variants]
        named = [{letter: names(s) for letter, s in each.statements.items()} for each in asked]
        counts = {len(each.key.value) for each in asked}
        for fold in range(_FOLDS):
            seen: dict[Any, list[bool]] = defaultdict(list)
            for at in (at for at in range(len(asked)) if at % _FOLDS != fold):
                for letter, its_names in named[at].items():
                    for name in set(its_names) - {None}:
                        seen[name].append(letter in asked[at].key.value)
            listed = {name: fmean(truths) for name, truths in seen.items()}
            for at in range(fold, len(asked), _FOLDS):
                verdict = part.judge(
                    _ticks(named[at], listed, counts),
                    asked[at].key.value,
                    Record({part.id: asked[at].statements}),
                )
                earned[at] += verdict.credit * part.points / total
    return Earnings(fmean(earned), stdev(earned) / sqrt(len(earned)))


def _ticks(named: Mapping[str, Sequence[Any]], listed: Mapping[Any, float], counts: Set[int]) -> str:
    """The likeliest statements, as many as are expected to be true. `counts` are how many can be."""
    chances = {x: next((listed[name] for name in names if name in listed), 0.5) for x, names in named.items()}
    count = min(sorted(counts), key=lambda each: abs(each - sum(chances.values())))
    return "".join(sorted(sorted(chances, key=lambda letter: -chances[letter])[:count]))
