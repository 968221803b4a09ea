"""What every screen needs of its request, and the two kinds of reply."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from flask import Response, abort, current_app, g, jsonify, request, url_for

from pcagrade.desk.state import Desk
from pcagrade.feedback.markup import template
from pcagrade.plain import printable
from pcagrade.workflow.marking.live import LiveBooks

_TEMPLATES = Path(__file__).with_name("templates")
_LONGEST_NAME = 80


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found


def books() -> LiveBooks:
    if "books" not in g:
        # The screen for marking names the students that it is about.
        named = [*request.values.getlist("at"), *request.values.getlist("alike")]
        g.books = desk().books(g.name, named)
    found: LiveBooks = g.books
    return found


def marker() -> str:
    name = " ".join(printable(unquote(request.headers.get("X-Marker", ""))).split())
    return name[:_LONGEST_NAME] or books().ledger.archive.user


def browser() -> str:
    return request.headers.get("X-Browser", "")


def part_called(part: str) -> str:
    return part if part in books().release.assignment.parts else abort(404)


def student_at(handle: str) -> str:
    return books().owners.get(handle) or abort(404)


class Mask:
    """How one student is shown: by name, or else with their name taken out of their own text."""

    def __init__(self, student: str, shows_names: bool) -> None:
        self.handle, self.shows_names = books().handles[student], shows_names
        self._person, self._result = books().release.entries[student].student, books().stored_result(student)

    @property
    def label(self) -> str:
        if not self.shows_names:
            return f"Student {self.handle[:5].upper()}"
        return self._person.label

    def __call__(self, text: str) -> str:
        if self.shows_names:
            return text
        if self._result and "." in self._result.file:
            text = text.replace(self._result.file, "their file")
        known = (self._person.name, self._person.id, *self._person.aliases.values())
        # A short id could as well be a variable or a number.
        names = [re.escape(each) for each in known if len(each) >= (6 if each.isdigit() else 4)]
        text = (
            re.sub(rf"(?<![^\W_])(?:{'|'.join(names)})(?![^\W_])", "[name]", text, flags=re.IGNORECASE)
            if names
            else text
        )
        return re.sub(rf"""(?<=["']){re.escape(self._person.id)}(?=["']\s*\))""", "[name]", text)


def page(name: str, **values: Any) -> str:
    common = {"url_for": url_for, "request": request, "problem": desk().problem, "books": g.get("books")}
    return template(f"{name}.html", _TEMPLATES).render(common | values)


def saved(said: str, undo: str = "", go: str = "") -> Response:
    """Sent only once the change is on disk. `undo` names its log entry, and `go` the page to show next."""
    desk().changed(g.name)
    return jsonify(said=said, undo=undo, go=go)
