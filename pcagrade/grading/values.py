"""Marking a value: against the truth first, then by follow-through, then by known mistake."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.keys import AnswerKey
from pcagrade.authoring.solution import Key
from pcagrade.authoring.values import Value, Vector
from pcagrade.authoring.verdicts import Status, Verdict, correct
from pcagrade.grading.paper import Paper
from pcagrade.maths.compare import direction_gap

# An earlier answer further from the truth than this factor, and not a known mistake, is not carried on.
_PLAUSIBLE_FACTOR = 2.0


def mark_value(paper: Paper, variant: Variant, part: Value, read: Mapping[str, Any]) -> Verdict:
    """`read` holds every value answer that had the right form, this part's among them."""
    key = paper.keys.get(part.id)
    if key is None:
        return Verdict(Status.UNCHECKED, "The form is fine. The value is not checked before grading.")
    value = read[part.id]
    verdict = part.judge(value, key.value, variant.stated)
    if verdict.status in (Status.CORRECT, Status.UNREADABLE):
        return verdict
    if earlier := _followed_from(paper, variant, part, read):
        return correct(f"This follows rightly from your {earlier}, so it costs nothing more.")
    if code := _mistake_behind(part, value, key):
        known = paper.misconceptions[code]
        return replace(verdict, mistake=code, message=f"{known.title}.", hint=known.hint)
    return verdict


def _mistake_behind(part: Value, value: Any, key: AnswerKey) -> str | None:
    codes = {code for code, mistaken in key.mistaken if part.matches(value, mistaken)}
    return codes.pop() if len(codes) == 1 else None


def _followed_from(paper: Paper, variant: Variant, part: Value, read: Mapping[str, Any]) -> str | None:
    solution = paper.solutions.get(variant.exercise.name)
    answer = solution and solution.answers[part.id]
    if solution is None or not isinstance(answer, Key):
        return None
    parts = {other.id: other for other in variant.exercise.parts if isinstance(other, Value)}

    def may_be_carried(name: str) -> bool:
        earlier = parts[name]
        return _plausible(earlier, read[name], paper.keys[name]) or bool(
            _followed_from(paper, variant, earlier, read)
        )

    for follow in [answer.follow] if callable(answer.follow) else answer.follow:
        names = list(inspect.signature(follow).parameters)[1:]
        answered = [name for name in names if name in read]
        if answered and all(name in paper.keys for name in names) and all(map(may_be_carried, answered)):
            # A blank earlier answer counts as the right one, so that it cannot cost anything here.
            earlier = (read.get(name, paper.keys[name].value) for name in names)
            carried = follow(solution.with_working(variant.given), *earlier)
            if carried is not None and part.matches(read[part.id], carried):
                return " and ".join(answered)
    return None


def _plausible(part: Value, value: Any, key: AnswerKey) -> bool:
    if part.matches(value, key.value) or _mistake_behind(part, value, key):
        return True
    if isinstance(part, Vector) and value.shape == key.value.shape:
        if part.up_to:
            return direction_gap(value, key.value) <= 1 / _PLAUSIBLE_FACTOR
        return bool(np.linalg.norm(value - key.value) <= np.linalg.norm(key.value) / _PLAUSIBLE_FACTOR)
    if type(value) not in (int, float) or not key.value:
        return False
    return bool(1 / _PLAUSIBLE_FACTOR <= value / key.value <= _PLAUSIBLE_FACTOR)
