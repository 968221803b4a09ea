"""Groups, sections, slip days, drops, resits, totals and next term, each at its edges."""

import shutil
from datetime import datetime

import pytest

from pcagrade.course.folder import Course
from pcagrade.roster.people import read_roster
from tests.lms.samples import Participant, Person, write_worksheet
from tests.support import (
    append,
    edit,
    hand_in,
    new_course,
    paper_of,
    pcagrade,
    refusal,
    result_of,
    rows_of,
    scores,
    write,
)
from tests.test_guides import follow

ROSTER = "id,section,group\nada,Tue,One\nbob,Fri,one\ncy,Tue and Fri,\ndee,Tue,\n"
LATE = '[late]\ndue = 2026-10-{:02}T12:00:00\ntimezone = "UTC"\npenalty_per_day = 0.2\n'


def assignment(root, name, settings="", roster=ROSTER):
    """Five points, of which `k_needed` is one."""
    write(
        root / f"assignments/{name}.toml",
        f'title = "{name}"\nexercises = [{{ name = "spectrum" }}]\n{settings}',
    )
    return pcagrade("release", name, "--roster", write(root / "roster.csv", roster), cwd=root).stdout


def work(root, name, student, of=None, folder="in", **changes):
    """`of` is whose numbers it answers."""
    path = hand_in(root, of or student, f"{folder}-draft", name, **changes)
    return write(root / f"{folder}-{name}/{student}.py", path.read_bytes())


def grade(root, name, folder="in", **days):
    """Each of `days` is the day of October on which that student handed in."""
    times = write(
        root / "times.csv", "id,time\n" + "".join(f"{s},2026-10-{d:02} 11:00\n" for s, d in days.items())
    )
    return pcagrade("grade", name, f"{folder}-{name}", *["--times", times] * bool(days), cwd=root).stdout


def numbers(root, student, name="hw"):
    return paper_of(root, student, name).variants["spectrum"].digest


def totals(root):
    pcagrade("totals", "--out", "term.csv", cwd=root)
    return {row["id"]: (row["total"], row["notes"]) for row in rows_of(root / "term.csv")}


@pytest.fixture
def root(tmp_path):
    return new_course(tmp_path / "course")


def test_a_pair_shares_its_numbers_its_hand_in_and_its_marks(root):
    assignment(root, "hw", "groups = true")
    assert numbers(root, "ada") == numbers(root, "bob") != numbers(root, "cy") != numbers(root, "dee")
    given = [(root / f"handouts/hw/students/{each}/given.json").read_bytes() for each in ("ada", "bob")]
    assert given[0] == given[1]
    work(root, "hw", "bob", k_needed="0")
    said = grade(root, "hw")
    assert (
        scores(root, "hw") == {"ada": "4.0", "bob": "4.0", "cy": "", "dee": ""}
        and "Needs a human" not in said
    )
    assert len(list((root / "records/hw/runs").rglob("*.json"))) == 1
    assert "Feedback for ada" in (root / "results/hw/students/ada/feedback.html").read_text("utf-8")
    pcagrade("mark", "hw", "ada", "k_needed", "0.5", cwd=root)
    pcagrade("mark", "hw", "bob", "k_needed", "0.75", cwd=root)
    assert "Needs a human" not in grade(root, "hw") and list(scores(root, "hw").values())[:2] == ["4.75"] * 2
    pcagrade("sheet", "hw", "k_needed", "--out", "sheet.csv", cwd=root)
    assert len(rows_of(root / "sheet.csv")) == 1
    write(root / "both.csv", "id,part,points\nada,k_needed,1\nbob,k_needed,0\n")
    assert "partner ada already has" in refusal("mark", "hw", "--sheet", "both.csv", cwd=root)
    # Someone who joins gets the group's numbers and work, and one who leaves takes only their own.
    said = assignment(root, "hw", "groups = true", "id,group\neve,One\nada,Two\nbob,One\ncy,\ndee,\n")
    assert "1 group, and 3 working alone" in said and "other partners: ada, bob." in said
    assert "ada: 4.75 → no score" in grade(root, "hw")
    assert numbers(root, "eve") == numbers(root, "bob")
    assert scores(root, "hw") == {"ada": "", "bob": "4.75", "cy": "", "dee": "", "eve": "4.75"}


def test_the_later_of_two_partners_files_counts_and_with_no_times_it_is_held(root):
    assignment(root, "hw", "groups = true")
    work(root, "hw", "ada"), work(root, "hw", "bob", k_needed="0")
    assert "ada and bob" in grade(root, "hw").replace("bob and ada", "ada and bob")
    assert scores(root, "hw")["ada"] == scores(root, "hw")["bob"] == ""
    write(root / "times.csv", "id,time\nada,2026-10-03 11:00\nbob,2026-10-02 11:00\n")
    pcagrade("grade", "hw", "--times", "times.csv", cwd=root)
    assert scores(root, "hw")["ada"] == scores(root, "hw")["bob"] == "5.0"


