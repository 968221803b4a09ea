"""A week with Moodle, through the command line."""

import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from tests.lms.samples import (
    Attempt,
    Participant,
    Person,
    moodle_time,
    notebook,
    write_download,
    write_worksheet,
    zipped,
)
from tests.support import edit, model_code, new_course, paper_of, pcagrade, refusal, result_of, rows_of, write

DUE = datetime(2026, 10, 5, 23, 59)
LATE = '[late]\ndue = 2026-10-05T23:59:00\ntimezone = "Europe/Berlin"\npenalty_per_day = 0.1\n'
SUBMITTED = "Submitted for grading"


def after(**span):
    return DUE + timedelta(**span)


def row(number, login, *facts, **more):
    return Participant(Person(login, login.title(), "Okafor", number), *facts, **more)


ROWS = {
    each.person.login: each
    for each in (
        row(11, "ada", SUBMITTED, after(hours=-2), comment="A neat proof. "),
        row(12, "tardy", f"{SUBMITTED} - 1 day 2 hours late", after(hours=26, minutes=20)),
        row(
            13,
            "extended",
            f"{SUBMITTED} - Extension granted until: {moodle_time(after(days=4))}",
            after(days=3),
        ),
        row(14, "overridden", SUBMITTED, after(days=6), due=after(days=7)),
        row(15, "drafter", "Draft (not submitted)", after(hours=-4)),
        row(16, "reopened", "Reopened - 7 days 9 hours late", after(days=7, hours=9)),
        row(17, "absent", "No submission - Assignment is overdue by: 9 days 3 hours", None),
    )
}
WITH_FILES = list(ROWS)[:5]
OUT_OF_100 = dict.fromkeys(ROWS, "") | dict.fromkeys(WITH_FILES[:4], "100.00") | {"tardy": "80.00"}


def worksheet(root, rows=None, due=DUE, points=100, **changed):
    rows = [changed.get(each.person.login, each) for each in rows or ROWS.values()]
    return write_worksheet(root / "sheet.csv", rows, due, points)


def download(root, **parts):
    def work(person):
        answers = list(model_code(paper_of(root, person.email)).values())
        return Attempt(person, {"pca.ipynb": notebook(*answers[: parts.get(person.login)])})

    return write_download("moodle", root / "all.zip", [work(ROWS[login].person) for login in WITH_FILES])


def export(root, sheet):
    output = pcagrade("export", "pca", "--to", "moodle", "--into", sheet, "--out", "out.csv", cwd=root).stdout
    rows = {each["Email address"].partition("@")[0]: each for each in rows_of(root / "out.csv")}
    return output, {login: each["Grade"] for login, each in rows.items()}, rows


def shifted(hours, rows):
    by = timedelta(hours=hours)
    return [replace(each, at=each.at and each.at + by, due=each.due and each.due + by) for each in rows]


def renumbered():
    return [
        replace(each, person=replace(each.person, number=each.person.number + 50)) for each in ROWS.values()
    ]


@pytest.fixture(scope="module")
def released_once(tmp_path_factory):
    root = new_course(tmp_path_factory.mktemp("moodle"), ["spectrum"], LATE)
    pcagrade("release", "pca", "--roster", worksheet(root), cwd=root)
    download(root)
    return root


@pytest.fixture(scope="module")
def graded_once(released_once, tmp_path_factory):
    root = shutil.copytree(released_once, tmp_path_factory.mktemp("graded") / "course")
    return root, pcagrade("grade", "pca", "all.zip", "--times", "sheet.csv", cwd=root).stdout


@pytest.fixture
def fresh(released_once, tmp_path):
    return shutil.copytree(released_once, tmp_path / "course")


@pytest.fixture
def graded(graded_once, tmp_path):
    return shutil.copytree(graded_once[0], tmp_path / "course")


def score(root, login):
    return result_of(root, f"{login}@example.edu")["score"]


