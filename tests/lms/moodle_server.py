"""Moodle's web services, answering as Moodle 4.5 was seen to, as far as `sync` uses them."""

import html
import time
from collections import defaultdict
from dataclasses import replace
from urllib.parse import quote

from werkzeug import Response

from tests.lms.servers import COURSE, TEACHER, Comment, File, Server, as_json

_STEPS = {
    "core_course_get_course_module": "module",
    "core_enrol_get_enrolled_users": "roster",
    "gradereport_user_get_grade_items": "gradebook",
    "mod_assign_get_assignments": "describe",
    "mod_assign_list_participants": "participants",
    "mod_assign_get_participant": "dates",
    "mod_assign_get_submissions": "work",
    "mod_assign_get_user_flags": "flags",
    "mod_assign_get_grades": "list_grades",
    "mod_assign_get_submission_status": "read",
    "mod_assign_save_grade": "post",
}
# A page's address has the number of the course module, which is not the assignment's.
_MODULES = 100_000


def _seconds(at):
    return int(at.timestamp()) if at else 0


def error(code, message):
    return as_json({"exception": "core\\exception\\moodle_exception", "errorcode": code, "message": message})


class MoodleServer(Server):
    """It stands in a folder of its site. Sections are groups, and a section's due date is an override."""

    name, token = "moodle", "fedcba9876543210" * 2

    def __init__(self):
        super().__init__()
        self._drafts = defaultdict(list)

    @property
    def course_page(self):
        return f"{self.site}/moodle/course/view.php?id={COURSE}#section-2"

    def page_of(self, task):
        return f"{self.site}/moodle/mod/assign/view.php?id={_MODULES + task.id}&action=grading"

    def add_attempt(self, record, work):
        """Only reopening begins another attempt."""
        if work.state == "reopened":
            record.earlier[len(record.hand_ins) - 1] = replace(record)
            record.grade, record.comments = None, []
        record.hand_ins = [*(record.hand_ins if work.state == "reopened" else record.hand_ins[:-1]), work]

    def add_comment(self, record, comment):
        for old in record.comments:
            comment = replace(comment, text=old.text + comment.text, files=old.files + comment.files)
        record.comments = [comment]

    def step_of(self, request):
        script = request.path.removeprefix("/moodle/webservice/").partition("/")[0]
        others = {"pluginfile.php": "download", "upload.php": "upload"}
        return others.get(script) or _STEPS.get(request.form.get("wsfunction"), "")

    def answer(self, request):
        step, form = self.step_of(request), request.form
        if not step or not request.path.startswith("/moodle/webservice/"):
            return Response("<h1>Not Found</h1>", 404)
        if step in ("download", "upload"):
            if form.get("token") != self.token:
                return as_json({"error": "Invalid token - token not found", "errorcode": "invalidtoken"})
            return getattr(self, f"_{step}")(request)
        if form.get("wstoken") != self.token:
            return error("invalidtoken", "Invalid token - token not found")
        if not self.may_grade and step in ("work", "flags", "list_grades"):
            warning = {
                "item": "assignment",
                "warningcode": "1",
                "message": "No access rights in module context",
            }
            return as_json({"assignments": [], "warnings": [warning]})
        if not self.may_grade and step == "post":
            return error(
                "nopermissions", "Sorry, but you do not currently have permissions to do that (Grade)."
            )
        numbers = (
            form.get(key, type=int) for key in ("assignid", "assignmentid", "assignmentids[0]", "cmid")
        )
        number = next(filter(None, numbers), 0)
        task = self.assignments.get(number - _MODULES * (step == "module"))
        if number and not task:
            return error("invalidrecord", "Can't find data record in database.")
        return as_json(getattr(self, f"_{step}")(form, task, self.people.get(form.get("userid", type=int))))

    def _module(self, form, task, _):
        methods = [{"area": "submissions", "method": task.settings.get("method")}]
        return {
            "cm": {"course": COURSE, "modname": "assign", "instance": task.id, "advancedgrading": methods}
        }

    def _describe(self, form, *_):
        on = [
            {"plugin": p, "subtype": "assignfeedback", "name": "enabled", "value": "1"}
            for p in ("comments", "file")
        ]
        assignments = [
            {
                "id": task.id,
                "name": html.escape(task.title),
                "duedate": _seconds(task.due),
                "cutoffdate": _seconds(task.closes),
                "grade": task.points,
                "teamsubmission": int(task.groups is not None),
                "blindmarking": int(task.anonymous),
                "revealidentities": 0,
                "attemptreopenmethod": "manual",
                "maxattempts": -1,
                "markingworkflow": 0,
                "configs": on,
            }
            | task.settings
            for task in self.assignments.values()
        ]
        return {"courses": [{"id": COURSE, "assignments": assignments}], "warnings": []}

    def _roster(self, form, *_):
        options = {form[f"options[{n}][name]"]: form[f"options[{n}][value]"] for n in range(4)}
        people = self.active() if options["onlyactive"] == "1" else self.people.values()
        users = [{"id": TEACHER, "username": "teacher", "fullname": "A Teacher"}] + [
            {
                "id": person.number,
                "fullname": f"{person.first} {person.last}",
                "email": person.email,
                "groups": [{"name": html.escape(name)} for name in self.sections[person]],
            }
            for person in people
        ]
        return users[int(options["limitfrom"]) :][: int(options["limitnumber"])]

    def _participants(self, form, task, _):
        groups = {person: name for name, members in (task.groups or {}).items() for person in members}
        return [
            {"id": person.number, "fullname": "Participant" if task.anonymous else person.last}
            | ({"groupid": task.group_ids[name], "groupname": html.escape(name)} if name else {})
            for person in self.people.values()
            for name in [groups.get(person)]
        ]

    def _dates(self, form, task, person):
        return {"duedate": _seconds(task.section_due_of(person)), "cutoffdate": _seconds(task.closes)}

    def _plugin(self, files):
        listed = [
            {
                "filename": file.name,
                "filepath": "/",
                "filesize": len(file.data),
                "fileurl": f"{self.site}/moodle/webservice/pluginfile.php/{file.id}/{quote(file.name)}",
                "timemodified": file.id,
            }
            for file in files
        ]
        return {"type": "file", "fileareas": [{"files": listed}]}

    def _submission(self, task, person, attempt):
        work, group = task.records[person].hand_ins[attempt], task.group_of(person)
        return {
            "userid": person.number if task.groups is None else 0,
            "groupid": task.group_ids[group] if group else 0,
            "attemptnumber": attempt,
            "timemodified": _seconds(work.at),
            "status": work.state,
            "plugins": [self._plugin(work.files), {"type": "comments"}],
        }

    def _listing(self, task, key, items):
        none = [{"item": "assignment", "warningcode": "3", "message": "None found"}]
        return {
            "assignments": [{"assignmentid": task.id, key: items}] * bool(items),
            "warnings": none * (not items),
        }

    def _work(self, form, task, _):
        latest = (
            self._submission(task, p, len(r.hand_ins) - 1) for p, r in task.records.items() if r.hand_ins
        )
        return self._listing(
            task, "submissions", list({(e["userid"], e["groupid"]): e for e in latest}.values())
        )

    def _flags(self, form, task, _):
        flags = [
            {"userid": p.number, "extensionduedate": _seconds(due)} for p, due in task.extensions.items()
        ]
        return self._listing(task, "userflags", flags)

    def _grade(self, person, record):
        grade = -1 if record.grade is None else record.grade
        return {"userid": person.number, "grade": f"{grade:.5f}", "timemodified": 1}

    def _list_grades(self, form, task, _):
        return self._listing(
            task, "grades", [self._grade(*each) for each in task.records.items() if each[1].grader]
        )

    def _feedback_plugins(self, record):
        (comment,) = record.comments or [Comment("", TEACHER)]
        text = {"type": "comments", "editorfields": [{"name": "comments", "text": comment.text, "format": 1}]}
        return [text, self._plugin(comment.files)]

    def _read(self, form, task, person):
        record, end = task.records[person], max(_seconds(task.closes), _seconds(task.extensions.get(person)))
        status = {"lastattempt": {"caneditowner": not task.closes or end > time.time()}}
        if record.hand_ins:
            key = "submission" if task.groups is None else "teamsubmission"
            status["lastattempt"][key] = self._submission(task, person, len(record.hand_ins) - 1)
        if record.comments or (record.grade is not None and not task.anonymous):
            status["feedback"] = {
                "grade": self._grade(person, record),
                "plugins": self._feedback_plugins(record),
            }
        status["previousattempts"] = [
            {
                "attemptnumber": attempt,
                "submission": self._submission(task, person, attempt),
                "grade": self._grade(person, old),
                "feedbackplugins": self._feedback_plugins(old),
            }
            for attempt, old in record.earlier.items()
        ]
        return status

    def _gradebook(self, form, _, person):
        items = [
            {"cmid": _MODULES + task.id, "gradeisoverridden": task.records[person].is_set_aside}
            for task in self.assignments.values()
        ]
        return {"usergrades": [{"gradeitems": items}]}

    def _post(self, form, task, person):
        """A grade that Moodle does not like is dropped in silence."""
        record, grade = task.records[person], float(form["grade"])
        if 0 <= grade <= task.points and not record.is_set_aside:
            task.grade_by_hand(person, grade)
        files = self._drafts[int(form["plugindata[files_filemanager]"])]
        record.comments = [Comment(form["plugindata[assignfeedbackcomments_editor][text]"], TEACHER, files)]
        if task.settings.get("attemptreopenmethod") == "automatic":
            task.hand_in(person, {}, state="reopened")

    def _upload(self, request):
        (sent,) = request.files.values()
        file = File(sent.filename, sent.read())
        draft, self.files[file.id] = int(request.form["itemid"]) or file.id, file
        self._drafts[draft].append(file)
        return as_json([{"filearea": "draft", "filename": file.name, "itemid": draft}])

    def _download(self, request):
        return Response(self.files[int(request.path.split("/")[-2])].data)