@pytest.mark.parametrize(
    ("senders", "days", "score"),
    [
        (["ada"], {"bob": 6}, "4.0"),
        (["ada", "bob"], {"ada": 5, "bob": 8}, "5.0"),
        (["bob"], {"ada": 9, "bob": 5}, "5.0"),
    ],
)
def test_a_groups_time_is_that_of_the_first_upload_of_its_work(root, senders, days, score):
    assignment(root, "hw", f"groups = true\n{LATE.format(5)}")
    for student in senders:
        work(root, "hw", student)
    assert "Needs a human" not in grade(root, "hw", **days)
    assert scores(root, "hw")["ada"] == scores(root, "hw")["bob"] == score


@pytest.mark.parametrize(("submitting", "drafting"), [("ada", "bob"), ("bob", "ada")])
def test_a_partners_later_draft_gives_way_to_what_was_submitted(root, submitting, drafting):
    assignment(root, "hw", "groups = true", "id,email,group\nada,ada@example.edu,1\nbob,bob@example.edu,1\n")
    work(root, "hw", submitting), work(root, "hw", drafting, k_needed="0")
    people = {
        name: Person(name, name, "Simulated", number) for number, name in enumerate(("ada", "bob"), start=1)
    }
    rows = [
        Participant(people[submitting]),
        Participant(people[drafting], "Draft (not submitted)", datetime(2026, 10, 6)),
    ]
    pcagrade("grade", "hw", "in-hw", "--times", write_worksheet(root / "sheet.csv", rows, None), cwd=root)
    assert scores(root, "hw") == {"ada": "5.0", "bob": "5.0"}


def test_a_group_that_hands_in_again_on_moodle_is_graded_for_the_member_with_no_file_too(root):
    assignment(root, "hw", "groups = true", "id,email,group\nada,ada@example.edu,1\nbob,bob@example.edu,1\n")
    people = [Person(name, name, "Simulated", number) for number, name in enumerate(("ada", "bob"), start=1)]
    for day, changes, expected in ((1, {"k_needed": "0"}, "4.00"), (2, {}, "5.00")):
        work(root, "hw", "bob", **changes)
        rows = [Participant(each, at=datetime(2026, 10, day)) for each in people]
        sheet = write_worksheet(root / "sheet.csv", rows, None, points=5)
        assert "Needs a human" not in pcagrade("grade", "hw", "in-hw", "--times", sheet, cwd=root).stdout
        pcagrade("export", "hw", "--to", "moodle", "--into", sheet, "--out", "filled.csv", cwd=root)
        assert [row["Grade"] for row in rows_of(root / "filled.csv")] == [expected] * 2


def test_partners_who_pair_up_after_the_release_keep_their_numbers_and_use_either(root):
    assignment(root, "hw", "", "id\nada\nbob\ncy\ndee\n")
    before = [numbers(root, each) for each in ("ada", "bob")]
    edit(root / "assignments/hw.toml", "title", "groups = true\ntitle")
    assert "roster has no groups" in refusal("release", "hw", "--roster", "roster.csv", cwd=root)
    assignment(root, "hw", "groups = true", "id,team\nada,1\nbob,1\ncy,2\ndee,2\n")
    assert before == [numbers(root, each) for each in ("ada", "bob")] and len(set(before)) == 2
    mine = work(root, "hw", "ada", of="bob")
    write(mine, f'import pcagrade\nwork = pcagrade.start("hw", "bob")\n{mine.read_text("utf-8")}')
    work(root, "hw", "dee")
    assert "Needs a human" not in grade(root, "hw")
    assert set(scores(root, "hw").values()) == {"5.0"}
    # A roster with no groups on it leaves them as they are.
    assignment(root, "hw", "groups = true", "id\nada\nbob\ncy\ndee\neve\n")
    grade(root, "hw")
    assert scores(root, "hw")["cy"] == "5.0"


def test_sections_have_their_own_due_times_and_a_group_has_its_latest(root):
    sections = "[late.sections]\nfri = 2026-10-09T12:00:00\nTue = 2026-10-05T12:00:00\n"
    assignment(root, "hw", f"groups = true\n{LATE.format(7)}{sections}")
    for student in ("ada", "cy", "dee"):
        work(root, "hw", student)
    grade(root, "hw", ada=9, cy=9, dee=7)
    assert scores(root, "hw") == {"ada": "5.0", "bob": "5.0", "cy": "5.0", "dee": "3.0"}
    edit(root / "assignments/hw.toml", "fri =", "Friday =")
    assert "nobody is in the section 'friday'. The roster has Fri, Tue" in refusal("grade", "hw", cwd=root)


