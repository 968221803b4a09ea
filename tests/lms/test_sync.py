"""`pcagrade sync`, against a Canvas and a Moodle on loopback."""

import json
import os
import pty
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from werkzeug import Response
from werkzeug.utils import redirect

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.lms import moodle_service, web
from pcagrade.lms.addresses import Address, address_of
from pcagrade.workflow.deciding import set_mark
from pcagrade.workflow.exporting import export_sheet
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.opening import open_release
from pcagrade.workflow.progress import unseen
from pcagrade.workflow.releasing import course_roster, release_assignment
from pcagrade.workflow.repeating import release_resit
from pcagrade.workflow.totalling import write_totals
from pcagrade.workflow.update import Running
from tests.lms.canvas_server import CanvasServer
from tests.lms.moodle_server import MoodleServer, error
from tests.lms.samples import (
    ADA,
    CLASS,
    SEAN,
    ZOE,
    Attempt,
    grades_in,
    notebook,
    people,
    write_download,
    write_sheet,
)
from tests.lms.servers import CUT_AFTER, CUT_BEFORE, FAR_AHEAD, OTHER_TEACHER, SILENCE, as_json
from tests.support import BIN, edit, model_code, new_course, paper_of, result_of, write

BERLIN = ZoneInfo("Europe/Berlin")
DUE = datetime(2026, 10, 5, 23, 59, tzinfo=BERLIN)
LATE = '[late]\ndue = 2026-10-05T23:59:00\ntimezone = "Europe/Berlin"\npenalty_per_day = 0.1\n'
SERVERS = {"canvas": CanvasServer, "moodle": MoodleServer}
only_canvas = pytest.mark.parametrize("lms", ["canvas"], indirect=True)
only_moodle = pytest.mark.parametrize("lms", ["moodle"], indirect=True)


@dataclass
class Week:
    """An assignment out of 5 here and of 10 in the LMS."""

    lms: object
    task: object
    root: Path

    def sync(self, *options, **more):
        self.lms.asked.clear()
        return self.lms.sync(self.root, "pca", *options, **more)

    def id(self, person):
        return person.id_in(self.lms.name)

    def work(self, person, parts=5):
        return {
            "pca.ipynb": notebook(*list(model_code(paper_of(self.root, self.id(person))).values())[:parts])
        }

    def hand_in(self, person, parts=5, at=DUE, **more):
        self.task.hand_in(person, self.work(person, parts), at, **more)

    def mark(self, person, points):
        set_mark(Course(self.root), "pca", self.id(person), "total_variance", str(points), None)

    def set(self, line):
        edit(self.root / "assignments/pca.toml", "title", f"{line}\ntitle")

    def clone(self, name):
        """As on CI: with no secret, and none of what `sync` has stored."""
        left_out = shutil.ignore_patterns("secret.key", "records", "results", ".pcagrade")
        return Week(
            self.lms, self.task, shutil.copytree(self.root, self.root.with_name(name), ignore=left_out)
        )

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


@pytest.fixture(params=SERVERS)
def lms(request, monkeypatch):
    monkeypatch.setattr(web, "PAUSES", (0, 0))
    with SERVERS[request.param]() as server:
        server.enrol(*CLASS, sections=["Monday"])
        yield server
        assert not any(server.token.encode() in sent for sent in server.elsewhere)


def new_week(lms, root, settings="", **facts):
    week = Week(lms, lms.assignment("PCA", 10, DUE, **facts), new_course(root, ["spectrum"], settings + LATE))
    lms.connect(root, pca=week.task)
    return week


@pytest.fixture(scope="module")
def first_runs(tmp_path_factory):
    return tmp_path_factory.mktemp("released")


@pytest.fixture
def week(lms, tmp_path, first_runs):
    """As the first run leaves it."""
    if not (first_runs / lms.name).exists():
        assert "pca.ipynb, pca.kit and the wheel" in new_week(lms, first_runs / lms.name).sync()
    root = shutil.copytree(first_runs / lms.name, tmp_path / "course", ignore=shutil.ignore_patterns("*.whl"))
    week = Week(lms, lms.assignment("PCA", 10, DUE), root)
    lms.connect(root, pca=week.task)
    lms.asked.clear()
    return week


