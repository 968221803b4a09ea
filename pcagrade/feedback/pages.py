"""The pages that a student reads: feedback, and the worked solution."""

from dataclasses import dataclass

from pcagrade.authoring import Plot
from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import Sections
from pcagrade.feedback.markup import template
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import Result
from pcagrade.grading.writing import TYPED_IN
from pcagrade.parts.base import Part


@dataclass(frozen=True)
class Chapter:
    title: str
    parts: list[Part]
    question: Sections
    worked: Sections | None
    plot: Plot | None


def chapters_of(assignment: Assignment, paper: Paper, solved: bool, no_code: bool = False) -> list[Chapter]:
    sections = []
    for name, variant in paper.variants.items():
        exercise, solution = variant.exercise, paper.solutions[name]
        if solved and solution.plot:
            plot: Plot | None = solution.plot(solution.with_working(variant.given))
        else:
            plot = exercise.plot(variant.stated) if exercise.plot else None
        worked = assignment.prompts.worked(paper, name) if solved else None
        question = assignment.prompts.question(variant, no_code)
        sections.append(Chapter(exercise.title, list(exercise.parts), question, worked, plot))
    return sections


def feedback_page(assignment: Assignment, paper: Paper, result: Result, name: str = "") -> str:
    return template("feedback.html").render(
        title=assignment.settings.title,
        student=result.student,
        name=name,
        result=result,
        marks={part.id: part for part in result.parts},
        sections=chapters_of(assignment, paper, assignment.settings.show_solutions, result.file == TYPED_IN),
    )


def solution_page(assignment: Assignment, paper: Paper) -> str:
    return template("feedback.html").render(
        title=assignment.settings.title,
        student=paper.student,
        name="",
        result=None,
        marks={},
        sections=chapters_of(assignment, paper, solved=True),
    )
