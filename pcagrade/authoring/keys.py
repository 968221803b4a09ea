"""A variant's answer keys, and the search for a variant that can be marked fairly."""

from collections.abc import Callable, Mapping

from pcagrade.authoring.exercise import Exercise, Variant
from pcagrade.authoring.solution import Solution
from pcagrade.errors import AuthorError
from pcagrade.parts.dealing import seed_in
from pcagrade.parts.keys import AnswerKey

MAX_DRAWS = 500


def answer_keys(
    variant: Variant, solution: Solution, released: Mapping[str, AnswerKey]
) -> dict[str, AnswerKey]:
    working = solution.with_working(variant.given)
    keys = {
        part.id: part.key(solution.answers[part.id], working, released.get(part.id))
        for part in variant.exercise.parts
    }
    return {part: key for part, key in keys.items() if key}


def keys_if_fair(variant: Variant, solution: Solution) -> str | dict[str, AnswerKey]:
    """The variant's keys, or else the reason why it must not be handed out."""
    working = solution.with_working(variant.given)
    if reason := solution.rejection(variant.exercise, working, variant.seed):
        return reason
    keys = {}
    for part in variant.exercise.parts:
        if key := part.key(solution.answers[part.id], working):
            if reason := part.unfairness(key, working):
                return reason
            keys[part.id] = key
    return keys


def fair_variant(
    exercise: Exercise, solution: Solution, seed_for: Callable[[int], int]
) -> tuple[Variant, dict[str, AnswerKey]]:
    """The first fair variant among those of seed_for(0), seed_for(1), …"""
    for attempt in range(MAX_DRAWS):
        variant = Variant(exercise, seed_in(solution.edition, seed_for(attempt)))
        outcome = keys_if_fair(variant, solution)
        if not isinstance(outcome, str):
            return variant, outcome
    raise AuthorError(
        f"Exercise {exercise.name!r} gave no fair variant in {MAX_DRAWS} draws; in the last, {outcome}. "
        "Check its settings."
    )