def test_a_week_gives_the_grades_that_files_give(week, tmp_path):
    lms, task, late = week.lms, week.task, DUE + timedelta(days=1, minutes=5)
    week.hand_in(ADA, 4)
    week.hand_in(ZOE, at=late)
    task.hand_in(SEAN, {"pca.pdf": b"%PDF"}, DUE)
    before = week.files()
    assert "To post: 2." in week.sync("--dry-run", "--yes") and week.files() == before
    assert "Nothing was posted" in week.sync(typed="n\n") and "Nothing was posted" in week.sync()
    assert task.grades() == {}
    assert f"so not posted:\n  {week.id(SEAN)}: held" in week.sync(typed="y\n")
    assert task.grades() == {"ada": 8, "zoe_n": 8} and task.comments(SEAN) == []
    page = week.root / "results/pca/students" / week.id(ADA) / "feedback.html"
    assert list(task.feedback(ADA).values()) == [page.read_bytes()]
    before = week.files()
    assert "has 2 grades already. To post: nothing." in week.sync("--yes") and week.files() == before
    assert not {"download", "post"} & set(lms.asked)
    assert not any(lms.token.encode() in data for data in before.values())

    course = Course(new_course(tmp_path / "files", ["spectrum"], LATE))
    attempts = [
        Attempt(ADA, week.work(ADA, 4), DUE.replace(tzinfo=None)),
        Attempt(ZOE, week.work(ZOE), late.replace(tzinfo=None), late=True),
        Attempt(SEAN, {"pca.pdf": b"%PDF"}),
    ]
    sheet = write_sheet(lms.name, tmp_path / "sheet.csv", points=10)
    release_assignment(course, "pca", course_roster(course, sheet, None), 1)
    times = write(
        tmp_path / "times.csv", "id,time\n" + "".join(f"{week.id(a.person)},{a.at}\n" for a in attempts)
    )
    download = write_download(lms.name, tmp_path / "all.zip", attempts)
    grade_class(course, "pca", Running(processes=1), download, times=times)
    export_sheet(course, "pca", lms.name, sheet, tmp_path / "filled.csv", None)
    filled = grades_in(lms.name, (tmp_path / "filled.csv").read_bytes())
    assert {login: float(grade) for login, grade in filled.items() if grade} == task.grades()
    # What came by `sync` can go back by file.
    done = export_sheet(Course(week.root), "pca", lms.name, sheet, tmp_path / "again.csv", None)
    assert grades_in(lms.name, done.files[0].read_bytes()) == filled and "cannot" not in " ".join(done.notes)


def test_own_due_dates_count_and_a_new_hand_in_alone_is_fetched(week):
    week.task.extend(ADA, DUE + timedelta(days=3))
    week.lms.enrol(ZOE, sections=["Thursday"])
    week.task.section_due("Thursday", DUE + timedelta(days=1))
    for person in CLASS:
        week.hand_in(person, at=DUE + timedelta(days=2))
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "zoe_n": 9, "sobrien": 8}
    week.task.extend(SEAN, DUE + timedelta(days=2))
    week.hand_in(ADA, 3, at=DUE + timedelta(days=3))
    week.sync("--yes")
    assert week.task.grades() == {"ada": 6, "zoe_n": 9, "sobrien": 10}
    assert (week.lms.asked.count("download"), week.lms.asked.count("post")) == (1, 2)


def test_nothing_goes_to_a_student_who_can_still_hand_in(week):
    week.hand_in(ADA)
    week.hand_in(ZOE)
    week.task.extend(ZOE, FAR_AHEAD)
    week.task.closes = None
    assert "can be handed in again" in week.sync("--yes") and week.task.grades() == {}
    week.task.closes = DUE
    if week.lms.name == "canvas":
        week.task.settings["overrides"] = []
        week.task.extend(ZOE, DUE + timedelta(days=1))
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10} and week.task.feedback(ZOE) == {}
    week.set("post_while_open = true")
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "zoe_n": 10}


