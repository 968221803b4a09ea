"""Typing in a student's answers from paper."""

from flask import Blueprint, Response, request, url_for

from pcagrade.desk.context import Mask, books, marker, page, saved, student_at
from pcagrade.exams.answers import numbers
from pcagrade.workflow.marking.papers import type_in, version_of
from pcagrade.workflow.typing_in import typed_answers

screens = Blueprint("typing_in", __name__)


@screens.get("/papers")
def everyone() -> str:
    return page("papers", standings=books().standings())


@screens.get("/papers/<handle>")
def show(handle: str) -> str:
    student, release = student_at(handle), books().release
    paper = books().ledger.variant(student)
    return page(
        "paper",
        mask=Mask(student, shows_names=True),
        paper=paper,
        questions=release.scheme.paper(release.papers[paper]).questions,
        numbers=numbers(release.assignment),
        typed=typed_answers(books().ledger, student),
        standing=books().standing_of(student),
        version=version_of(books(), student),
    )


@screens.post("/papers/<handle>")
def save(handle: str) -> Response:
    student, form = student_at(handle), request.form
    cells = {part: form[f"answer-{part}"] for part in books().release.assignment.parts}
    result = type_in(books(), student, form["paper"], cells, form["version"], marker())
    if result is None:
        return saved(f"{student} has handed in nothing again.", go=url_for(".everyone"))
    # The typist still has the paper in hand.
    if unread := [f"{part.id}: {part.message}" for part in result.parts if part.is_held]:
        return saved(" ".join(["Saved, but held.", *unread]))
    score = f": {result.provisional:g} / {result.max_score:g}" if result.is_final else ""
    return saved(f"Saved {student}'s answers{score}.", go=url_for(".everyone"))
