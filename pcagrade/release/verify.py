"""Testing an assignment on many variants before anyone meets it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from pcagrade.authoring.packing import pack
from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Secret
from pcagrade.course.importer import author_errors
from pcagrade.course.library import public_path
from pcagrade.errors import AuthorError
from pcagrade.grading.marking import mark
from pcagrade.grading.paper import Paper
from pcagrade.grading.parallel import map_jobs
from pcagrade.grading.result import PartResult
from pcagrade.parts.verdicts import Status
from pcagrade.release.drawing import empty_release, with_variants
from pcagrade.release.guessing import Asked, asked_in
from pcagrade.release.posted import posted_problems, solution_problems
from pcagrade.release.solve import model_answers
from pcagrade.release.stored import Entry, MarkScheme
from pcagrade.roster.people import Student
from pcagrade.sandbox import LiveSession
from pcagrade.sandbox.standins import close_figures


@dataclass(frozen=True)
class Finding:
    """One variant or one function's cases, and what is wrong there, if anything.

    `asked` has a variant's values, by part.
    """

    subject: str
    problems: tuple[str, ...]
    asked: Mapping[str, Asked] | None = None


def verify(assignment: Assignment, secret: Secret, variants: int, processes: int) -> Iterator[Finding]:
    yield from _without_hints(assignment)
    # First, or a missing file or key would be laid at the door of whichever part came upon it.
    with author_errors():
        assignment.library.frozen_data(assignment.solutions)
    functions = list(assignment.parts_with_cases)
    suites = {}
    for part_id, suite in map_jobs(partial(_suite_or_problem, assignment, secret), functions, processes):
        if isinstance(suite, str):
            yield Finding(part_id, (suite,))
        else:
            suites[part_id] = suite
    if len(suites) == len(functions):
        scheme = MarkScheme(assignment, suites, secret.seed(assignment.name, "proofs"))
        yield from map_jobs(partial(_verify_variant, scheme, secret), range(1, variants + 1), processes)
        yield from _as_a_student(assignment, secret, suites)


def _without_hints(assignment: Assignment) -> Iterator[Finding]:
    """A course's own part may do without one. A proof's checker and a text's marker give their own."""
    for name, exercise in assignment.exercises.items():
        if public_path(name) not in assignment.library.own:
            for part in (part for part in exercise.parts if not (part.hint or part.by_hand)):
                yield Finding(
                    part.id, (f"it has no hint to fall back on. Give it one in {public_path(name)}",)
                )


def _as_a_student(assignment: Assignment, secret: Secret, suites: dict[str, Any]) -> Iterator[Finding]:
    try:
        entry = with_variants(assignment, secret, Entry(student=Student("variant 1", "", {})))
        release = empty_release(assignment, "id", secret).changed({entry.student.id: entry}, suites=suites)
        with author_errors():
            problems = (*posted_problems(release, entry), *solution_problems(release, entry))
    except AuthorError as error:
        problems = (str(error),)
    yield Finding("variant 1", problems)


def _suite_or_problem(assignment: Assignment, secret: Secret, part_id: str) -> tuple[str, Any]:
    try:
        return part_id, pack(assignment.draw_suite(part_id, secret.seed))
    except AuthorError as error:
        return part_id, str(error)


def _verify_variant(scheme: MarkScheme, secret: Secret, number: int) -> Finding:
    """Drawing a variant already checks its margins, its rounded answers and its known mistakes."""
    subject = f"variant {number}"
    try:
        paper = scheme.paper(
            with_variants(scheme.assignment, secret, Entry(student=Student(subject, "", {})))
        )
        with author_errors():
            problems = tuple(_problems(scheme, paper, first=number == 1))
        return Finding(subject, problems, asked_in(paper.variants.values(), paper.keys))
    except AuthorError as error:
        return Finding(subject, (str(error),))


def _problems(scheme: MarkScheme, paper: Paper, first: bool) -> Iterator[str]:
    for name, variant in paper.variants.items():
        solution = paper.solutions[name]
        scheme.assignment.prompts.worked(paper, name)
        if variant.exercise.plot:
            variant.exercise.plot(variant.stated).svg()
        if solution.plot and first:
            solution.plot(solution.with_working(variant.given)).svg()
    parts = scheme.assignment.parts
    for question in paper.questions.values():
        question.part.validate(question)
    # Every variant shares the functions' cases, so their model answers need only one run.
    # A figure takes long to draw, and `validate` has looked at its numbers.
    due = {part_id for part_id, part in parts.items() if first or part.is_typed_at_a_prompt}
    model = [code for (role, part), code in model_answers(paper).items() if role == "answer" and part in due]
    for result in _marks(paper, ["import numpy as np", *model]):
        wanted = Status.MANUAL if parts[result.id].by_hand else Status.CORRECT
        if result.id in due and result.status is not wanted:
            yield f"the model answer to {result.id} is marked {result.status}: {result.verdict.message}"
    for result in _marks(paper, [part.starter for part in parts.values()]):
        if result.status is not Status.MISSING:
            yield f"a blank {result.id} is marked {result.status}"


def _marks(paper: Paper, sources: list[str]) -> tuple[PartResult, ...]:
    namespace: dict[str, Any] = {}
    try:
        exec("\n".join(sources), namespace)
    except Exception as error:
        raise AuthorError(f"the model answers do not run as a student's file: {error!r}") from error
    try:
        return mark(paper, LiveSession(namespace), sources)
    finally:
        close_figures()
