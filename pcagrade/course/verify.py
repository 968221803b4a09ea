"""Testing an assignment on many variants before anyone meets it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from pcagrade.authoring import Function, Proof, Text
from pcagrade.authoring.packing import pack
from pcagrade.authoring.verdicts import Status
from pcagrade.course.assignment import Assignment
from pcagrade.course.drawing import fair_bench, with_variants
from pcagrade.course.folder import Secret
from pcagrade.course.library import author_errors
from pcagrade.course.release import Entry, Rubric
from pcagrade.course.roster import Student
from pcagrade.course.solve import model_answers
from pcagrade.errors import AuthorError
from pcagrade.grading.marking import mark
from pcagrade.grading.paper import Paper
from pcagrade.grading.parallel import map_jobs
from pcagrade.grading.result import PartResult
from pcagrade.proofs import Theorem
from pcagrade.sandbox import LiveSession


@dataclass(frozen=True)
class Finding:
    """One variant or one function's cases, and what is wrong there, if anything."""

    subject: str
    problems: tuple[str, ...]


def verify(assignment: Assignment, secret: Secret, variants: int, processes: int) -> Iterator[Finding]:
    functions = list(assignment.functions)
    benches = {}
    for part_id, bench in map_jobs(partial(_bench_or_problem, assignment, secret), functions, processes):
        if isinstance(bench, str):
            yield Finding(part_id, (bench,))
        else:
            benches[part_id] = bench
    if len(benches) == len(functions):
        rubric = Rubric(assignment, benches, secret.seed(assignment.name, "proofs"))
        yield from map_jobs(partial(_verify_variant, rubric, secret), range(1, variants + 1), processes)


def _bench_or_problem(assignment: Assignment, secret: Secret, part_id: str) -> tuple[str, Any]:
    try:
        return part_id, pack(fair_bench(assignment, secret, part_id))
    except AuthorError as error:
        return part_id, str(error)


def _verify_variant(rubric: Rubric, secret: Secret, number: int) -> Finding:
    """Drawing a variant already checks its margins, its rounded answers and its known mistakes."""
    subject = f"variant {number}"
    try:
        paper = rubric.paper(with_variants(rubric.assignment, secret, Entry(Student(subject, "", {}), {})))
        with author_errors():
            return Finding(subject, tuple(_problems(rubric, paper, first=number == 1)))
    except AuthorError as error:
        return Finding(subject, (str(error),))


def _problems(rubric: Rubric, paper: Paper, first: bool) -> Iterator[str]:
    for name, variant in paper.variants.items():
        solution = paper.solutions[name]
        rubric.assignment.prompts.worked(variant, solution, paper.keys)
        if variant.exercise.plot:
            variant.exercise.plot(variant.stated).svg()
        if solution.plot and first:
            solution.plot(solution.with_working(variant.given)).svg()
    parts = rubric.assignment.parts
    for variant, part in paper.each_part():
        if isinstance(part, Proof):
            _validate(part.theorem_for(variant.stated), paper.proof_seed)
    # Every variant shares the functions' cases, so their model answers need only one run.
    due = {part_id for part_id, part in parts.items() if first or not isinstance(part, Function)}
    model = [code for (role, part), code in model_answers(paper).items() if role == "answer" and part in due]
    for result in _marks(paper, ["import numpy as np", *model]):
        wanted = Status.MANUAL if isinstance(parts[result.id], Text) else Status.CORRECT
        if result.id in due and result.status is not wanted:
            yield f"the model answer to {result.id} is marked {result.status}: {result.verdict.message}"
    for result in _marks(paper, [part.starter for part in parts.values()]):
        if result.status is not Status.MISSING:
            yield f"a blank {result.id} is marked {result.status}"


@cache
def _validate(theorem: Theorem, seed: int) -> None:
    theorem.validate(seed)


def _marks(paper: Paper, sources: list[str]) -> tuple[PartResult, ...]:
    namespace: dict[str, Any] = {}
    try:
        exec("\n".join(sources), namespace)
    except Exception as error:
        raise AuthorError(f"the model answers do not run as a student's file: {error!r}") from error
    return mark(paper, LiveSession(namespace), sources)
