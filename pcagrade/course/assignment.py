"""An assignment: its exercises with the instructor's settings applied."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from pcagrade.authoring import Exercise, Misconception, RubricItem, Solution
from pcagrade.authoring.exercise import Variant
from pcagrade.course.corrections import Correction
from pcagrade.course.importer import author_errors
from pcagrade.course.library import Library, private_path, public_path
from pcagrade.course.prompts import Prompts
from pcagrade.course.settings import AssignmentSettings, ExerciseSettings
from pcagrade.errors import InputError
from pcagrade.exercises.conventions import DIVISORS
from pcagrade.files import digest_of
from pcagrade.parts.base import Part, Remedy
from pcagrade.parts.cases import Suite

# These name the first columns of grades.csv, and the handout's own variables.
_RESERVED = ("id", "score", "max_score", "work", "np", "pcagrade")

_INTRODUCTION = """\
# {title}

Your numbers are your own: a classmate's answers will not fit them. There are {points:g} points.

**To start,** {start}

- Put each answer in place of its `...` and keep its name. Add any cells and helper functions you like.
{written}\
- The grader runs your file from top to bottom, then reads those names. Stored outputs do not count.
- `work.check(…)` tries your answers at once, and says what it could not check.
- Before you hand in, restart and run everything, or run `pcagrade check` on the saved file."""
_START = "keep `{name}.kit` and the `.whl` file in this file's folder. {then}"
_TYPE_YOUR_ID = (
    "Type your student id in the last line of the cell below. Then run all cells, "
    "and each question appears above the place for its answer."
)
_RUN_IT = "Then run the cell below."
_WRITTEN = (
    "- Write a proof or an essay in the Markdown cell under its question, with mathematics in LaTeX between "
    "dollar signs, and save before you check it. In a script, write it between the quotes.\n"
)
HAND_IN = """\
## Hand in

1. Restart the kernel, run all cells, and read what the checks say.
2. Save this file. On Colab, choose File, Download, Download .ipynb.
3. Upload it where your course says. A PDF cannot be graded.

If your code uses other files of yours, run `pcagrade submit` with this file's name in a terminal, \
and upload the zip that it makes."""
HAND_IN_TO_NBGRADER = """\
## Hand in

1. Save this notebook under the name that it came with.
2. Press Validate, and mend what it finds.
3. Press Submit in the Assignment List, or run `nbgrader submit` with the assignment's name."""