def test_extensions_and_overrides_count(graded_once):
    scores = {login: score(graded_once[0], login) for login in WITH_FILES[:4]}
    assert scores == {"ada": 5, "tardy": 4, "extended": 5, "overridden": 5}


@pytest.mark.parametrize(("login", "cause"), [("drafter", "a draft"), ("reopened", "reopened")])
def test_work_that_moodle_does_not_count_as_submitted_is_held(graded_once, login, cause):
    root, output = graded_once
    assert score(root, login) is None
    assert f"Held: {login}@example.edu: Moodle shows this as {cause}" in output
    assert "Nothing handed in:\n  absent@example.edu\n\n" in output
    assert "Lateness:" not in output


def test_the_filled_worksheet_agrees_with_its_grades_and_keeps_a_teachers_comment(graded):
    output, grades, rows = export(graded, worksheet(graded, points=20))
    assert list(grades.values()) == ["20.00", "16.00", "20.00", "20.00", "", "", ""]
    assert rows["tardy"]["Feedback comments"].startswith("16 / 20. Handed in 2026-10-07 02:19")
    assert rows["ada"]["Feedback comments"] == "A neat proof. "
    assert "worksheet first and the feedback zip second" in output
    assert "tick 'Allow updating records" in output
    pcagrade("settle", "pca", "drafter@example.edu", cwd=graded)
    assert export(graded, "sheet.csv")[1]["drafter"] == "20.00"


def test_export_takes_times_and_drafts_from_a_worksheet_that_grade_was_not_given(fresh):
    pcagrade("grade", "pca", "all.zip", cwd=fresh)
    assert export(fresh, "sheet.csv")[1] == OUT_OF_100


def test_work_that_changed_in_moodle_gets_no_grade_until_it_is_downloaded(graded):
    again = replace(ROWS["ada"], status=f"{SUBMITTED} - 5 hours late", at=after(hours=5), grade="100.00")
    reopened = replace(ROWS["tardy"], status="Reopened - 3 days late", at=after(days=3))
    sheet = worksheet(graded, ada=again, tardy=reopened)
    output, grades, _ = export(graded, sheet)
    assert grades == OUT_OF_100 | {"ada": "", "tardy": ""}
    assert "has not been graded here, so left without a grade: ada@example.edu." in output
    pcagrade("grade", "pca", download(graded, ada=4), cwd=graded)
    assert export(graded, sheet)[1]["ada"] == "72.00"


def test_an_older_download_with_its_worksheet_does_not_replace_a_newer_one(graded):
    sheet = worksheet(graded, ada=replace(ROWS["ada"], at=after(days=-2)))
    output = pcagrade("grade", "pca", download(graded, ada=1), "--times", sheet, cwd=graded).stdout
    assert score(graded, "ada") == 5
    assert "holds an earlier attempt" in output


def test_a_download_and_a_worksheet_of_different_days_give_no_final_mark(graded):
    stale = refusal("grade", "pca", download(graded, ada=4), "--times", "sheet.csv", cwd=graded)
    assert "has the time of their earlier work" in stale
    sheet = worksheet(
        graded, ada=replace(ROWS["ada"], status=f"{SUBMITTED} - 5 hours late", at=after(hours=5))
    )
    assert "Held: ada@" in pcagrade("grade", "pca", download(graded), "--times", sheet, cwd=graded).stdout
    pcagrade("settle", "pca", "ada@example.edu", cwd=graded)
    assert score(graded, "ada") == 5
    pcagrade("grade", "pca", download(graded, ada=4), "--times", sheet, cwd=graded)
    assert score(graded, "ada") == 3.6


def test_a_corrected_time_outlasts_the_worksheet(graded):
    write(
        graded / "times.csv", "id,Submitted at\ntardy@example.edu,2026-10-05 20:00\ntrady,2026-10-05 20:00\n"
    )
    assert "times.csv, line 3" in pcagrade("grade", "pca", "--times", "times.csv", cwd=graded).stdout
    pcagrade("grade", "pca", "all.zip", "--times", "sheet.csv", cwd=graded)
    assert export(graded, "sheet.csv")[1]["tardy"] == "100.00"
    write(graded / "times.csv", "id,Submitted at\n,2026-10-05 20:00\n")
    assert "no time for anyone" in refusal("grade", "pca", "--times", "times.csv", cwd=graded)