def test_what_a_person_set_stays_and_what_we_set_moves_from_any_clone(week):
    task = week.task
    for person in CLASS:
        week.hand_in(person)
    task.comment_by_hand(ADA, "<p>Neat.</p>", {"notes.txt": b"See me"})
    task.grade_by_hand(SEAN, 10)
    assert "feedback only" in week.sync("--yes")
    task.grade_by_hand(ZOE, 7)
    clone = week.clone("clone")
    assert f"{week.id(ZOE)} (7 there, 10 here)" in clone.sync("--yes") and "post" not in week.lms.asked
    for person in CLASS:
        clone.mark(person, 0)
    clone.sync("--yes")
    assert task.grades() == {"ada": 8, "zoe_n": 7, "sobrien": 10}
    assert (
        "".join(task.comments(ADA)).count("<p>Neat.</p>") == 1
        and task.feedback(ADA)["notes.txt"] == b"See me"
    )
    assert task.comments(ADA)[-1].count("pcagrade") == 1
    # The first copy has not heard of the mark, and must not undo it.
    assert "this copy of the course lacks" in week.sync("--yes") and task.grades()["ada"] == 8
    task.grade_by_hand(ADA, None)
    assert "set or removed" in clone.sync("--yes") and "ada" not in task.grades()


def test_the_lms_is_read_again_just_before_each_post(week):
    for person in CLASS:
        week.hand_in(person)

    def meanwhile():
        week.task.grade_by_hand(ZOE, 1, OTHER_TEACHER)
        week.hand_in(SEAN, 1, at=DUE + timedelta(minutes=1))

    week.lms.fail("post", meanwhile)
    assert "Handed in again just now" in week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "zoe_n": 1}


def test_those_who_are_excused_on_either_side_get_no_score(week):
    edit(week.root / "assignments/pca.toml", "[late]\n", f'[late]\nexcused = ["{week.id(ZOE)}"]\n')
    week.hand_in(ADA)
    week.hand_in(ZOE)
    week.task.set_aside(ADA)
    printed = week.sync("--yes")
    assert "Excused, locked or overridden" in printed and week.task.grades() == {}
    assert week.task.records[ZOE].is_set_aside == (week.lms.name == "canvas") != ("Exempt them" in printed)


def test_the_roster_follows_the_lms_through_every_page(week, monkeypatch):
    week.lms.most_per_page = 2
    monkeypatch.setattr(moodle_service, "PAGE_SIZE", 2)
    first, second = people(2)
    week.lms.enrol(first, sections=["R&D"])
    week.lms.drop(ZOE)
    printed = week.sync()
    assert f"New: {week.id(first)}.\nDropped: {week.id(ZOE)}." in printed and "the new pca.kit" in printed
    students = open_release(Course(week.root), "pca").roster.students
    assert [(each.sections, each.has_dropped) for each in students] == [
        *((("Monday",), person is ZOE) for person in CLASS),
        (("R&D",), False),
    ]
    week.lms.enrol(second)
    week.task.hand_in(second, week.work(ADA), DUE)
    week.hand_in(first)
    printed = week.clone("clone").sync("--yes")
    assert (
        "has no secret.key" in printed
        and "Dropped" not in printed
        and week.task.grades() == {first.login: 10}
    )


@only_canvas
def test_a_course_keeps_the_ids_of_its_own_roster(lms, tmp_path):
    week = new_week(lms, tmp_path)
    roster = write(tmp_path / "roster.csv", "id\n" + "".join(f"{person.email}\n" for person in CLASS))
    release_assignment(Course(tmp_path), "pca", course_roster(Course(tmp_path), roster, None), 1)
    week.task.hand_in(
        ADA, {"a.py": "\n".join(model_code(paper_of(tmp_path, ADA.email)).values()).encode()}, DUE
    )
    assert "New" not in week.sync("--yes").partition("Fetched")[0]
    assert week.task.grades() == {"ada": 10} and result_of(tmp_path, ADA.email)["score"] == 5


