"""Canvas's REST API, through canvasapi."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import requests
from canvasapi.course import Course
from canvasapi.group import GroupCategory
from canvasapi.requester import Requester
from canvasapi.submission import Submission
from canvasapi.upload import Uploader

from pcagrade.errors import InputError
from pcagrade.lms.addresses import Address, origin_of
from pcagrade.lms.moodle_status import LmsStatus, Stage
from pcagrade.lms.service import Entry, Seat, Task, Upload, Work
from pcagrade.lms.stamps import Stamp, is_as_we_left_it
from pcagrade.lms.web import Connection, Refused

# In the order in which a roster's columns are chosen.
_IDS = {"SIS Login ID": "login_id", "Email address": "email", "SIS User ID": "sis_user_id", "ID": "id"}
_COMMENTS = ["submission_comments"]
Json = dict[str, Any]


class _NotFound(Refused):
    pass


class CanvasService:
    def __init__(self, address: Address, token: str) -> None:
        self._web = Connection(address, token, as_bearer=True)
        self._web.hooks["response"].append(self._refuse_errors)
        # The connection adds the token, so canvasapi and its logs never hold it.
        self._requester = Requester(address.site, "")
        self._requester._session = self._web
        self._path = f"courses/{address.course}"
        with self._web.reading():
            course = self._get(self._path)
            self._course = Course(self._requester, course)
            self._assignment = assignment = self._course.get_assignment(
                address.assignment, include=["overrides"], override_assignment_dates=False
            )
            self.task = _task(vars(assignment), course)
        # By account: the ids of the student's sections and group, as overrides name them.
        self._places: dict[str, set[tuple[str, int]]] = {}
        self._mates: dict[str, list[str]] = {}
        self._submissions: dict[str, Json] = {}
        self._deducts = False

    def seats(self) -> Sequence[Seat]:
        with self._web.reading():
            sections = {section.id: section.name for section in self._course.get_sections()}
            groups = dict(self._groups())
            users = self._course.get_users(
                enrollment_type=["student"], enrollment_state=["active", "invited"], include=["enrollments"]
            )
            seats = {}
            for user in map(vars, users):
                account, group = str(user["id"]), groups.get(user["id"])
                enrolled = (each for each in user.get("enrollments", ()) if _is_an_active_students(each))
                own = sorted({each["course_section_id"] for each in enrolled} & sections.keys())
                self._places[account] = {("course_section_id", each) for each in own}
                self._places[account] |= {("group_id", group.id)} if group else set()
                ids = {column: str(user[key]) for column, key in _IDS.items() if user.get(key)}
                names = tuple(sections[each] for each in own)
                seats[account] = Seat(account, user["sortable_name"], ids, names, group.name if group else "")
            return list(seats.values())

    def _groups(self) -> Iterator[tuple[int, Any]]:
        if self.task.is_of_groups:
            category = GroupCategory(self._requester, {"id": self._assignment.group_category_id})
            for group in category.get_groups():
                members = [user.id for user in group.get_users()]
                accounts = list(map(str, members))
                self._mates |= dict.fromkeys(accounts, accounts)
                yield from ((member, group) for member in members)

    def works(self) -> Mapping[str, Work]:
        with self._web.reading():
            # The listing's permission is checked first, as its refusal says more.
            listed = map(_plain, self._assignment.get_submissions(include=_COMMENTS))
            self._submissions = {str(each["user_id"]): each for each in listed}
            try:
                policy = self._get(f"{self._path}/late_policy")["late_policy"]
                self._deducts = bool(policy["late_submission_deduction_enabled"])
            except _NotFound:
                self._deducts = False
            return {
                account: self._work(each)
                for account, each in self._submissions.items()
                if account in self._places
            }

    def _work(self, submission: Json) -> Work:
        due, time = _time(submission.get("cached_due_date")), _time(submission["submitted_at"])
        own_due = due if due != _time(self._assignment.due_at) else None
        files = submission["attachments"] if submission.get("submission_type") == "online_upload" else []
        uploads = (
            # The key is a name under which Re-upload Submissions would know the file.
            Upload(
                each["display_name"],
                each["size"],
                each["url"],
                f"canvas_{submission['user_id']}_{each['id']}_{each['display_name']}",
            )
            for each in files
        )
        return Work(
            LmsStatus(Stage.SUBMITTED if time else Stage.NOTHING, due=own_due),
            tuple(uploads),
            time,
            is_late=bool(submission["late"]) if due or submission["late"] else None,
            version=str(submission["attempt"] or ""),
            number=max((each["id"] for each in files), default=None),
            grade=_grade(submission),
        )

    def download(self, upload: Upload) -> bytes:
        with self._web.reading():
            return self._web.download(upload.url, upload.size)

    def entry(self, account: str, *, fresh: bool) -> Entry:
        sharing = self._mates.get(account, []) if self.task.shares_grades else []
        accounts = {account, *(each for each in sharing if each in self._submissions)}
        with self._web.reading():
            for each in accounts if fresh else ():
                self._submissions[each] = _plain(self._assignment.get_submission(each, include=_COMMENTS))
            submission = self._submissions[account]
            own, stamps = self._stamps([account]), self._stamps(sorted(accounts))
            _, latest, author = stamps[-1] if stamps else (0, None, None)
            affected = (self._submissions[each] for each in accounts)
            return Entry(
                _grade(submission),
                own[-1][1] if own else None,
                is_ours=all(_is_ours(each, latest, author) for each in affected if not each.get("excused")),
                version=str(submission["attempt"] or ""),
                is_open=self._is_open(account, submission),
                has_lms_penalty=bool(
                    submission.get("points_deducted") or (self._deducts and submission["late"])
                ),
                is_excused=bool(submission.get("excused")),
            )

    def _stamps(self, accounts: Sequence[str]) -> list[tuple[int, Stamp, int]]:
        """Oldest first, each with its author. A student can write a comment too, which proves nothing."""
        comments = (
            comment for each in accounts for comment in self._submissions[each]["submission_comments"]
        )
        found = [
            (each["id"], stamp, author)
            for each in comments
            if (author := each.get("author_id"))
            and str(author) not in self._submissions
            and (stamp := Stamp.found_in(each["comment"] or ""))
        ]
        return sorted(found, key=lambda each: each[0])

    def _is_open(self, account: str, submission: Json) -> bool:
        now, usual = datetime.now(UTC), self._assignment.lock_at
        overrides = [
            each
            for each in map(vars, getattr(self._assignment, "overrides", None) or ())
            if int(account) in each.get("student_ids", ())
            or any(each.get(key) == place for key, place in self._places[account])
        ]
        ends = [_time(each.get("lock_at", usual)) for each in overrides] or [_time(usual)]
        due = _time(submission.get("cached_due_date"))
        # Canvas shows overrides only to those who may edit the assignment.
        if not overrides and due != _time(self._assignment.due_at):
            ends = [None]
        allowed = getattr(self._assignment, "allowed_attempts", None) or -1
        used = (submission["attempt"] or 0) - (submission.get("extra_attempts") or 0)
        may_hand_in = any(end is None or end > now for end in ends) and not 0 < allowed <= used
        return may_hand_in or (due or now) > now

    def post(self, account: str, score: float, stamp: Stamp, page: Path) -> None:
        place = f"{self._path}/assignments/{self._assignment.id}/submissions/{account}/comments/files"
        with self._web.reading():
            # canvasapi's upload_comment would make a comment of its own, apart from the grade.
            _, file = Uploader(self._requester, place, page, content_type="text/html").start()
            if "id" not in file:
                file = self._web.get(file["location"]).json()
            comment = {"text_comment": str(stamp), "file_ids": [file["id"]]}
            if attempt := self._submissions[account]["attempt"]:
                comment["attempt"] = attempt
            grade = {"submission": {"posted_grade": f"{score:.2f}"}} if stamp.grade else {}
            self._edit(account, comment=comment, prefer_points_over_scheme=True, **grade)

    def excuse(self, account: str) -> None:
        with self._web.reading():
            self._edit(account, submission={"excuse": True})

    def _edit(self, account: str, **changes: object) -> None:
        known = {"course_id": self._course.id, "assignment_id": self._assignment.id, "user_id": account}
        with self._web.once():
            Submission(self._requester, known).edit(**changes)

    def close(self) -> None:
        self._web.close()

    def _get(self, path: str) -> Json:
        return dict(self._requester.request("GET", path).json())

    def _refuse_errors(self, reply: requests.Response, stream: bool = False, **_: object) -> None:
        """In place of canvasapi's errors, which do not say what was asked."""
        if stream or reply.is_redirect:
            return
        status, is_canvas = reply.status_code, origin_of(reply.url) == origin_of(self._web.address.site)
        if reply.ok and not reply.content.lstrip().startswith((b'{"errors"', b'{"error"')):
            return
        if not is_canvas:
            raise Refused(
                f"Canvas sent the request on to {origin_of(reply.url)[1]}, which answered HTTP {status}."
            )
        if status == 401 and "WWW-Authenticate" in reply.headers:
            raise self._web.bad_token()
        asked = f"{reply.request.method} {reply.request.path_url.partition('?')[0]}"
        if status in (401, 403):
            raise Refused(
                f"Canvas does not permit {asked} with this token. It must be that of a teacher or TA who may "
                "edit this course's grades."
            )
        if status == 404:
            raise _NotFound(f"Canvas has nothing at {asked}. Check lms_course and lms_assignment.")
        raise Refused(f"Canvas refused {asked}: {self._web.quoted(reply.text)}.")


