"""Moodle's web services, as its mobile app uses them."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from time import time as now
from typing import Any
from urllib.parse import urlsplit

from pcagrade.errors import InputError
from pcagrade.lms.addresses import Address
from pcagrade.lms.moodle_status import LmsStatus, Stage
from pcagrade.lms.service import Entry, Seat, Task, Upload, Work
from pcagrade.lms.stamps import SENTENCE, Stamp, is_as_we_left_it
from pcagrade.lms.web import Connection, Refused

PAGE_NAME = "pcagrade-feedback.html"
PAGE_SIZE = 500
# In the order in which a roster's columns are chosen.
_IDS = {"Username": "username", "Email address": "email", "ID number": "idnumber"}
_STAGES = {"submitted": Stage.SUBMITTED, "draft": Stage.DRAFT, "reopened": Stage.REOPENED}
_OUR_PARAGRAPH = re.compile(rf"<p>{SENTENCE.pattern}</p>|{SENTENCE.pattern}")
_HTML = 1
_A_TEACHERS = "The token must be that of a teacher who may grade in this course."
_CURES = {
    "accessexception": "Ask its administrator to turn on web services for mobile devices.",
    **dict.fromkeys(("nopermission", "nopermissions", "requireloginerror"), _A_TEACHERS),
    "invalidrecord": "Check lms_course and lms_assignment.",
    "invalidcoursemodule": "Check lms_assignment.",
    "userisfilteredout": "Clear the filters on the assignment's Submissions page.",
}
Json = dict[str, Any]


@dataclass(frozen=True)
class _Feedback:
    """What one attempt has. The comment is as it is stored."""

    grade: float | None = None
    comment: str = ""
    files: Sequence[Json] = ()


class MoodleService:
    def __init__(self, address: Address, token: str) -> None:
        self._web, self._token, self._address = Connection(address, token, as_bearer=False), token, address
        with self._web.reading():
            module = self._call("core_course_get_course_module", cmid=address.assignment)["cm"]
            if module["modname"] != "assign" or module["course"] != address.course:
                raise InputError("lms_assignment is not an assignment in Moodle's course lms_course.")
            self._id = module["instance"]
            courses = self._call("mod_assign_get_assignments", courseids=[address.course])["courses"]
            listed = [each for course in courses for each in course["assignments"] if each["id"] == self._id]
            if not listed:
                raise Refused(f"Moodle does not show the assignment. {_A_TEACHERS}")
            self._assignment = listed[0]
            self.task = _task(self._assignment, module)
        # By account. Those who are in no group have group 0.
        self._groups: dict[str, int] = {}
        self._extensions: dict[str, int] = {}
        self._grades: dict[str, float | None] = {}
        self._graded_at = 0
        self._feedback: dict[str, _Feedback] = {}

    def seats(self) -> Sequence[Seat]:
        with self._web.reading():
            # Under anonymous marking this list has no names, and the course's list has no roles in it.
            listed = self._call(
                "mod_assign_list_participants", assignid=self._id, groupid=0, filter="", onlyids=1
            )
            participants, seats = {each["id"]: each for each in listed}, []
            for user in self._active_users():
                account, participant = str(user["id"]), participants.get(user["id"], {})
                if participant:
                    self._groups[account] = participant.get("groupid", 0)
                ids = {column: user[key] for column, key in _IDS.items() if user.get(key)}
                sections = tuple(sorted(html.unescape(each["name"]) for each in user.get("groups", ())))
                group = html.unescape(participant.get("groupname", ""))
                ids["Moodle account"] = f"moodle-{account}"
                seats.append(Seat(account, user["fullname"], ids, sections, group, bool(participant)))
            return seats

    def _active_users(self) -> Iterator[Json]:
        fields = ",".join(["id", "fullname", "groups", *_IDS.values()])
        for start in count(0, PAGE_SIZE):
            wanted = {"onlyactive": 1, "userfields": fields, "limitfrom": start, "limitnumber": PAGE_SIZE}
            options = [{"name": name, "value": value} for name, value in wanted.items()]
            page = self._call("core_enrol_get_enrolled_users", courseid=self._address.course, options=options)
            if not page:
                return
            yield from page

    def works(self) -> Mapping[str, Work]:
        with self._web.reading():
            submissions = self._listed("mod_assign_get_submissions", "submissions")
            flags = self._listed("mod_assign_get_user_flags", "userflags")
            self._extensions = {str(each["userid"]): each["extensionduedate"] for each in flags}
            self._read_grades()
            if not self.task.is_of_groups:
                own = {str(each["userid"]): each for each in submissions}
                return {account: self._work(account, own.get(account)) for account in self._groups}
            shared = {each["groupid"]: each for each in submissions if not each["userid"]}
            return {
                account: self._work(account, shared.get(group)) for account, group in self._groups.items()
            }

    def _work(self, account: str, submission: Json | None) -> Work:
        usual, due = self._assignment["duedate"], self._extensions.get(account)
        if submission and submission["status"] == "reopened" and self._reopens_itself:
            submission = _handed_in(self._status(account)) or submission
        stage = _STAGES.get(submission["status"], Stage.NOTHING) if submission else Stage.NOTHING
        if submission is None or stage in (Stage.NOTHING, Stage.REOPENED):
            return Work(LmsStatus(stage, due=_time(due)), grade=self._grades.get(account))
        time = submission["timemodified"]
        # An override can be asked for only one student at a time, and matters only to one who seems late.
        if not due and time > usual:
            due = self._dates(account)["duedate"]
        return Work(
            LmsStatus(stage, due=_time(due) if due != usual else None),
            tuple(map(_upload, _files(submission.get("plugins", ())))),
            _time(time),
            is_late=time > (due or usual) if due or usual else None,
            version=_version(submission),
            grade=self._grades.get(account),
        )

    @property
    def _reopens_itself(self) -> bool:
        return self._assignment["attemptreopenmethod"] in ("automatic", "untilpass")

    def _read_grades(self) -> None:
        """Those that are new since the last reading."""
        for each in self._listed("mod_assign_get_grades", "grades", since=self._graded_at):
            self._grades[str(each["userid"])] = _grade(each)
            self._graded_at = max(self._graded_at, each["timemodified"])

    def download(self, upload: Upload) -> bytes:
        with self._web.reading():
            return self._web.download(upload.url, upload.size, {"token": self._token})

    def entry(self, account: str, *, fresh: bool) -> Entry:
        with self._web.reading():
            status = self._status(account)
            shown, submission = status.get("feedback", {}), _handed_in(status) or {}
            if "grade" in shown:
                current = _feedback(shown["grade"], shown.get("plugins", ()))
            elif self.task.hides_grades:
                # Anonymous marking keeps a grade with no comment out of the status.
                self._read_grades()
                current = _Feedback(self._grades.get(account))
            else:
                current = _Feedback()
            self._feedback[account] = current
            earlier = (
                _feedback(each["grade"], each.get("feedbackplugins", ()))
                for each in _earlier_attempts(status)
                if "grade" in each
            )
            # The gradebook keeps an earlier attempt's grade until this one has its own.
            graded = (e for e in (current, *earlier) if e.grade is not None or Stamp.found_in(e.comment))
            standing = next(graded, current)
            stamp, due = Stamp.found_in(standing.comment), self._extensions.get(account)
            return Entry(
                standing.grade,
                stamp,
                is_as_we_left_it(standing.grade, stamp),
                _version(submission) if submission else "",
                is_open=(due or self._assignment["duedate"]) > now() or self._may_hand_in(account, status),
                has_lms_penalty=bool(self._assignment.get("gradepenalty")),
                is_locked=self._is_locked(account),
            )

    def _may_hand_in(self, account: str, status: Json) -> bool:
        last = status.get("lastattempt", {})
        attempt = (last.get("teamsubmission") or last.get("submission") or {}).get("attemptnumber", 0)
        if self._reopens_itself and not 0 < self._assignment["maxattempts"] <= attempt + 1:
            end = self._dates(account)["cutoffdate"]
            return not end or max(end, self._extensions.get(account, 0)) > now()
        return bool(last.get("caneditowner"))

    def _is_locked(self, account: str) -> bool:
        """Moodle would drop the grade without a word, and keep the comment."""
        report = self._call("gradereport_user_get_grade_items", courseid=self._address.course, userid=account)
        return any(
            item.get("gradeislocked") or item.get("gradeisoverridden")
            for user in report["usergrades"]
            for item in user["gradeitems"]
            if item.get("cmid") == self._address.assignment
        )

    def post(self, account: str, score: float, stamp: Stamp, page: Path) -> None:
        """Moodle replaces the comment and all files, so a teacher's own are sent back with ours."""
        before = self._feedback[account]
        with self._web.reading():
            draft = self._keep_in_draft(0, "/", PAGE_NAME, page.read_bytes())
            for file in before.files:
                if (file["filepath"], file["filename"]) != ("/", PAGE_NAME):
                    self._keep_in_draft(
                        draft, file["filepath"], file["filename"], self.download(_upload(file))
                    )
            # The web service does not tell a comment's format, and Moodle's editors write HTML.
            comment = {"text": f"<p>{stamp}</p>{_OUR_PARAGRAPH.sub('', before.comment)}", "format": _HTML}
            with self._web.once():
                self._call(
                    "mod_assign_save_grade",
                    assignmentid=self._id,
                    userid=account,
                    grade=f"{score:.2f}",
                    attemptnumber=-1,
                    addattempt=0,
                    workflowstate="",
                    applytoall=0,
                    plugindata={"assignfeedbackcomments_editor": comment, "files_filemanager": draft},
                )

    def _keep_in_draft(self, draft: int, folder: str, name: str, data: bytes) -> int:
        """Draft 0 is a new one."""
        form = {"token": self._token, "itemid": draft, "filepath": folder}
        (file,) = self._sent("upload.php", "the upload", data=form, files={"file_1": (name, data)})
        if "error" in file:
            raise Refused(f"Moodle refused the upload: {self._web.quoted(file['error'])}.")
        return int(file["itemid"])

    def excuse(self, account: str) -> None:
        raise Refused("Moodle's web service cannot excuse a student.")

    def close(self) -> None:
        self._web.close()

    def _status(self, account: str) -> Json:
        # Without these, a comment comes as it is displayed, and could not be saved again as it was.
        raw = {"moodlewssettingraw": 1, "moodlewssettingfileurl": 0}
        return dict(self._call("mod_assign_get_submission_status", assignid=self._id, userid=account, **raw))

    def _dates(self, account: str) -> Json:
        return dict(self._call("mod_assign_get_participant", assignid=self._id, userid=account))

    def _listed(self, function: str, key: str, **more: object) -> list[Json]:
        reply = self._call(function, assignmentids=[self._id], **more)
        if any(warning["warningcode"] == "1" for warning in reply["warnings"]):
            raise Refused(f"Moodle does not permit {function}. {_A_TEACHERS}")
        return [item for each in reply["assignments"] for item in each[key]]

    def _call(self, function: str, **arguments: object) -> Any:
        form = {"wstoken": self._token, "wsfunction": function, "moodlewsrestformat": "json"}
        return self._sent("rest/server.php", function, data=dict(_fields(form | arguments)))

    def _sent(self, script: str, what: str, **content: Any) -> Any:
        reply = self._web.post(f"{self._address.site}/webservice/{script}", **content)
        if not reply.ok:
            raise Refused(
                f"Moodle answered {what} with HTTP {reply.status_code}. Check lms_course, and that its web "
                "services are turned on."
            )
        found = reply.json()
        # An error has HTTP status 200.
        if isinstance(found, dict) and (code := found.get("errorcode")):
            if code == "invalidtoken":
                raise self._web.bad_token()
            words = self._web.quoted(found.get("message") or found.get("error"))
            cure = _CURES.get(code, "")
            cure = f"The token may have expired. If not: {cure}" if code == "accessexception" else cure
            raise Refused(f"Moodle refused {what}: {words}. {cure}".strip())
        return found