def test_slip_days_are_spent_in_the_order_of_the_due_times(root):
    append(root / "course.toml", "slip_days = 2\n[extra_slip_days]\nDEE = 1\n")
    # The names are in the other order, and the last one is graded first.
    dues = {"c": (1, ""), "b": (10, "slip_days = 1\n"), "a": (20, "max_penalty = 0.2\n")}
    late = {
        "c": {"ada": 2, "cy": 1, "dee": 4},
        "b": {"ada": 11, "cy": 12, "dee": 11},
        "a": {"ada": 21, "cy": 25},
    }
    for name in "abc":
        assignment(root, name, LATE.format(dues[name][0]) + dues[name][1])
        for student in late[name]:
            work(root, name, student)
        grade(root, name, **late[name])
    pcagrade("export", "b", "--to", "csv", "--out", "b.csv", cwd=root)
    assert totals(root)["ada"][0] == "93.33"
    assert [row["score"] for row in rows_of(root / "b.csv")] == ["5.0", "", "4.0", "4.0"]
    assert "Slip days used: 1. Left: 0." in result_of(root, "ada", "b")["late_note"]
    # One slip day would not lower a penalty that has reached its limit, so it is kept.
    assert "Slip" not in grade(root, "a") + result_of(root, "cy", "a")["late_note"]
    append(root / "assignments/c.toml", "[late.extensions]\nada = 2026-10-02T12:00:00\n")
    assert "ada: 4 → 5, as the late penalty changed" in grade(root, "a")


def test_a_student_who_drops_leaves_the_reports_and_can_come_back(root):
    assignment(root, "hw", "groups = true")
    work(root, "hw", "ada"), write(root / "in-hw/dee.pdf", "%PDF")
    assert "Held: dee" in grade(root, "hw")
    append(root / "course.toml", 'dropped = ["DEE", "ada"]\n')
    assert (
        "dee"
        not in grade(root, "hw") + (root / "results/hw/report.html").read_text("utf-8").split("<main")[1]
    )
    assert scores(root, "hw") == {"bob": "5.0", "cy": ""} and list(totals(root)) == ["bob", "cy"]
    pcagrade("print", "hw", "--out", "paper", "--spares", "0", cwd=root)
    assert [row["id"] for row in rows_of(root / "paper/answers.csv")] == ["bob", "cy"]
    edit(root / "course.toml", '"ada"', '"adda"')
    assert "'adda' is on no roster" in refusal("totals", "--out", "term.csv", cwd=root)
    assert "'adda' is on no roster" in refusal("grade", "hw", cwd=root)
    edit(root / "course.toml", ', "adda"', "")
    pcagrade("grade", "hw", cwd=root)
    assert scores(root, "hw")["ada"] == "5.0"


def test_a_resit_has_new_numbers_and_keeps_the_better_score(root):
    assignment(root, "hw", f"groups = true\nshow_solutions = true\n{LATE.format(5)}")
    (
        work(root, "hw", "ada", k_needed="0"),
        work(root, "hw", "cy", k_needed="0"),
        write(root / "in-hw/dee.pdf", "%PDF"),
    )
    grade(root, "hw", ada=1, cy=1, dee=1)
    pcagrade("resit", "hw", "ada", "bob", cwd=root)
    assert "to 4 students" in pcagrade("resit", "hw", "cy", "dee", cwd=root).stdout
    assert len({numbers(root, each, name) for each in ("ada", "bob") for name in ("hw", "hw-resit")}) == 3
    assert not Course(root).assignment("hw-resit").settings.show_solutions
    work(root, "hw-resit", "ada"), work(root, "hw-resit", "dee")
    work(root, "hw-resit", "cy", k_needed="0", total_variance="0")
    assert "first sitting is not marked" in grade(root, "hw-resit")
    assert scores(root, "hw-resit") == {"ada": "5.0", "bob": "", "cy": "4.0", "dee": ""}
    assert "earned 3. Your first score" in (root / "results/hw-resit/students/cy/feedback.html").read_text(
        "utf-8"
    )
    pcagrade("settle", "hw", cwd=root)
    resat = {
        "ada": ("100.0", "hw: resit"),
        "bob": ("80.0", "hw: the resit is not handed in"),
        "dee": ("100.0", "hw: resit"),
    }
    assert totals(root) == resat | {"cy": ("80.0", "hw: resit")}
    assert "keeps the better score" in refusal("resit", "hw", "cy", "--keep", "latest", cwd=root)
    edit(root / "assignments/hw-resit.toml", "better", "latest")
    assert totals(root) == resat | {"cy": ("60.0", "hw: resit")}
    edit(root / "assignments/hw-resit.toml", 'of = "hw"', 'of = "hw-resit"')
    assert "resit of itself" in refusal("grade", "hw-resit", cwd=root)


