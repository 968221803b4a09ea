"""Endless fresh variants, marked in full, with worked solutions."""

import json
import secrets
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pcagrade.authoring.keys import fair_variant
from pcagrade.authoring.packing import unpack
from pcagrade.course.assignment import Assignment, single_exercise
from pcagrade.course.folder import Course, Secret
from pcagrade.course.kit import PRACTICE_KIT, draw_practice_cases, practice_cases_path, read_practice_kit
from pcagrade.course.library import Library, bundled_folder
from pcagrade.errors import AuthorError, InputError
from pcagrade.grading.paper import Paper
from pcagrade.parts.cases import Suite
from pcagrade.student.work import Work, find_kit


def practice_library(url: str | None = None, namespace: Mapping[str, Any] | None = None) -> Library:
    """The practice kit's exercises; for an instructor with no kit, the course's or the bundled ones."""
    try:
        return read_practice_kit(find_kit(PRACTICE_KIT, url, namespace or {}))
    except InputError:
        if bundled_folder("solutions") is None or Path(PRACTICE_KIT).exists():
            raise
    return Course(Path()).library if Path("course.toml").exists() else Library()


def practice_assignment(name: str, library: Library) -> Assignment:
    if name not in library.solved_names():
        raise InputError(
            f"{name!r} is not open for practice. Choose from: {', '.join(library.solved_names())}."
        )
    assignment = single_exercise(name, library)
    try:
        # Loaded now, so that what the kit lacks is named before the first question.
        for part in (part for part in assignment.answers if part in assignment.parts_with_cases):
            _suite(name, tuple(library.own.items()), part)
    except (AuthorError, ImportError) as error:
        cause = error.__cause__ or error
        if not isinstance(cause, ImportError) or bundled_folder("solutions"):
            raise
        library_name = (cause.name or "").partition(".")[0]
        if library_name == "pcagrade" or library_name.startswith("course_"):
            raise InputError(
                f"{PRACTICE_KIT} was made for an earlier pcagrade. Ask your instructor for a new one."
            ) from error
        raise InputError(f"{name} needs the library {library_name}. Install it, and try again.") from error
    return assignment


@cache
def _suite(name: str, own: tuple[tuple[str, str], ...], part: str) -> Suite:
    library = Library(dict(own))
    if packed := library.own.get(practice_cases_path(name, part)):
        suite: Suite = unpack(json.loads(packed))
        return suite
    return draw_practice_cases(single_exercise(name, library), part)


def fresh_paper(assignment: Assignment, secret: Secret | None = None) -> Paper:
    ((name, exercise),) = assignment.exercises.items()
    secret = secret or Secret(secrets.token_bytes())
    variant, keys = fair_variant(exercise, assignment.solutions[name], secret.seed)
    own = tuple(assignment.library.own.items())
    suites = {part.id: _suite(name, own, part.id) for part in exercise.parts if part.has_cases}
    return Paper(
        name, "practice", {name: variant}, suites, assignment.misconceptions, keys, assignment.solutions
    )


class Practice(Work):
    def solution(self) -> None:
        """Show the worked solution for these numbers."""
        for name, variant in self._paper.variants.items():
            worked = self._assignment.prompts.worked(self._paper, name)
            self._show_sections(variant, worked)


def draw(exercise: str, url: str | None = None) -> Practice:
    """A new variant, whose `check` marks values too."""
    assignment = practice_assignment(exercise, practice_library(url, sys._getframe(1).f_globals))
    return Practice(assignment, fresh_paper(assignment))