def _task(assignment: Json, module: Json) -> Task:
    title = html.unescape(assignment["name"])
    enabled = {
        each["plugin"]
        for each in assignment["configs"]
        if (each["subtype"], each["name"], each["value"]) == ("assignfeedback", "enabled", "1")
    }
    cures = {
        "set the grade type to Point": assignment["grade"] <= 0,
        "turn on Feedback comments and Feedback files": not {"comments", "file"} <= enabled,
        # A rubric's total takes the place of any grade that is sent.
        "set the grading method to Simple direct grading": any(
            each["method"] for each in module.get("advancedgrading", ())
        ),
        # It hides a marker's comments from the web service until they are released.
        "turn off the marking workflow": assignment["markingworkflow"],
    }
    if needed := [cure for cure, is_needed in cures.items() if is_needed]:
        raise InputError(f"In Moodle's settings of {title!r}, {', and '.join(needed)}.")
    is_blind = assignment["blindmarking"] and not assignment["revealidentities"]
    return Task(
        "Moodle", title, assignment["grade"], bool(assignment["teamsubmission"]), hides_grades=bool(is_blind)
    )


def _fields(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """As PHP reads lists and objects from a form."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(item, f"{name}[{key}]" if name else str(key))
    else:
        yield name, value


def _earlier_attempts(status: Json) -> list[Json]:
    return sorted(status.get("previousattempts", ()), key=lambda each: -each["attemptnumber"])


def _handed_in(status: Json) -> Json | None:
    """The latest attempt that has had anything put into it."""
    last = status.get("lastattempt", {})
    attempts = [last.get("teamsubmission") or last.get("submission")]
    attempts += [each.get("submission") for each in _earlier_attempts(status)]
    return next((each for each in attempts if each and each["status"] in ("submitted", "draft")), None)


def _version(submission: Json) -> str:
    return f"{submission['attemptnumber']}-{submission['timemodified']}"


def _files(plugins: Sequence[Json]) -> list[Json]:
    areas = (area for each in plugins if each["type"] == "file" for area in each.get("fileareas", ()))
    return [file for area in areas for file in area.get("files", ())]


def _upload(file: Json) -> Upload:
    key = f"{urlsplit(file['fileurl']).path} {file['timemodified']} {file['filesize']}"
    return Upload(f"{file['filepath']}{file['filename']}".lstrip("/"), file["filesize"], file["fileurl"], key)


def _feedback(grade: Json, plugins: Sequence[Json]) -> _Feedback:
    fields = (
        field for each in plugins if each["type"] == "comments" for field in each.get("editorfields", ())
    )
    return _Feedback(_grade(grade), "".join(field["text"] for field in fields), _files(plugins))


def _grade(record: Json) -> float | None:
    """Moodle writes -1 for none."""
    grade = float(record["grade"]) if record.get("grade") not in (None, "") else -1
    return None if grade < 0 else round(grade, 2)


def _time(seconds: int | None) -> datetime | None:
    """To the minute, as Moodle's pages and worksheet give it."""
    return datetime.fromtimestamp(seconds - seconds % 60, UTC) if seconds else None
