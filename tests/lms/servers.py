"""An LMS on loopback, for simulated classes. `CanvasServer` and `MoodleServer` have this one interface:

    with CanvasServer() as lms:
        lms.enrol(ADA, ZOE, sections=["Monday"])
        homework = lms.assignment("PCA", points=5, due=DUE)
        lms.connect(course_folder, pca=homework)
        homework.hand_in(ADA, {"pca.ipynb": data}, at=DUE)
        lms.sync(course_folder, "pca", "--yes")
        assert homework.grades() == {"ada": 5}

People are those of `samples.py`. Times have a zone.
"""

import io
import json
import os
import socket
import threading
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from unittest.mock import patch

import tomlkit
from werkzeug import Request, Response

from pcagrade.__main__ import main
from tests.support import write

TOKEN = "7~" + "0123456789abcdef" * 2
TEACHER, OTHER_TEACHER, COURSE = 3, 2, 12
LONG_AGO, FAR_AHEAD = datetime(2026, 1, 1, tzinfo=UTC), datetime(2099, 1, 1, tzinfo=UTC)
# Faults other than a reply: the connection ends before the request is acted on, or after.
CUT_BEFORE, CUT_AFTER, SILENCE = "cut before", "cut after", "silence"
_numbers = count(7001)


@dataclass
class File:
    name: str
    data: bytes
    id: int = field(default_factory=lambda: next(_numbers))


@dataclass
class HandIn:
    """`state` is Moodle's: submitted, draft or reopened."""

    files: list[File]
    at: datetime
    state: str = "submitted"


@dataclass
class Comment:
    text: str
    author: int
    files: list[File] = field(default_factory=list)
    id: int = field(default_factory=lambda: next(_numbers))


@dataclass
class Record:
    """One student's place in an assignment. Moodle has one comment, and starts afresh with each attempt."""

    hand_ins: list[HandIn] = field(default_factory=list)
    grade: float | None = None
    grader: int | None = None
    comments: list[Comment] = field(default_factory=list)
    is_set_aside: bool = False
    earlier: dict[int, "Record"] = field(default_factory=dict)


class Assignment:
    """`groups` maps each name to its members. `settings` are added to what the LMS says of the assignment."""

    def __init__(self, lms, title, points, due, closes, groups, anonymous, settings):
        self.lms, self.title, self.points, self.due, self.closes = lms, title, points, due, closes
        self.groups, self.anonymous, self.settings, self.id = groups, anonymous, settings, next(_numbers)
        self.records, self.extensions, self.section_dues = defaultdict(Record), {}, {}
        self.group_ids = defaultdict(lambda: next(_numbers))

    def hand_in(self, person, files, at=LONG_AGO, state="submitted"):
        """For the whole group, if there is one."""
        work = HandIn([File(name, data) for name, data in files.items()], at, state)
        self.lms.files |= {file.id: file for file in work.files}
        for member in self.team(person):
            self.lms.add_attempt(self.records[member], work)

    def extend(self, person, due):
        self.extensions[person] = due

    def section_due(self, section, due):
        self.section_dues[section] = due

    def grade_by_hand(self, person, grade, grader=TEACHER):
        self.records[person].grade, self.records[person].grader = grade, grader

    def comment_by_hand(self, person, text, files=None, author=TEACHER):
        attached = [File(name, data) for name, data in (files or {}).items()]
        self.lms.files |= {file.id: file for file in attached}
        self.lms.add_comment(self.records[person], Comment(text, author, attached))

    def set_aside(self, person):
        """Excused in Canvas, and overridden in Moodle's gradebook."""
        self.records[person].is_set_aside = True

    def grades(self):
        """By login, of those who have one."""
        return {person.login: each.grade for person, each in self.records.items() if each.grade is not None}

    def comments(self, person):
        return [comment.text for comment in self.records[person].comments]

    def feedback(self, person):
        """The newest file of each name."""
        return {file.name: file.data for comment in self.records[person].comments for file in comment.files}

    def group_of(self, person):
        return next((name for name, members in (self.groups or {}).items() if person in members), None)

    def team(self, person):
        return self.groups[group] if (group := self.group_of(person)) else [person]

    def section_due_of(self, person):
        own = (self.section_dues[name] for name in self.lms.sections[person] if name in self.section_dues)
        return max(own, default=self.due)


