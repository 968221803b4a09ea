"""Which work stands, and what is remembered, as downloads, rosters and settings come and go."""

import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest

import pcagrade as library
from pcagrade.course.folder import Course
from pcagrade.workflow.opening import open_release
from tests.lms.samples import ADA, CLASS, ON_TIME, Attempt, Person, write_download, write_sheet
from tests.support import (
    append,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    refusal,
    result_of,
    rows_of,
    script,
    write,
)

LATE = '[late]\ndue = 2026-10-05T23:59:59\ntimezone = "UTC"\npenalty_per_day = 0.1\n'
PDF = {"pca.pdf": b"%PDF-1.7"}


@pytest.fixture
def root(tmp_path):
    root = new_course(tmp_path, ["spectrum"], LATE)
    pcagrade("release", "pca", "--roster", write_sheet("blackboard", root / "roster.xls"), cwd=root)
    return root


def work(root, parts=5, student="ada"):
    return {"pca.py": script(dict(list(model_code(paper_of(root, student)).items())[:parts])).encode()}


def grade_download(root, files, days=0, *options):
    download = write_download(
        "blackboard", root / "d.zip", [Attempt(ADA, files, ON_TIME + timedelta(days=days))]
    )
    return pcagrade("grade", "pca", download, *options, cwd=root).stdout


def score(root):
    return result_of(root, "ada")["score"]


def test_a_file_graded_by_hand_keeps_its_lateness_and_stands_until_something_new_arrives(root):
    grade_download(root, PDF, 2)
    pcagrade("grade", "pca", write(root / "mended.py", work(root)["pca.py"]), "--student", "ada", cwd=root)
    assert score(root) == 4
    append(root / "assignments/pca.toml", "points = { k_needed = 6 }\n")
    assert "Passed over: ada" in grade_download(root, PDF, 2)
    assert score(root) == 8
    grade_download(root, work(root, 1), 5)
    assert score(root) == 0.5


def test_an_older_download_does_not_replace_newer_work(root):
    grade_download(root, work(root))
    assert "earlier attempt" in grade_download(root, work(root, 2), -3)
    assert score(root) == 5


def test_a_corrected_time_stays_corrected(root):
    grade_download(root, work(root), 2)
    grade_download(root, work(root), 2, "--times", write(root / "t.csv", "id,time\nada,2026-10-05 12:00\n"))
    grade_download(root, work(root), 2)
    assert score(root) == 5


def test_another_assignments_work_is_refused_for_a_class_and_held_for_one(root):
    for student in ("ada", "zoe_n"):
        write(
            root / "quiz" / f"{student}.py", "import pcagrade\nwork = pcagrade.start('pca-quiz', student='x')"
        )
    assert "is for pca-quiz, not pca" in refusal("grade", "pca", "quiz", cwd=root)
    assert "Held: ada" in pcagrade("grade", "pca", "quiz/ada.py", "--student", "ada", cwd=root).stdout


def test_a_manual_mark_keeps_its_share_and_a_late_sheet_undoes_no_newer_mark(root):
    grade_download(root, work(root))
    pcagrade("mark", "pca", "ada", "k_needed", "0.25", cwd=root)
    pcagrade("sheet", "pca", "k_needed", "--out", "sheet.csv", cwd=root)
    pcagrade("mark", "pca", "ada", "k_needed", "0.5", cwd=root)
    pcagrade("mark", "pca", "--sheet", "sheet.csv", cwd=root)
    append(root / "assignments/pca.toml", "points = { k_needed = 10 }\n")
    grade_download(root, work(root))
    assert score(root) == 9


def test_unmatched_files_are_remembered_and_a_damaged_result_is_made_again(root):
    write(root / "in/ada.py", work(root)["pca.py"])
    write(root / "in/who.py", "")
    pcagrade("grade", "pca", "in", cwd=root)
    write(root / "results/pca/students/ada/result.json", "")
    pcagrade("export", "pca", "--to", "csv", "--out", "out.csv", cwd=root)
    assert score(root) == 5
    assert "who.py" in (root / "results/pca/report.html").read_text("utf-8")


def test_the_courses_own_files_are_not_overwritten(root):
    grade_download(root, work(root))
    assert "own files" in refusal("export", "pca", "--to", "csv", "--out", "released/pca.json", cwd=root)
    assert "results: Is a directory" in refusal("export", "pca", "--to", "csv", "--out", "results", cwd=root)


def test_a_changed_login_is_the_same_student(tmp_path):
    root = new_course(tmp_path, ["spectrum"])
    pcagrade("release", "pca", "--roster", write_sheet("canvas", root / "roster.csv"), cwd=root)
    renamed = [Person("ada2", "Ada", "King", ADA.number), *CLASS[1:]]
    roster = write_sheet("canvas", root / "roster.csv", renamed, points=5)
    assert "3 students (0 new)" in pcagrade("release", "pca", "--roster", roster, cwd=root).stdout
    assert open_release(Course(root), "pca").entry("ada2").student.id == "ada"
    download = write_download("canvas", root / "d.zip", [Attempt(renamed[0], work(root))])
    pcagrade("grade", "pca", download, cwd=root)
    pcagrade("export", "pca", "--to", "canvas", "--into", roster, "--out", "out.csv", cwd=root)
    assert rows_of(root / "out.csv")[-1]["PCA (78)"] == "5.00"


def test_moodles_renumbered_participants_are_never_taken_for_one_another(tmp_path):
    root = new_course(tmp_path, ["spectrum"])
    smiths = [Person("ada", "Ada", "Smith", 11), Person("bob", "Bob", "Smith", 12)]
    pcagrade("release", "pca", "--roster", write_sheet("moodle", root / "roster.csv", smiths), cwd=root)
    now = [Person("ada", "Ada", "Smith", 12), Person("bob", "Bob", "Smith", 13)]
    attempts = [Attempt(now[0], work(root, student=now[0].email))]
    download, sheet = (
        write_download("moodle", root / "d.zip", attempts),
        write_sheet("moodle", root / "s.csv", now, attempts=attempts),
    )
    assert "Ada Smith_12" in refusal("grade", "pca", download, cwd=root)
    pcagrade("grade", "pca", download, "--times", sheet, cwd=root)
    pcagrade("export", "pca", "--to", "moodle", "--into", sheet, "--out", "out.csv", cwd=root)
    assert [row["Grade"] for row in rows_of(root / "out.csv")] == ["100.00", ""]


def test_what_the_graders_machine_lacks_is_not_the_students_fault(root, monkeypatch):
    def status(code):
        return (
            library.grade(write(root / "a.py", code), course=root, assignment="pca", student="ada")
            .part("k_needed")
            .status
        )

    assert status("import torch\nk_needed = 1\nwhile torch.more():\n    k_needed += 1") == "held"
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert status("k_needed = np.load('could-not-be-saved.npy')") == "grader_error"
    assert status("k_needed = 99") == "wrong"