def _task(assignment: Json, course: Json) -> Task:
    title, points = assignment["name"], assignment["points_possible"]
    if assignment["grading_type"] in ("pass_fail", "not_graded") or not points:
        raise InputError(f"{title!r} is not graded in points in Canvas. Give it points there.")
    if assignment.get("moderated_grading"):
        raise InputError(f"{title!r} has moderated grading in Canvas, which takes no grades. Turn that off.")
    is_of_groups = bool(assignment.get("group_category_id"))
    limits = [each.get("limit_privileges_to_course_section") for each in course.get("enrollments", ())]
    return Task(
        "Canvas",
        title,
        points,
        is_of_groups,
        shares_grades=is_of_groups and not assignment.get("grade_group_students_individually"),
        hides_grades=bool(assignment.get("post_manually")),
        can_excuse=True,
        shows_everyone=not (limits and all(limits)),
    )


def _is_an_active_students(enrollment: Json) -> bool:
    return enrollment["type"] == "StudentEnrollment" and enrollment["enrollment_state"] in (
        "active",
        "invited",
    )


def _is_ours(submission: Json, stamp: Stamp | None, author: int | None) -> bool:
    grade, grader = _grade(submission), submission.get("grader_id")
    # The zero that Canvas gives to missing work has no grader.
    if grade is not None and grader is None:
        return True
    return is_as_we_left_it(grade, stamp) and (grade is None or grader == author)


def _plain(submission: Submission) -> Json:
    return dict(vars(submission)) | {"attachments": [vars(each) for each in submission.attachments]}


def _grade(submission: Json) -> float | None:
    """`score` is what is left after Canvas's late penalty."""
    score = submission.get("entered_score", submission["score"])
    return None if score is None else round(float(score), 2)


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