@only_moodle
def test_a_file_over_the_limits_is_held_without_being_downloaded(week):
    edit(week.root / "assignments/pca.toml", "[late]\n", "[files]\narchive_mb = 0.01\n[late]\n")
    week.task.hand_in(ADA, week.work(ADA) | {"data.csv": bytes(20_000)}, DUE)
    week.task.hand_in(ZOE, {}, DUE)
    printed = week.sync("--yes")
    assert "over the limit of 0.01 MB" in printed and "Only text or a link" in printed
    assert week.lms.asked.count("download") <= 1 and week.task.grades() == {}


@only_moodle
def test_another_assignments_work_is_refused(week):
    for person in CLASS:
        week.task.hand_in(person, {"a.ipynb": notebook("pcagrade.start('svd')\nslope = 2")}, DUE)
    assert "is for svd, not pca" in week.sync("--yes", expect=2) and not (week.root / "records").exists()


def test_a_bad_token_a_missing_permission_and_a_login_page_each_get_one_line(week):
    lms = week.lms
    assert "Give your" in week.sync(token="", expect=2)
    assert "not a" in week.sync(token=f"{lms.token}\nX: y", expect=2) and lms.asked == []
    assert "wrong, has expired" in week.sync(token="f" * 32, expect=2)
    lms.fail("roster", Response("<html>Log in</html>"))
    assert "login or maintenance page" in week.sync(expect=2)
    echo = f"Down for repair, {lms.token}"
    lms.fail("work", as_json({"errors": [{"message": echo}]}) if lms.name == "canvas" else error("x", echo))
    assert "Down for repair, [token]" in week.sync(expect=2)
    lms.may_grade = False
    (line,) = week.sync(expect=2).splitlines()
    assert "does not permit" in line and "teacher" in line


@only_canvas
def test_a_busy_or_shaky_server_is_waited_for(week, monkeypatch):
    lms, pauses = week.lms, []
    monkeypatch.setattr(web, "sleep", pauses.append)
    monkeypatch.setattr(web, "PAUSES", (1, 2))
    week.hand_in(ADA)
    lms.fail("roster", Response("", 503), times=2)
    lms.fail("work", CUT_AFTER)
    lms.fail("post", Response("", 429, {"Retry-After": "7"}))
    lms.fail("post", Response("403 Forbidden (Rate Limit Exceeded)", 403))
    week.sync("--yes")
    assert (
        pauses == [1, 2, 1, 7, 2] and week.task.grades() == {"ada": 10} and len(week.task.comments(ADA)) == 1
    )
    monkeypatch.setattr(web, "TIMEOUTS", (5, 0.05))
    lms.fail("", SILENCE, times=3)
    assert "did not answer in time. Run the command again" in week.sync(expect=1)


@pytest.mark.parametrize(
    ("lms", "fault"),
    [("canvas", CUT_BEFORE), ("canvas", CUT_AFTER), ("moodle", CUT_AFTER), ("moodle", as_json(None))],
    ids=["before", "after", "after, in Moodle", "ignored"],
    indirect=["lms"],
)
def test_a_post_that_goes_wrong_is_neither_lost_nor_doubled(week, fault):
    week.hand_in(ADA)
    week.hand_in(ZOE)
    week.lms.fail("post", fault)
    printed = week.sync("--yes", expect=int(fault != CUT_AFTER))
    assert week.lms.asked.count("post") == 2 and ("Failed" in printed) == (fault != CUT_AFTER)
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "zoe_n": 10}
    assert ["".join(week.task.comments(each)).count("pcagrade") for each in (ADA, ZOE)] == [1, 1]


