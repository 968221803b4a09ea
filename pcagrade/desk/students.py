"""One student's work, attempts, decisions and pages."""

import io
from collections.abc import Iterator
from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, request, send_file

from pcagrade.desk.context import Mask, books, marker, page, saved, student_at
from pcagrade.desk.queue import cards, regraded
from pcagrade.desk.work import Files, own_cells
from pcagrade.errors import InputError
from pcagrade.feedback.pages import feedback_page
from pcagrade.files import unzipped
from pcagrade.records.events import HandIn, Returned
from pcagrade.workflow.exporting import RETURNED_PAGE
from pcagrade.workflow.marking import decisions, papers

screens = Blueprint("students", __name__)
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"}


@screens.get("/students")
def everyone() -> str:
    return page("students", standings=books().standings())


@screens.get("/students/<handle>")
def show(handle: str) -> str:
    student, ledger = student_at(handle), books().ledger
    runs = list(ledger.runs(student))
    return page(
        "student",
        mask=Mask(student, shows_names=True),
        standing=books().standing_of(student),
        cards=cards(each for each in books().concerns() if student in each.subjects),
        attempts=list(dict.fromkeys(ledger.handins[student])),
        last_used=ledger.chosen.get(student),
        runs_of=lambda handin: [run for run in runs if run.work == handin.work],
        history=ledger.history[student],
        cells=own_cells(student),
    )


@screens.get("/students/<handle>/notebook")
def notebook(handle: str) -> str:
    student = student_at(handle)
    mask = Mask(student, "names" in request.args)
    return page("notebook", heading=mask.label, mask=mask, cells=own_cells(student), files=None, path="")


@screens.get("/students/<handle>/page")
def feedback(handle: str) -> Response:
    """As it would go out now, or as it was `returned`."""
    student, release = student_at(handle), books().release
    if name := request.args.get("returned"):
        events = (each.event for each in books().ledger.history[student])
        is_theirs = any(isinstance(each, Returned) and each.files == name for each in events)
        stored = (is_theirs and books().ledger.archive.files(name)) or abort(404)
        return Response(unzipped(stored)[RETURNED_PAGE], headers=_INERT)
    result = books().stored_result(student) or abort(404)
    paper = release.scheme.paper(release.papers[books().ledger.variant(student)], student)
    text = feedback_page(release.assignment, paper, result, release.entries[student].student.name)
    return Response(text, headers=_INERT)


def _stored(name: str, student: str | None = None) -> Files:
    def handins() -> Iterator[HandIn]:
        for owner, own in books().ledger.handins.items():
            yield from reversed(own) if student in (None, owner) else ()
        yield from books().ledger.unmatched.kept.values() if student is None else ()

    return Files.of(next((each for each in handins() if each.files == name), None) or abort(404))


@screens.get("/files/<stored>")
def view(stored: str) -> str:
    files = _stored(stored)
    path = request.args.get("path") or next(iter([*files.contenders, *files.data]), "")
    if path not in files.data:
        abort(404, "No copy of this file is stored.")
    cells = [each for each in files.pictures if each.label == path] or files.cells(path)
    return page("notebook", heading=path, mask=str, cells=cells, files=files, path=path)


@screens.get("/files/<stored>/download")
def download(stored: str) -> Response:
    path = request.args["path"]
    if (data := _stored(stored).data.get(path)) is None:
        abort(404)
    name = "".join(filter(str.isprintable, PurePosixPath(path).name))
    return send_file(io.BytesIO(data), "application/octet-stream", as_attachment=True, download_name=name)


@screens.post("/students/<handle>/use")
def use(handle: str) -> Response:
    """An attempt that is stored, or one of its files where several could be the work."""
    student = _unchanged(handle)
    files, chosen = _stored(request.form["stored"], student), request.form.get("path")
    rivals = {*files.contenders} - {chosen} if chosen else ()
    return regraded(
        student, {path: data for path, data in files.data.items() if path not in rivals}, files.handin
    )


@screens.post("/students/<handle>/upload")
def upload(handle: str) -> Response:
    files = {
        PurePosixPath(each.filename).name: each.read()
        for each in request.files.getlist("files")
        if each.filename
    }
    if not files:
        raise InputError("Choose a notebook, a Python file or a zip first.")
    return regraded(_unchanged(handle), files, None)


def _unchanged(handle: str) -> str:
    student = student_at(handle)
    if request.form["attempts"] != papers.version_of(books(), student):
        raise decisions.Conflict(f"Other work of {student}'s has come in meanwhile. Look again.")
    return student


@screens.post("/students/<handle>/time")
def time(handle: str) -> Response:
    decisions.give_time(books(), student_at(handle), request.form["time"], marker())
    return saved("Saved the time.")
