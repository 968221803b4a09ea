"""Canvas's REST API as its documentation and source describe it, as far as `sync` uses it."""

import math
import re
from datetime import UTC
from urllib.parse import urlencode

from werkzeug import Response
from werkzeug.utils import redirect

from tests.lms.servers import COURSE, TEACHER, Comment, File, Server, as_json

_A = rf"/api/v1/courses/{COURSE}/assignments/(\d+)"
_STEPS = {
    rf"GET /api/v1/courses/{COURSE}": "course",
    rf"GET /api/v1/courses/{COURSE}/sections": "list_sections",
    rf"GET /api/v1/courses/{COURSE}/(?:search_)?users": "roster",
    rf"GET /api/v1/courses/{COURSE}/late_policy": "late_policy",
    r"GET /api/v1/group_categories/(\d+)/groups": "list_groups",
    r"GET /api/v1/groups/(\d+)/users": "members",
    rf"GET {_A}": "describe",
    rf"GET {_A}/submissions": "work",
    rf"GET {_A}/submissions/(\d+)": "read",
    rf"PUT {_A}/submissions/(\d+)": "post",
    rf"POST {_A}/submissions/(\d+)/comments/files": "upload",
    r"GET /api/v1/files/(\d+)/create_success": "uploaded",
    r"GET /files/(\d+)/download": "download",
}
_UNAUTHORIZED = {
    "status": "unauthorized",
    "errors": [{"message": "user not authorized to perform that action"}],
}
_NOT_FOUND = {"errors": [{"message": "The specified resource does not exist."}]}


def _iso(time):
    return time and f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"


