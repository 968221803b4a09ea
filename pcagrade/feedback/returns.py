"""Finished feedback as a notebook or a script, for an LMS that shows it under the student's own file name."""

import json
import textwrap
from collections.abc import Iterator

from markupsafe import Markup

from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import without_pictures
from pcagrade.feedback.formulas import as_text
from pcagrade.feedback.markup import STATUS_WORDS, template
from pcagrade.feedback.pages import chapters_of
from pcagrade.feedback.text import explanation, plain_maths
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.plain import printable

_NOT_THE_WORK = "This is your feedback, and not your work. Do not save it over your own file."
_WIDTH = 100
# With these spelt out, HTML in a Markdown cell stays one block, and no text in it becomes Markdown or maths.
_INERT = {ord(each): f"&#{ord(each)};" for each in "\n\r$\\`"}


def feedback_notebook(assignment: Assignment, paper: Paper, result: Result, name: str) -> str:
    """Markdown cells only, so there is nothing to run or to trust."""
    sources = _cells(assignment, paper, result, name)
    cells = [
        {"cell_type": "markdown", "id": f"cell-{number}", "metadata": {}, "source": source}
        for number, source in enumerate(filter(None, sources), start=1)
    ]
    # With no kernel named, Jupyter would begin by asking for one.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"


def _cells(assignment: Assignment, paper: Paper, result: Result, name: str) -> Iterator[str]:
    macros = template("notebook.html", in_a_notebook=True).module

    def html(macro: str, *arguments: object) -> str:
        block: Markup = getattr(macros, macro)(*arguments)
        return str(block).strip().replace(">\n<", "><").translate(_INERT)

    marks = {part.id: part for part in result.parts}
    chapters = chapters_of(assignment, paper, assignment.settings.show_solutions)
    totals = [(each.title, [marks[part.id] for part in each.parts]) for each in chapters]
    yield html(
        "opening", assignment.settings.title, _owner(result, name), result, list(_notes(result)), totals
    )
    for number, chapter in enumerate(chapters, start=1):
        yield f"## {number}. {chapter.title}\n\n{chapter.question.introduction}"
        yield chapter.worked.introduction if chapter.worked else ""
        yield html("picture", chapter.plot) if chapter.plot else ""
        for part in chapter.parts:
            mark, worked = marks[part.id], chapter.worked and chapter.worked.parts[part.id]
            yield f"{html('heading', mark)}\n\n{chapter.question.parts[part.id]}"
            if (mark.manual or not result.unreadable) and (mark.answer or explanation(mark)):
                yield html("marking", mark, part)
            yield f"**Solution.**\n\n{worked}" if worked else ""


def feedback_script(assignment: Assignment, paper: Paper, result: Result, name: str) -> str:
    """Nothing but comments. It leaves out the questions and the pictures."""
    marks = {part.id: part for part in result.parts}
    lines = [f"{assignment.settings.title}: feedback for {_owner(result, name)}", ""]
    lines += [f"{result.score:g} / {result.max_score:g}", "", *_notes(result)]
    for number, chapter in enumerate(
        chapters_of(assignment, paper, assignment.settings.show_solutions), start=1
    ):
        lines += ["", f"{number}. {chapter.title}", "-" * _WIDTH]
        for part in chapter.parts:
            mark, worked = marks[part.id], chapter.worked and chapter.worked.parts[part.id]
            found = list(_findings(mark)) if mark.manual or not result.unreadable else []
            found += [f"Solution: {plain_maths(without_pictures(worked))}"] if worked else []
            lines.append(f"{mark.id}: {STATUS_WORDS[mark.status]}, {mark.points:g} / {mark.max_points:g}")
            lines += [f"    {line}" for text in found for line in text.splitlines()]
    wrapped = (
        piece
        for line in printable("\n".join(lines)).splitlines()
        for piece in textwrap.wrap(line, _WIDTH, subsequent_indent="    " * line.startswith(" ")) or [""]
    )
    return "".join(f"# {piece}".rstrip() + "\n" for piece in wrapped)


def _findings(mark: PartResult) -> Iterator[str]:
    if mark.answer and "\n" not in mark.answer and not mark.verdict.proof:
        yield f"Your answer: {mark.answer}"
    yield explanation(mark)
    for line in mark.verdict.proof:
        if not (line.ok or line.unsure):
            yield f"{f'Line {line.number}: ' if line.number else ''}{as_text(line.latex)}  {line.reason}"


def _owner(result: Result, name: str) -> str:
    return f"{name} ({result.student})" if name else result.student


def _notes(result: Result) -> Iterator[str]:
    yield _NOT_THE_WORK
    if result.unreadable:
        yield f"Your file could not be read. {result.unreadable}"
    if result.retried_with:
        yield f"Some of your code was run with {'; and with '.join(result.retried_with)}."
    if result.bonus:
        yield f"Everyone gets a bonus of {result.bonus:g}, up to full marks. {result.bonus_note}"
    if result.late_note:
        yield result.late_note + f" Before the penalty, you had {result.earned:g}." * bool(
            result.late_penalty
        )
    yield from (f"Some code did not run to its end. {notice}" for notice in result.notices)
