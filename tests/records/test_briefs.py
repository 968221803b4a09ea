"""A command reads only the records that have changed, and writes what reading them all would give."""

import shutil

import pytest

from pcagrade.course.folder import Course
from pcagrade.records.archive import Archive
from pcagrade.workflow.deciding import set_mark
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.marking.answers import answers_to
from pcagrade.workflow.marking.live import LiveBooks
from pcagrade.workflow.update import Running, publish
from tests.support import append, hand_in, result_of, scores, write


def grade(root):
    return grade_class(Course(root), "pca", Running(processes=1), root / "in").update


@pytest.fixture
def root(small_course):
    for student in ("ada", "bob", "cy"):
        hand_in(small_course, student, total_variance="-1")
    grade(small_course)
    return small_course


def mark(root, student, points):
    set_mark(Course(root), "pca", student, "total_variance", points, None)


def published(root):
    files = (
        file for file in (root / "results").rglob("*.*") if file.is_file() and file.parent.name != "history"
    )
    return {file.relative_to(root): file.read_bytes() for file in files}


def test_a_mark_reads_one_students_runs_and_leaves_what_a_cold_command_would(root, monkeypatch):
    read, runs = [], Archive.runs
    monkeypatch.setattr(Archive, "runs", lambda self, student: read.append(student) or runs(self, student))
    mark(root, "bob", "0.5")
    assert set(read) == {"bob"} and scores(root) == {"ada": "4.0", "bob": "4.5", "cy": "4.0", "dee": ""}
    quick = published(root)
    for folder in (".pcagrade", "results"):
        shutil.rmtree(root / folder)
    publish(Course(root), "pca")
    assert published(root) == quick


def test_one_decision_in_place_of_another_is_noticed(root, tmp_path):
    branch = shutil.copytree(root, tmp_path / "branch")
    mark(root, "bob", "0.5")
    mark(branch, "bob", "0.25")
    shutil.rmtree(root / "records/pca/log")
    shutil.copytree(branch / "records/pca/log", root / "records/pca/log")
    publish(Course(root), "pca")
    assert scores(root)["bob"] == "4.25"


def test_damaged_files_and_new_settings_are_noticed(root):
    write(root / "results/pca/students/ada/result.json", "{")
    (root / "results/pca/students/bob/feedback.html").unlink()
    write(next(root.glob("records/pca/runs/cy/*")), "{")
    assert grade(root).marked == {"cy"}
    assert result_of(root, "ada")["score"] == 4 and (root / "results/pca/students/bob/feedback.html").exists()
    append(root / "assignments/pca.toml", "[late]\nexcused = ['ada']\n")
    for file in (root / ".pcagrade/assignments/pca").iterdir():
        if file.is_file() and file.name != "standings":
            write(file, file.read_bytes()[:-1] + b"?")
    publish(Course(root), "pca")
    assert scores(root) == {"ada": "", "bob": "4.0", "cy": "4.0", "dee": ""}


def test_the_desk_sees_a_new_run_of_the_student_whom_it_is_asked_about(root):
    run = next(root.glob("records/pca/runs/bob/*"))
    data = run.read_bytes()
    run.unlink()
    books = LiveBooks(root, "pca")

    def listed(*students):
        answers = answers_to(books.refreshed([books.handles[each] for each in students]), "total_variance")
        return sorted(each.student for each in answers)

    assert listed() == ["ada", "cy"]
    write(run, data)
    assert listed("bob") == ["ada", "bob", "cy"]
    run.unlink()
    assert listed() == ["ada", "cy"]