class CanvasServer(Server):
    """`late_deduction` is its own late policy, in percent a day."""

    name, late_deduction, most_per_page, sees_one_section = "canvas", 0, 100, False

    @property
    def course_page(self):
        return f"{self.site}/courses/{COURSE}/modules"

    def page_of(self, task):
        return f"{self.site}/courses/{COURSE}/assignments/{task.id}?module_item_id=4"

    def add_attempt(self, record, work):
        record.hand_ins.append(work)

    def add_comment(self, record, comment):
        record.comments.append(comment)

    def _route(self, request):
        asked = f"{request.method} {request.path}"
        found = ((step, re.fullmatch(form, asked)) for form, step in _STEPS.items())
        return next(((step, list(map(int, match.groups()))) for step, match in found if match), ("", []))

    def step_of(self, request):
        return self._route(request)[0]

    def answer(self, request):
        step, numbers = self._route(request)
        if request.headers.get("Authorization") != f"Bearer {self.token}":
            challenge = {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
            return as_json({"errors": [{"message": "Invalid access token."}]}, 401, **challenge)
        if step in ("work", "read", "post", "late_policy") and not self.may_grade:
            return as_json(_UNAUTHORIZED, 403)
        if "/assignments/" in request.path and step:
            task, *people = numbers
            step = step if task in self.assignments else ""
            numbers = [self.assignments.get(task), *map(self.people.get, people)]
        return getattr(self, f"_{step}")(request, *numbers) if step else as_json(_NOT_FOUND, 404)

    def _paged(self, request, items, show=lambda item: item):
        size = min(request.args.get("per_page", 10, int), self.most_per_page)
        page, links = request.args.get("page", 1, int), []
        for relation, number in {"current": page, "next": page + 1}.items():
            query = urlencode({**request.args.to_dict(flat=False), "page": number}, doseq=True)
            links += [f'<{request.base_url}?{query}>; rel="{relation}"'] * (
                (number - 1) * size < max(len(items), 1)
            )
        return as_json(list(map(show, items[(page - 1) * size : page * size])), link=",".join(links))

    def _course(self, request):
        own = {"type": "teacher", "limit_privileges_to_course_section": self.sees_one_section}
        return as_json({"id": COURSE, "name": "STAT 301", "enrollments": [own]})

    def _section_ids(self):
        return {
            name: 50 + at
            for at, name in enumerate(sorted({n for own in self.sections.values() for n in own}))
        }

    def _list_sections(self, request):
        return self._paged(
            request, [{"id": each, "name": name} for name, each in self._section_ids().items()]
        )

    def _roster(self, request):
        ids, states = self._section_ids(), request.args.getlist("enrollment_state[]")
        listed = self.active() if states and "inactive" not in states else list(self.people.values())

        def user(person):
            enrolled = {"type": "StudentEnrollment", "enrollment_state": "active"}
            return {
                "id": person.number,
                "name": f"{person.first} {person.last}",
                "sortable_name": f"{person.last}, {person.first}",
                "sis_user_id": f"00{person.number + 700}",
                "login_id": person.login,
                "email": person.email,
                "enrollments": [
                    enrolled | {"course_section_id": ids[each]} for each in self.sections[person]
                ],
            }

        return self._paged(request, listed, user)

    def _late_policy(self, request):
        policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": self.late_deduction}
        return as_json({"late_policy": policy}) if self.late_deduction else as_json(_NOT_FOUND, 404)

    def _list_groups(self, request, category):
        task = self.assignments[category]
        return self._paged(request, [{"id": task.group_ids[name], "name": name} for name in task.groups])

    def _members(self, request, group):
        ((members,),) = filter(
            None,
            (
                [t.groups[n] for n, each in t.group_ids.items() if each == group]
                for t in self.assignments.values()
            ),
        )
        return self._paged(request, [{"id": person.number} for person in members])

    def _describe(self, request, task):
        def dates(due):
            return {"due_at": _iso(due)} | (
                {"lock_at": _iso(due)} if task.closes and due > task.closes else {}
            )

        overrides = [
            {"student_ids": [person.number], **dates(due)} for person, due in task.extensions.items()
        ]
        overrides += [
            {"course_section_id": self._section_ids()[name], **dates(due)}
            for name, due in task.section_dues.items()
        ]
        described = {
            "id": task.id,
            "course_id": COURSE,
            "name": task.title,
            "points_possible": task.points,
            "grading_type": "points",
            "due_at": _iso(task.due),
            "lock_at": _iso(task.closes),
            "allowed_attempts": -1,
            "group_category_id": None if task.groups is None else task.id,
            "grade_group_students_individually": True,
            "anonymous_grading": task.anonymous,
            "post_manually": task.anonymous,
            "moderated_grading": False,
        }
        extra = {"overrides": overrides} if "overrides" in request.args.getlist("include[]") else {}
        return as_json(described | extra | task.settings)

    def _file(self, file):
        url = f"{self.site}/files/{file.id}/download?download_frd=1"
        return {"id": file.id, "display_name": file.name, "size": len(file.data), "url": url}

    def _submission(self, request, task, person):
        record, due = task.records[person], task.extensions.get(person, task.section_due_of(person))
        work = record.hand_ins[-1] if record.hand_ins else None
        late_by = max((work.at - due).total_seconds(), 0) if work and due else 0
        deducted = None
        if record.grade is not None and late_by and self.late_deduction:
            deducted = min(
                task.points * self.late_deduction / 100 * math.ceil(late_by / 86_400), record.grade
            )
        shown = {
            "assignment_id": task.id,
            "user_id": person.number,
            "attempt": len(record.hand_ins) or None,
            "submitted_at": _iso(work and work.at),
            "submission_type": work and ("online_upload" if work.files else "online_text_entry"),
            "cached_due_date": _iso(due),
            "late": late_by > 0,
            "seconds_late": late_by,
            "excused": record.is_set_aside or None,
            "entered_score": record.grade,
            "points_deducted": deducted,
            "score": record.grade and record.grade - (deducted or 0),
            "grader_id": record.grader,
        }
        if work and work.files:
            shown["attachments"] = list(map(self._file, work.files))
        if "submission_comments" in request.args.getlist("include[]"):
            shown["submission_comments"] = [
                {"id": each.id, "author_id": each.author, "comment": each.text} for each in record.comments
            ]
        return shown

    def _work(self, request, task):
        people = sorted(self.people.values(), key=lambda person: person.number)
        return self._paged(request, people, lambda person: self._submission(request, task, person))

    def _read(self, request, task, person):
        return as_json(self._submission(request, task, person))

    def _post(self, request, task, person):
        form, record = request.form, task.records[person]
        if "submission[posted_grade]" in form:
            is_shared = task.settings.get("grade_group_students_individually") is False
            for member in task.team(person) if is_shared else [person]:
                task.grade_by_hand(member, float(form["submission[posted_grade]"]))
        if form.get("submission[excuse]") == "true":
            record.is_set_aside, record.grade = True, None
        if "comment[text_comment]" in form:
            files = [self.files[int(each)] for each in form.getlist("comment[file_ids][]")]
            record.comments.append(Comment(form["comment[text_comment]"], TEACHER, files))
        return self._read(request, task, person)

    def _upload(self, request, task, person):
        file = File(request.form["name"], b"")
        self.files[file.id] = file
        return as_json({"upload_url": f"{self.store}/upload", "upload_params": {"key": file.id}})

    def _uploaded(self, request, number):
        return as_json(self._file(self.files[number]))

    def _download(self, request, number):
        return redirect(f"{self.store}/files/{number}")

    def answer_as_the_store(self, request):
        if request.method == "GET":
            return super().answer_as_the_store(request)
        if "Authorization" in request.headers:
            return Response("Only one auth mechanism allowed", 400)
        self.files[int(request.form["key"])].data = request.files["file"].read()
        return redirect(f"{self.site}/api/v1/files/{request.form['key']}/create_success", 303)