@only_moodle
def test_a_token_that_expires_while_posting_stops_the_run(week):
    week.hand_in(ADA)
    week.hand_in(ZOE)
    old = week.lms.token
    week.lms.fail("upload", lambda: setattr(week.lms, "token", "e" * 32), after=1)
    printed = week.sync("--yes", expect=2, token=old)
    assert "Posted 1 grade" in printed and "has expired" in printed
    assert "has 1 grade already. To post: 1." in week.sync("--yes") and len(week.task.grades()) == 2


@pytest.mark.parametrize(
    ("lms", "fault"),
    [
        ("moodle", as_json({"errorcode": "invalidtoken"})),
        ("moodle", Response("", 404)),
        ("canvas", Response("{")),
    ],
    ids=["an error as 200", "gone", "cut"],
    indirect=["lms"],
)
def test_a_download_that_fails_is_nobodys_zero_nor_their_old_grade(week, fault):
    week.hand_in(ADA, 1, at=DUE - timedelta(days=1))
    week.sync()
    week.hand_in(ADA)
    week.hand_in(ZOE)
    fault.headers["Content-Length"] = 99 if fault.data == b"{" else len(fault.data)
    week.lms.fail("download", fault)
    assert "Could not be fetched" in week.sync("--yes", expect=1) and week.task.grades() == {"zoe_n": 10}
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "zoe_n": 10}


def test_work_that_cannot_be_fetched_is_no_zero_in_the_totals(week):
    week.hand_in(ADA)
    week.lms.fail("download", Response("", 404))
    week.sync("--yes", expect=1)
    (ada, *_) = write_totals(Course(week.root), week.root / "term.csv").totals
    assert (ada.student.id, ada.percent, ada.notes) == (week.id(ADA), None, "pca: held")
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10}


@only_moodle
def test_a_redirect_does_not_take_the_token_along(week):
    week.hand_in(ADA)
    week.lms.fail("work", redirect(f"{week.lms.store}/files/1", 307))
    assert "the token was not sent there" in week.sync(expect=2) and week.lms.elsewhere == []
    (file,) = week.task.records[ADA].hand_ins[0].files
    week.lms.fail("download", redirect(f"{week.lms.store}/files/{file.id}", 303))
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10} and len(week.lms.elsewhere) == 1


@only_canvas
def test_the_token_is_typed_unseen_is_kept_from_students_and_a_kill_doubles_nothing(week):
    lms, snooping = (
        week.lms,
        "import os\ntotal_variance = str(os.environ)\nk_needed = open('/proc/%d/environ').read()",
    )
    week.hand_in(ZOE)
    command = [BIN / "pcagrade", "sync", "pca", "--yes", "--jobs", "1"]
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        command, cwd=week.root, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as typed:
        week.task.hand_in(ADA, {"a.py": (snooping % typed.pid).encode()}, DUE)
        lms.fail("post", lambda: typed.send_signal(signal.SIGKILL))
        os.close(theirs)
        shown = b""
        while b"(not shown)" not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, f"{lms.token}\n".encode())
        with suppress(OSError):
            while more := os.read(ours, 1000):
                shown += more
    os.close(ours)
    assert typed.returncode == -signal.SIGKILL and b"To post: 2" in shown and lms.token.encode() not in shown
    parts = result_of(week.root, "ada")["parts"]
    assert (
        "PermissionError" in json.dumps(parts["k_needed"]) and "environ(" in parts["total_variance"]["answer"]
    )
    assert not any(lms.token.encode() in data for data in week.files().values())
    week.sync("--yes")
    assert week.task.grades() == {"ada": 0, "zoe_n": 10}
    assert [len(week.task.comments(each)) for each in (ADA, ZOE)] == [1, 1]
    assert sum(log.read_text().count('"returned"') for log in week.root.glob("records/pca/log/*")) == 2


def test_late_work_never_gets_both_penalties(week):
    week.lms.late_deduction, week.task.settings["gradepenalty"] = 20, 1
    week.hand_in(ADA)
    week.hand_in(ZOE, at=DUE + timedelta(hours=1))
    assert "Turn one of them off" in week.sync("--yes") and week.task.grades() == {"ada": 10}
    edit(week.root / "assignments/pca.toml", "penalty_per_day = 0.1", "")
    assert "less the LMS's late penalty" in week.sync("--yes") and week.task.grades()["zoe_n"] == 10
    assert "To post: nothing" in week.clone("clone").sync("--yes")


