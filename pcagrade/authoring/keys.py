"""A variant's answer keys, and the search for a variant that can be marked fairly."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from pcagrade.authoring.exercise import Exercise, Variant
from pcagrade.authoring.solution import Key, Solution, Truths
from pcagrade.authoring.statements import Statements
from pcagrade.authoring.values import Value
from pcagrade.authoring.verdicts import Flaw, Status
from pcagrade.errors import AuthorError
from pcagrade.plain import Record

MAX_DRAWS = 500
# In tolerances: no answer can then match two values at once, or be told that it is close.
_CLEARANCE = 3.0


@dataclass(frozen=True)
class AnswerKey:
    """The right value, and the value that each known mistake gives, as (code, value)."""

    value: Any
    mistaken: tuple[tuple[str, Any], ...] = ()


def answer_keys(variant: Variant, solution: Solution) -> dict[str, AnswerKey]:
    given = solution.with_working(variant.given)
    parts = [part for part in variant.exercise.parts if isinstance(part, Value)]
    return {part.id: _answer_key(part, solution, given) for part in parts}


def _answer_key(part: Value, solution: Solution, given: Record) -> AnswerKey:
    answer = solution.answers[part.id]
    if isinstance(answer, Truths):
        drawn = given[part.id]
        true = {letter for letter in drawn if answer.holds(drawn[letter].id, given)}
        flips = [
            (answer.mistakes[s.id].code, true ^ {x}) for x, s in drawn.items() if s.id in answer.mistakes
        ]
        return AnswerKey(
            "".join(sorted(true)), tuple((code, "".join(sorted(ticks))) for code, ticks in flips)
        )
    assert isinstance(answer, Key)
    try:
        wrong = [(known.code, formula(given)) for known, formula in answer.each_mistake()]
        return AnswerKey(
            part.read(_native(answer.formula(given)), given),
            tuple((code, part.read(_native(value), given)) for code, value in wrong if value is not None),
        )
    except Flaw as flaw:
        raise AuthorError(f"The key or a mistake of {part.id!r} has the wrong form. {flaw}") from flaw


def _native(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def keys_if_fair(variant: Variant, solution: Solution) -> str | dict[str, AnswerKey]:
    """The variant's keys, or else the reason why it must not be handed out."""
    given = solution.with_working(variant.given)
    if solution.fair is not None and not solution.fair(given):
        return "the solution's `fair` check rejects it"
    keys = {}
    for part in variant.exercise.parts:
        if not isinstance(part, Value):
            continue
        key = keys[part.id] = _answer_key(part, solution, given)
        if isinstance(part, Statements):
            true, count = len(key.value), len(given[part.id])
            if min(true, count - true) < (2 if count > 3 else 1):
                return f"{part.id} has too few true statements or too few false ones"
        if part.judge(part.read(part.rounded(key.value), given), key.value, given).status != Status.CORRECT:
            return f"the rounded answer to {part.id} would not pass"
        for (code, value), (other_code, other) in combinations([("the key", key.value), *key.mistaken], 2):
            if code != other_code and min(part.error(value, other), part.error(other, value)) < _CLEARANCE:
                return f"in {part.id}, the mistake {other_code} is too close to {code}"
    return keys


def fair_variant(
    exercise: Exercise, solution: Solution, seed_for: Callable[[int], int]
) -> tuple[Variant, dict[str, AnswerKey]]:
    """The first fair variant among those of seed_for(0), seed_for(1), …"""
    for attempt in range(MAX_DRAWS):
        variant = Variant(exercise, seed_for(attempt))
        outcome = keys_if_fair(variant, solution)
        if not isinstance(outcome, str):
            return variant, outcome
    raise AuthorError(
        f"Exercise {exercise.name!r} gave no fair variant in {MAX_DRAWS} draws; in the last, {outcome}. "
        "Check its settings."
    )