@dataclass(frozen=True)
class Assignment:
    name: str
    settings: AssignmentSettings
    library: Library

    def __reduce__(self) -> tuple[Any, ...]:
        # Loaded exercises hold lambdas, so another process loads its own.
        return Assignment, (self.name, self.settings, self.library)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        exercises = [self._configured(chosen) for chosen in self.settings.exercises]
        ids = [part.id for exercise in exercises for part in exercise.parts]
        if repeated := [name for name, count in Counter([*ids, *_RESERVED]).items() if count > 1]:
            raise self._error(f"the name {repeated[0]!r} is taken twice. List each exercise and part once")
        return {exercise.name: exercise for exercise in exercises}

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {part.id: part for exercise in self.exercises.values() for part in exercise.parts}

    def exercise_of(self, part: str) -> str:
        return next(name for name, each in self.exercises.items() if any(p.id == part for p in each.parts))

    @cached_property
    def parts_with_cases(self) -> dict[str, Part]:
        return {part.id: part for part in self.parts.values() if part.has_cases}

    @property
    def max_points(self) -> float:
        return sum(part.points for part in self.parts.values())

    @cached_property
    def solutions(self) -> dict[str, Solution]:
        solutions = {name: self.library.solution(name) for name in self.exercises}
        for name, solution in solutions.items():
            solution.check_fits(self.exercises[name])
        return solutions

    @cached_property
    def answers(self) -> dict[str, Any]:
        """Each part's Key, Truths or Model."""
        return {
            p.id: self.solutions[name].answers[p.id] for name, e in self.exercises.items() for p in e.parts
        }

    @cached_property
    def misconceptions(self) -> dict[str, Misconception]:
        return {code: known for s in self.solutions.values() for code, known in s.misconceptions().items()}

    def with_data(self, frozen: Mapping[str, str]) -> "Assignment":
        library = replace(self.library, own={**self.library.own, **frozen})
        return replace(self, library=library) if frozen else self

    def first_rubric(self, part: str) -> tuple[RubricItem, ...]:
        if part not in self.parts:
            return ()
        return tuple(getattr(self.answers[part], "rubric", ())) or self.parts[part].usual_rubric

    @cached_property
    def corrections(self) -> tuple[Correction, ...]:
        for each in (each for each in self.settings.corrections if each.part is not None):
            if each.part not in self.parts:
                raise self._error(
                    f"corrections: there is no part {each.part!r}. Use one of: {', '.join(self.parts)}"
                )
            part = self.parts[each.part]
            if each.kind not in part.remedies:
                kinds = ", ".join(part.remedies)
                raise self._error(f"corrections: {each.kind} does not suit {part.id}. Use one of: {kinds}")
            known = part.choices(each.kind, self.answers[part.id])
            if each.kind in (Remedy.VOID_STATEMENT, Remedy.ACCEPT_MISTAKE) and each.detail not in known:
                raise self._error(
                    f"corrections: {part.id} has no {each.detail!r}. It has: {', '.join(known) or 'none'}"
                )
        if not self.max_points and any(each.kind is Remedy.VOID for each in self.settings.corrections):
            raise self._error(
                "corrections: every part with points is void, so there is no grade left to give"
            )
        return self.settings.corrections

    def draw_suite(self, part: str, seed_for: Callable[..., int]) -> Suite:
        with author_errors():
            return self.parts[part].draw_suite(
                self.answers[part],
                partial(seed_for, self.name, "cases", part),
                self.exercises[self.exercise_of(part)].tables,
            )

    @cached_property
    def prompts(self) -> Prompts:
        return Prompts(self.library, DIVISORS[self.settings.divisor][1])

    def handout_text(self, variants: Mapping[str, Variant]) -> str:
        """All the prose that any form of the handout has."""
        questions = [self.prompts.question(variant) for variant in variants.values()]
        texts = (text for q in questions for text in (q.introduction, *q.parts.values()))
        return "\n".join([self.opening(True), self.opening(False), *texts, HAND_IN, HAND_IN_TO_NBGRADER])

    def opening(self, is_personal: bool) -> str:
        return _INTRODUCTION.format(
            title=self.settings.title,
            points=self.max_points,
            start=_START.format(name=self.name, then=_RUN_IT if is_personal else _TYPE_YOUR_ID),
            written=_WRITTEN * any(part.in_markdown for part in self.parts.values()),
        )

    @cached_property
    def content_digest(self) -> str:
        """Changes with whatever of the course's could change a variant, a key or a verdict."""
        code = self._own_code(path(name) for name in self.exercises for path in (public_path, private_path))
        chosen = sorted((e.name, sorted(e.settings.items()), sorted(e.omit)) for e in self.settings.exercises)
        return digest_of(code, chosen, self.settings.divisor)

    @cached_property
    def exercise_digests(self) -> dict[str, str]:
        """Each changes with whatever of the course's could change that exercise's keys or verdicts."""
        return {each.name: self._digest(each, public_path, private_path) for each in self.settings.exercises}

    @cached_property
    def public_digests(self) -> dict[str, str]:
        """The same, but for the private halves."""
        return {each.name: self._digest(each, public_path) for each in self.settings.exercises}

    def _digest(self, chosen: ExerciseSettings, *halves: Callable[[str], str]) -> str:
        settings = [sorted(each) for each in (chosen.settings.items(), chosen.omit, chosen.typed.items())]
        return digest_of(
            self._own_code(half(chosen.name) for half in halves), settings, self.settings.divisor
        )

    def _own_code(self, paths: Iterable[str]) -> list[tuple[str, str]]:
        own = self.library.own
        if not any(path.endswith(".py") for path in own):
            return []
        return [item for item in self.library.with_imports(*paths).items() if item[0] in own]

    @cached_property
    def marking_digest(self) -> str:
        """Changes with whatever of the course's could change what a submission's code earns, points aside."""
        typed = [
            (e.name, sorted(e.typed.items())) for e in sorted(self.settings.exercises, key=lambda e: e.name)
        ]
        return digest_of(self.content_digest, typed, self.settings.limits, self.settings.files)

    @cached_property
    def wording_digest(self) -> str:
        templates = sorted(item for item in self.library.own.items() if item[0].endswith(".j2"))
        return digest_of(self.settings.title, [each.prompt for each in self.exercises.values()], templates)

    def _configured(self, chosen: ExerciseSettings) -> Exercise:
        exercise = self.library.exercise(chosen.name)
        ids = [part.id for part in exercise.parts]
        values = [
            part.id for part in exercise.parts if part.configured(True, {}) != part.configured(False, {})
        ]
        options = list(inspect.signature(exercise.generate).parameters)[1:]
        options = [name for name in options if name not in exercise.data]
        for setting, known in (("points", ids), ("omit", ids), ("typed", values), ("settings", options)):
            if unknown := [name for name in getattr(chosen, setting) if name not in known]:
                allowed = f"Use one of: {', '.join(known)}" if known else "Remove it"
                raise self._error(
                    f"exercise {chosen.name!r}: {setting} cannot name {unknown[0]!r}. {allowed}"
                )
        for name, value in chosen.settings.items():
            default = inspect.signature(exercise.generate).parameters[name].default
            if isinstance(default, list | tuple) and not isinstance(value, list):
                raise self._error(f"exercise {chosen.name!r}: {name} has to be a list, such as [{value!r}]")
        parts = [self._configured_part(part, chosen) for part in exercise.parts if part.id not in chosen.omit]
        return replace(exercise, parts=parts, settings=chosen.settings, prompt=chosen.prompt or chosen.name)

    def _configured_part(self, part: Part, chosen: ExerciseSettings) -> Part:
        is_void = any((each.kind, each.part) == (Remedy.VOID, part.id) for each in self.settings.corrections)
        part = replace(part, points=0.0 if is_void else float(chosen.points.get(part.id, part.points)))
        return part.configured(chosen.typed.get(part.id), DIVISORS[self.settings.divisor][0])

    def _error(self, problem: str) -> InputError:
        return InputError(f"assignments/{self.name}.toml: {problem}.")


def single_exercise(name: str, library: Library) -> Assignment:
    """An assignment of one exercise with its default settings, as practice uses."""
    settings = AssignmentSettings(title=name, exercises=(ExerciseSettings(name=name),))
    return Assignment("practice", settings, library)
