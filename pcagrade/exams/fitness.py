"""Which parts can be answered from the question alone, with no code."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pcagrade.authoring.exercise import MAX_STATED, Variant
from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import Sections, without_pictures
from pcagrade.errors import InputError
from pcagrade.release.stored import Release


def need_a_computer(variant: Variant, question: Sections) -> dict[str, str]:
    """Each such part, with the reason. A question may rest on what an earlier one points to."""
    found, text = {}, question.introduction
    for part in variant.exercise.parts:
        if not part.is_typed_at_a_prompt:
            found[part.id] = "it asks for code"
            continue
        text += f"\n{question.parts[part.id]}"
        if "work.given" in text and not _states_every_array(without_pictures(text), variant):
            found[part.id] = "it needs data that is not in the question"
    return found


def _states_every_array(text: str, variant: Variant) -> bool:
    stated = np.array(re.findall(r"\d+\.?\d*", text), dtype=float)
    return all(
        array.size <= MAX_STATED and np.isclose(np.abs(array.reshape(-1, 1)), stated, 5e-3, 0).any(1).all()
        for array in _arrays_in(variant.given)
    )


def _arrays_in(value: Any) -> Iterator[np.ndarray[Any, Any]]:
    if isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _arrays_in(item)
    elif isinstance(value, np.ndarray):
        yield value.astype(float)


def unfit_for_paper(release: Release) -> dict[str, str]:
    unfit: dict[str, str] = {}
    for variant in release.scheme.variants(release.stored.entries[0]).values():
        unfit |= need_a_computer(variant, release.assignment.prompts.question(variant, no_code=True))
    return unfit


def refuse_unless_on_paper(release: Release) -> None:
    refuse(release.assignment, unfit_for_paper(release), "on paper")


def refuse(assignment: Assignment, unfit: Mapping[str, str], where: str) -> None:
    if not unfit:
        return
    by_reason: dict[str, list[str]] = {}
    for part, reason in unfit.items():
        by_reason.setdefault(reason, []).append(part)
    listed = "; ".join(f"{', '.join(parts)} ({reason})" for reason, parts in by_reason.items())
    raise InputError(
        f"These parts cannot be done {where}: {listed}. In a copy of assignments/{assignment.name}.toml, "
        "list them under `omit`, or take their exercise out."
    )