def test_a_total_is_blank_until_it_is_known(root):
    assignment(
        root, "one", LATE.format(5) + 'excused = ["bob"]\n[late.extensions]\ncy = 2999-01-01T12:00:00\n'
    )
    assignment(root, "two", roster=ROSTER + "eve,,\n")
    assert "any work yet" in refusal("totals", "--out", "term.csv", cwd=root)
    work(root, "one", "ada"), write(root / "in-one/dee.pdf", "%PDF")
    for student in ("bob", "cy", "dee", "eve"):
        work(root, "two", student, k_needed="0")
    grade(root, "one", ada=1, dee=1), grade(root, "two")
    append(root / "course.toml", "[weights]\none = 3\n")
    assert "add two" in refusal("totals", "--out", "term.csv", cwd=root)
    append(root / "course.toml", "two = 1\npca = 6\n")
    assert totals(root) == {
        "ada": ("75.0", "two: nothing handed in"),
        "bob": ("80.0", "one: excused"),
        "cy": ("", "one: not due yet"),
        "dee": ("", "one: held"),
        "eve": ("", "one: not released to them"),
    }
    edit(root / "course.toml", "pca = 6", "pac = 6")
    assert "no assignments/pac.toml" in refusal("totals", "--out", "term.csv", cwd=root)


def test_work_under_a_mistyped_name_is_nobodys_zero(root):
    assignment(root, "hw")
    work(root, "hw", "ada")
    stray = work(root, "hw", "bbo", of="bob")
    grade(root, "hw")
    assert totals(root)["bob"] == totals(root)["cy"] == ("", "hw: an unmatched hand-in may be theirs")
    pcagrade("grade", "hw", stray, "--student", "bob", cwd=root)
    assert [totals(root)[each][0] for each in ("bob", "cy")] == ["100.0", "0.0"]


def test_next_term_has_the_exercises_and_nothing_of_the_class(root, tmp_path):
    pcagrade("new", "own", cwd=root)
    late = LATE.format(5) + 'excused = ["bob"]\n[late.extensions]\ncy = 2026-11-01T12:00:00\n'
    bonus = '[[corrections]]\nkind = "bonus"\npoints = 1\nnote = "Sorry, cy."\n'
    assignment(root, "hw", f"# Mine.\nshow_solutions = true\n{late}{bonus}")
    append(root / "course.toml", 'dropped = ["dee"]\nslip_days = 2\n[weights]\nhw = 1\n')
    work(root, "hw", "ada"), grade(root, "hw", ada=1), pcagrade("resit", "hw", "ada", cwd=root)
    (root / "assignments/pca-data.toml").unlink()
    new = tmp_path / "next"
    said = pcagrade("init", new, "--from", root, cwd=tmp_path).stdout
    assert "due times in: hw" in said and "called for them in: hw" in said
    assert Course(new).secret() != Course(root).secret() and Course(new).settings.slip_days == 2
    assert set(Course(root).assignment_names()) - set(Course(new).assignment_names()) == {"hw-resit"}
    assert "pca-data" not in Course(new).assignment_names()
    text = (new / "assignments/hw.toml").read_text("utf-8") + (new / "course.toml").read_text("utf-8")
    assert "# Mine." in text and not any(word in text for word in ("bob", "cy", "dee", "2026", "= true"))
    assert not any((new / folder).exists() for folder in ("released", "records", "results", "handouts"))
    shutil.copy(root / "roster.csv", new)
    for name in ("hw", "own"):
        pcagrade("release", name, "--roster", "roster.csv", cwd=new)
    assert numbers(new, "ada") != numbers(root, "ada")
    assert "a course already" in refusal("init", new, "--from", root, cwd=tmp_path)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            'login_id,sections,group_name\nada,"A, B, and C",Team 1\n',
            (("A, B, and C", "A", "B", "C"), "Team 1"),
        ),
        ("id;Section;Pair\nada;R and D;7.0\n", (("R and D", "R", "D"), "7")),
        ("id,Group\nada,Default group\n", ((), "")),
        ("id,team\nada,n/a\n", ((), "")),
    ],
)
def test_rosters_name_sections_and_groups_in_many_ways(tmp_path, table, expected):
    (student,) = read_roster(write(tmp_path / "roster.csv", table)).students
    assert (student.sections, student.group) == expected


def test_the_guide(tmp_path):
    root = new_course(tmp_path / "course", ["spectrum"], "groups = true")

    def prepare(commands):
        if "resit" in commands:
            pcagrade("release", "pca", "--roster", "roster.csv", cwd=root)
            work(root, "pca", "ada"), grade(root, "pca", ada=7)

    follow("term.md", root, prepare)
    assert [row["total"] for row in rows_of(root / "term.csv")] == ["100.0", "100.0", "0.0"]
