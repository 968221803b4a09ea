"""Marking one part across the class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any
from zlib import crc32

from flask import Blueprint, Response, request, url_for

from pcagrade.desk.context import Mask, books, browser, desk, marker, page, part_called, saved, student_at
from pcagrade.desk.work import cells_near, own_cells
from pcagrade.errors import InputError
from pcagrade.grading.result import PartResult
from pcagrade.workflow.marking import decisions
from pcagrade.workflow.marking.answers import Answer, answers_to

screens = Blueprint("marking", __name__)
_MOST_ALIKE_SHOWN = 20


@screens.get("/parts")
def parts() -> str:
    rows = []
    for part in books().release.assignment.parts.values():
        answers = answers_to(books(), part.id)
        final = [each.mark.provisional for each in answers if each.mark.is_final]
        counts = sum(bool(each.waits) for each in answers), sum(bool(each.mark.manual) for each in answers)
        rows.append((part, *counts, sum(final) / len(final) if final else None))
    return page("parts", rows=rows)


@screens.get("/parts/<part>")
def show(part: str) -> str:
    answers = answers_to(books(), part_called(part))
    at = books().owners.get(request.args.get("at", ""))
    answer = next((each for each in answers if each.student == at), None) or _first(answers, part)
    if answer is None:
        return page("done", part=part, answers=answers, link=lambda **how: _link(part, **how))
    desk().claim(browser(), _claim(part, answer))
    row = answers if _is_of_everyone() else [e for e in answers if e.was_for_a_person or e is answer]
    here = row.index(answer)
    alike = [each for each in answers if each.kind == answer.kind and each is not answer]
    groups = ((heading, list(group)) for heading, group in groupby(answers, attrgetter("heading")))
    headings = [(heading, group, [each for each in group if each.waits]) for heading, group in groups]
    shows_names = "names" in request.args
    mask = Mask(answer.student, shows_names)
    return page(
        "answer",
        **_question(part, answer),
        answer=answer,
        mask=mask,
        automatic=_as_checked(answer.mark, mask),
        masked=lambda student: Mask(student, shows_names),
        version=lambda student: decisions.version_of(books(), student, part),
        claim=_claim(part, answer),
        is_shared=_claim(part, answer) in desk().claimed_by_others(browser()),
        alike=[each for each in alike if not each.mark.manual],
        most_shown=_MOST_ALIKE_SHOWN,
        headings=headings,
        place=(here + 1, len(row)),
        waiting=sum(len(waiting) for _, _, waiting in headings),
        earlier=row[here - 1],
        later=row[(here + 1) % len(row)],
        decisions=books().ledger.decisions[answer.student][part],
        rubric=[item for item in books().ledger.rubric(part).values() if item],
        rubric_edits=books().ledger.edits[part],
        rubric_version=decisions.rubric_version(books(), part),
        uses=Counter(item.id for each in answers if each.mark.manual for item in each.mark.manual.items),
        link=lambda to=answer, **how: _link(part, to, **how),
    )


def _as_checked(mark: PartResult, mask: Mask) -> PartResult:
    verdict = replace(mark.verdict, message=mask(mark.verdict.message))
    return replace(mark, verdict=verdict, answer=mask(mark.answer), holds=(), manual=None)


def _question(part: str, answer: Answer) -> dict[str, Any]:
    release, student = books().release, answer.student
    assignment, exercise = release.assignment, release.assignment.exercise_of(part)
    paper = release.scheme.paper(release.papers[books().ledger.variant(student)], student)
    variant = paper.variants[exercise]
    return {
        "part": assignment.parts[part],
        "title": variant.exercise.title,
        "question": assignment.prompts.question(variant),
        "plot": variant.exercise.plot(variant.stated) if variant.exercise.plot else None,
        "worked": assignment.prompts.worked(paper, exercise),
        "cells": cells_near(own_cells(student), assignment, answer.mark),
    }


def _is_of_everyone() -> bool:
    return "all" in request.args


def _link(part: str, to: Answer | None = None, **how: Any) -> str:
    kept: dict[str, Any] = {name: request.args.get(name) for name in ("all", "names")}
    return url_for(".show", part=part, at=to and books().handles[to.student], **kept | how)


def _claim(part: str, answer: Answer) -> str:
    return f"{books().name}/{part}/{books().handles[answer.student]}"


def _first(answers: Sequence[Answer], part: str) -> Answer | None:
    """Markers in different clones cannot see each other, so each name starts at a place of its own."""
    if _is_of_everyone():
        return next(iter(answers), None)
    waiting = [each for each in answers if each.waits]
    start = crc32(marker().encode()) % (len(waiting) or 1)
    return _free([*waiting[start:], *waiting[:start]], part)


def _free(waiting: Sequence[Answer], part: str) -> Answer | None:
    taken = desk().claimed_by_others(browser())
    return next((each for each in waiting if _claim(part, each) not in taken), next(iter(waiting), None))


@screens.post("/parts/<part>/marks")
def save(part: str) -> Response:
    part, form = part_called(part), request.form
    handles = [form["at"], *(form.getlist("alike") if "group" in form else ())]
    seen = {student_at(handle): form[f"seen-{handle}"] for handle in handles}
    if "automatic" in form:
        entry, said = decisions.leave_to_the_grader(books(), part, seen, marker()), "the automatic mark"
    else:
        mark = form["rubric"], form.getlist("item"), form["points"], form["comment"]
        entry = decisions.give_marks(books(), part, seen, *mark, marker())
        said = f"{books().ledger.marks(next(iter(seen)))[part].points:g}"
    answers = answers_to(books(), part)
    here = next((at for at, each in enumerate(answers) if each.student in seen), 0)
    rest = [each for each in [*answers[here:], *answers[:here]] if each.student not in seen]
    if _is_of_everyone():
        start = [each.student for each in answers].index(student_at(form["at"]))
        following = next((each for each in answers[start:] if each.student not in seen), None)
    else:
        following = _free([each for each in rest if each.waits], part)
    whom = f" for {len(seen)} answers" * (len(seen) > 1)
    return saved(
        f"Saved {said}{whom}.", entry, _link(part, following) if following else _link(part, all=None)
    )


@screens.post("/parts/<part>/rubric")
def edit_rubric(part: str) -> Response:
    form = request.form
    if "delete" in form and not form["id"]:
        raise InputError("There is no such item yet.")
    points = None if "delete" in form else form["points"]
    entry = decisions.edit_rubric(
        books(), part_called(part), form["rubric"], form["id"], points, form["comment"], marker()
    )
    return saved("Saved the rubric. Everyone who has the item has the change.", entry)


@screens.post("/undo")
def undo() -> Response:
    decisions.undo(books(), request.form["entry"], marker())
    return saved("Undone.")