class Server:
    """`asked` lists what each request was for. `elsewhere` has all that reached the file store, in full."""

    token = TOKEN

    def __init__(self):
        self.sections, self.dropped, self.people, self.assignments, self.files = {}, set(), {}, {}, {}
        self.asked, self.elsewhere, self._faults, self._closed = [], [], [], threading.Event()
        self.may_grade = True

    def __enter__(self):
        self._servers = [_listening(self._answer), _listening(self._answer_elsewhere)]
        self.site, self.store = (f"http://127.0.0.1:{each.server_port}" for each in self._servers)
        return self

    def __exit__(self, *_):
        self._closed.set()
        for each in self._servers:
            each.shutdown()
            each.server_close()

    def enrol(self, *people, sections=()):
        for person in people:
            self.people[person.number], self.sections[person] = person, list(sections)
            self.dropped.discard(person)

    def drop(self, person):
        self.dropped.add(person)

    def active(self):
        return [person for person in self.people.values() if person not in self.dropped]

    def assignment(
        self, title, points=100, due=None, closes=LONG_AGO, groups=None, anonymous=False, **settings
    ):
        """By default it has closed, so that grades can be posted; `hand_in` works all the same."""
        made = Assignment(self, title, points, due, closes, groups, anonymous, settings)
        self.assignments[made.id] = made
        return made

    def connect(self, root, **assignments):
        """Writes the addresses into a course folder's settings."""
        settings = {
            f"assignments/{name}.toml": ("lms_assignment", self.page_of(e)) for name, e in assignments.items()
        }
        for file, (key, address) in (settings | {"course.toml": ("lms_course", self.course_page)}).items():
            document = tomlkit.parse((root / file).read_text("utf-8"))
            document[key] = address
            write(root / file, tomlkit.dumps(document))

    def sync(self, root, *arguments, expect=0, token=None, typed=""):
        """Runs the command in this process, and returns all that it printed."""
        out, command = io.TextIOWrapper(io.BytesIO(), "utf-8"), ["pcagrade", "sync", *arguments]
        with (
            patch.dict(os.environ, PCAGRADE_LMS_TOKEN=self.token if token is None else token),
            patch("sys.argv", [*command, "--jobs", "1", "--course", str(root)]),
            patch("sys.stdin", io.StringIO(typed)),
            redirect_stdout(out),
            redirect_stderr(out),
        ):
            try:
                main()
            except SystemExit as end:
                status = end.code
        out.seek(0)
        printed = out.read()
        assert status == expect, printed
        assert self.token not in printed
        return printed

    def fail(self, what, fault, times=1, after=0):
        """Spoils requests for `what`: a step such as "post" or "download", or "" for any.

        `fault` is one of the constants, a Response, or a function to call before the request is answered.
        """
        self._faults.append([what, fault, after, times])

    def _answer(self, request):
        self.asked.append(step := self.step_of(request))
        fault = None
        for each in (each for each in self._faults if each[0] in (step, "") and each[3]):
            if each[2]:
                each[2] -= 1
            else:
                each[3], fault = each[3] - 1, each[1]
                break
        if isinstance(fault, Response):
            return fault
        if fault == SILENCE:
            self._closed.wait()
        elif callable(fault):
            fault()
        reply = None if fault in (CUT_BEFORE, SILENCE) else self.answer(request)
        return None if fault == CUT_AFTER else reply

    def _answer_elsewhere(self, request):
        self.elsewhere.append(f"{request.url}\n{request.headers}".encode() + request.get_data())
        return self.answer_as_the_store(request)

    def answer_as_the_store(self, request):
        return Response(self.files[int(request.path.rpartition("/")[2])].data)


def as_json(content, status=200, **headers):
    return Response(json.dumps(content), status, headers, mimetype="application/json")


def _listening(answer):
    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            base = f"http://127.0.0.1:{self.server.server_port}"
            reply = answer(
                Request.from_values(
                    self.path, base, method=self.command, headers=list(self.headers.items()), data=body
                )
            )
            if reply is None:
                self.close_connection = True
                self.connection.shutdown(socket.SHUT_RDWR)
                return
            self.send_response_only(reply.status_code)
            for name, value in reply.headers:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.data)
            self.close_connection = reply.content_length != len(reply.data)

        do_GET = do_POST = do_PUT = respond

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    return server