@only_canvas
def test_canvas_tells_a_persons_grade_from_its_own_zero_and_from_a_students_comment(week):
    week.task.grade_by_hand(ADA, 0, grader=None)
    week.hand_in(ADA)
    week.hand_in(SEAN, 0)
    week.hand_in(SEAN, 1)
    week.sync("--yes")
    week.hand_in(ZOE)
    week.task.grade_by_hand(ZOE, 2)
    week.task.comment_by_hand(ZOE, week.task.comments(SEAN)[0], author=ZOE.number)
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "sobrien": 2, "zoe_n": 2}


@only_canvas
def test_a_token_that_sees_one_section_drops_nobody(week):
    week.lms.sees_one_section = True
    week.lms.drop(ZOE)
    assert "Dropped" not in week.sync()


@only_moodle
def test_moodles_drafts_and_reopened_work_wait(week):
    week.hand_in(ADA, state="draft")
    week.hand_in(ZOE, 1, at=DUE - timedelta(days=1))
    week.sync()
    week.task.hand_in(ZOE, {}, state="reopened")
    printed = week.sync("--yes")
    assert "as a draft" in printed and "as reopened" in printed and week.task.grades() == {}
    week.hand_in(ADA)
    week.hand_in(ZOE)
    week.sync("--yes")
    assert week.task.grades() == {"ada": 10, "zoe_n": 10}


@only_moodle
def test_moodle_reopening_work_as_it_is_graded_holds_nobody(week):
    week.task.settings["attemptreopenmethod"] = "automatic"
    week.hand_in(ADA)
    week.sync("--yes")
    assert "has 1 grade already. To post: nothing" in week.sync("--yes")


def test_a_groups_work_is_fetched_once_and_each_member_gets_its_grade(lms, tmp_path):
    groups = {"R&D": [ADA, ZOE], "Owls": [SEAN]}
    week = new_week(
        lms, tmp_path / "course", "groups = true\n", groups=groups, grade_group_students_individually=False
    )
    week.sync()
    assert week.work(ADA) == week.work(ZOE) != week.work(SEAN)
    week.hand_in(ZOE, 4)
    week.task.extend(ZOE, FAR_AHEAD)
    assert "can be handed in again" in week.sync("--yes") and lms.asked.count("download") == 1
    assert week.task.grades() == {}
    week.task.extensions.clear()
    week.sync("--yes")
    assert week.task.grades() == {"ada": 8, "zoe_n": 8} and b"Zo\xc3\xab" in next(
        iter(week.task.feedback(ZOE).values())
    )
    week.mark(ZOE, 0)
    week.sync("--yes")
    assert week.task.grades() == {"ada": 6, "zoe_n": 6} and "To post: nothing" in week.sync("--yes")
    week.task.grade_by_hand(ZOE, 9)
    week.mark(ADA, 1)
    week.sync("--yes")
    # Canvas would give Ada's grade to both.
    assert week.task.grades() == {"ada": 6 if lms.name == "canvas" else 8, "zoe_n": 9}


@only_moodle
def test_nobody_gets_a_grade_for_the_work_of_another_group_or_of_all_who_have_none(lms, tmp_path):
    week = new_week(lms, tmp_path, "groups = true\n", groups={"Owls": [ADA]})
    week.sync()
    week.hand_in(ADA)
    week.hand_in(ZOE)
    assert "all who are in no group" in week.sync(expect=1)
    week.task.groups = {"Ravens": [ADA, SEAN]}
    del week.task.records[ADA], week.task.records[ZOE]
    assert "as when a member has moved" in week.sync("--yes") and week.task.grades() == {}