def test_another_assignments_worksheet_extends_nobody(graded):
    sheet = worksheet(graded, renumbered(), due=after(days=14))
    assert "different assignments" in refusal("grade", "pca", "all.zip", "--times", sheet, cwd=graded)
    assert "another assignment's" in refusal("grade", "pca", "--times", sheet, cwd=graded)
    output, grades, _ = export(graded, sheet)
    assert grades == OUT_OF_100
    assert "from another Moodle assignment" in output


def test_the_worksheet_of_release_day_gives_no_times(fresh):
    sheet = worksheet(fresh, [Participant(each.person, "No submission", None) for each in ROWS.values()])
    assert "shows none of its work" in refusal("grade", "pca", "all.zip", "--times", sheet, cwd=fresh)


@pytest.mark.parametrize(("hours", "logins"), [(-6, ROWS), (3.5, ["ada", "tardy"])])
def test_a_worksheet_from_another_time_zone_is_refused(graded, hours, logins):
    sheet = worksheet(graded, shifted(hours, [ROWS[login] for login in logins]), due=after(hours=hours))
    assert "that time zone" in refusal("grade", "pca", "all.zip", "--times", sheet, cwd=graded)
    assert "that time zone" in refusal(
        "export", "pca", "--to", "moodle", "--into", sheet, "--out", "o", cwd=graded
    )


def test_lateness_that_a_time_zone_could_explain_is_held(fresh):
    rows = [replace(ROWS[login], status=SUBMITTED, at=after(hours=-2), due=None) for login in WITH_FILES]
    pcagrade("grade", "pca", "all.zip", "--times", worksheet(fresh, shifted(7, rows)), cwd=fresh)
    assert score(fresh, "ada") is None


def test_a_worksheet_in_german_is_a_roster_and_otherwise_names_its_language(graded):
    header = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert werden"
    )
    lines = [
        f'Teilnehmer/in{p.number},{p.first} {p.last},{p.email},Zur Bewertung abgegeben,,"100,00",Ja,'
        '"Montag, 5. Oktober 2026, 14:30"'
        for p in (each.person for each in ROWS.values())
    ]
    sheet = write(graded / "de.csv", "\n".join([f"\ufeff{header},Zuletzt geändert (Abgabe)", *lines]))
    assert "7 students (0 new)" in pcagrade("release", "pca", "--roster", sheet, cwd=graded).stdout
    assert "another language" in refusal("grade", "pca", "all.zip", "--times", sheet, cwd=graded)
    assert "another language" in refusal(
        "export", "pca", "--to", "moodle", "--into", sheet, "--out", "o", cwd=graded
    )


def test_anonymous_work_is_graded_once_the_names_are_revealed(fresh):
    work = notebook(*model_code(paper_of(fresh, "ada@example.edu")).values())
    write(fresh / "blind.zip", zipped({"Participant_61_assignsubmission_file/pca.ipynb": work}))
    assert "does not say whose" in refusal("grade", "pca", "blind.zip", cwd=fresh)
    pcagrade("grade", "pca", "blind.zip", "--times", worksheet(fresh, renumbered()), cwd=fresh)
    assert score(fresh, "ada") == 5


def test_a_worksheets_groups_are_known_by_their_names(fresh):
    write(fresh / "groups.zip", zipped({"Yes_11_assignsubmission_file/pca.py": b"x = 1"}))
    edit(fresh / "sheet.csv", "Grade can be changed", "Group")
    assert "for each group, such as 'Yes'" in refusal(
        "grade", "pca", "groups.zip", "--times", "sheet.csv", cwd=fresh
    )