@only_canvas
def test_a_clone_with_no_records_of_earlier_work_spends_no_slip_day_twice_and_a_resit_stays_small(week):
    edit(week.root / "course.toml", "# slip_days = 3", "slip_days = 1")
    write(
        week.root / "assignments/next.toml",
        (week.root / "assignments/pca.toml").read_text().replace("-05T", "-12T"),
    )
    later = week.lms.assignment("Next", 10, DUE + timedelta(days=7))
    week.lms.connect(week.root, next=later)
    week.hand_in(ADA, at=DUE + timedelta(hours=1))
    week.sync("--yes")
    week.lms.sync(week.root, "next")
    work = notebook(*model_code(paper_of(week.root, "ada", "next")).values())
    later.hand_in(ADA, {"next.ipynb": work}, later.due + timedelta(hours=1))
    assert "an earlier assignment" in week.lms.sync(week.clone("clone").root, "next", "--yes")
    week.lms.sync(week.root, "next", "--yes")
    assert (week.task.grades(), later.grades()) == ({"ada": 10}, {"ada": 9})
    release_resit(Course(week.root), "pca", ["zoe_n"], None, unseen)
    week.lms.connect(week.root, **{"pca-resit": week.lms.assignment("Resit")})
    assert "with 1 student." in week.lms.sync(week.root, "pca-resit")


@only_moodle
def test_anonymous_work_keeps_a_persons_grade_too(week):
    week.task.anonymous = True
    week.hand_in(ADA)
    week.hand_in(ZOE)
    week.task.grade_by_hand(ZOE, 3)
    assert "hides the grades" in week.sync("--yes") and week.task.grades() == {"ada": 10, "zoe_n": 3}


@pytest.mark.parametrize(
    ("lms", "settings", "cure"),
    [
        ("canvas", {"grading_type": "pass_fail"}, "Give it points"),
        ("canvas", {"moderated_grading": True}, "moderated grading"),
        ("canvas", {"groups": {}}, "groups = true"),
        ("moodle", {"grade": -2, "configs": []}, "type to Point, and turn on Feedback comments"),
        ("moodle", {"method": "rubric"}, "Simple direct grading"),
        ("moodle", {"markingworkflow": 1}, "marking workflow"),
    ],
    indirect=["lms"],
)
def test_an_assignment_that_cannot_take_our_grades_is_refused_at_once(lms, tmp_path, settings, cure):
    assert cure in new_week(lms, tmp_path, **settings).sync(expect=2) and not (tmp_path / "released").exists()


CANVAS, MOODLE = "https://canvas.example.edu", "https://example.edu/courses/moodle"


@pytest.mark.parametrize(
    ("course", "assignment", "meant"),
    [
        (f"{CANVAS}/courses/12", 345, Address("Canvas", CANVAS, 12, 345)),
        (
            f" {CANVAS}/courses/12/assignments#top",
            f"{CANVAS}/courses/12/gradebook/speed_grader?assignment_id=345&student_id=6",
            Address("Canvas", CANVAS, 12, 345),
        ),
        (
            f"{MOODLE}/course/view.php?lang=en&id=12",
            f"{MOODLE}/mod/assign/view.php?id=345",
            Address("Moodle", MOODLE, 12, 345),
        ),
        (None, 345, "set lms_course"),
        (CANVAS, 345, "set lms_course"),
        ("https://me:secret@canvas.example.edu/courses/12", 345, "set lms_course"),
        ("http://canvas.example.edu/courses/12", 345, "https"),
        ("http://127.0.0.1.example.edu/courses/12", 345, "https"),
        ("https://canvas.example.edu:port/courses/12", 345, "valid https"),
        (f"{CANVAS}/courses/12", None, "set lms_assignment"),
        (f"{CANVAS}/courses/12", f"{CANVAS}/courses/11/assignments/345", "in this course"),
    ],
)
def test_addresses_are_read_as_a_browser_shows_them(course, assignment, meant):
    if isinstance(meant, Address):
        assert address_of(course, assignment, "pca.toml") == meant
    else:
        with pytest.raises(InputError, match=meant):
            address_of(course, assignment, "pca.toml")
