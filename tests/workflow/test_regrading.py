"""Grading twice, manual marks, and what survives."""

import json
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

from pcagrade.course.library import Library
from pcagrade.roster.tables import write_csv
from tests.support import (
    append,
    edit,
    hand_in,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    refusal,
    released,
    result_of,
    rows_of,
    scores,
    script,
    write,
)

FAULTY_PART = """
import os
from dataclasses import replace

class Faulty(Number):
    def mark(self, attempt):
        assert "FAULT" not in os.environ
        return super().mark(attempt)

exercise = replace(exercise, parts=[Faulty("total_variance"), *exercise.parts[1:]])
"""


def grade(root, *options, **keywords):
    return pcagrade("grade", "pca", "in", *options, cwd=root, **keywords).stdout


@pytest.fixture
def graded(small_course):
    hand_in(small_course, "ada")
    hand_in(small_course, "bob", total_variance="-1")
    write(small_course / "in/stranger.py", "x = 1")
    output = grade(small_course)
    assert "Nothing handed in:\n  cy\n  dee" in output and "Unmatched file: stranger.py" in output
    return small_course


def test_the_result_files_have_the_documented_form(graded):
    result = result_of(graded, "bob")
    assert (
        result.items()
        >= {"format": 2, "assignment": "pca", "student": "bob", "score": 4, "max_score": 5}.items()
    )
    assert (
        result["parts"]["total_variance"].items()
        >= {"status": "wrong", "points": 0, "max_points": 1, "mistake": None}.items()
    )
    assert result["confinement"] != "none"
    assert list(rows_of(graded / "results/pca/grades.csv")[0])[:8] == [
        "id",
        "score",
        "max_score",
        *result["parts"],
    ]
    assert scores(graded) == {"ada": "5.0", "bob": "4.0", "cy": "", "dee": ""}


def test_only_what_changed_is_redone_and_the_earlier_result_is_kept(graded):
    assert "Marked 0 submissions; 2 had not changed" in grade(graded)
    hand_in(graded, "bob")
    assert "would move:\n  bob: 4 → 5, as the submission changed (total_variance 0 → 1)" in grade(
        graded, "--dry-run"
    )
    assert scores(graded)["bob"] == "4.0"
    assert "Marked 1 submission; 1 had not changed" in grade(graded)
    assert json.loads((graded / "results/pca/students/bob/history/1.json").read_bytes())["score"] == 4
    append(graded / "assignments/pca.toml", "points = { k_needed = 0 }\n")
    assert "ada: 5 → 4, as the points changed (k_needed 1 → 0)" in grade(graded)


def test_a_corrected_key_regrades_without_moving_the_variants(graded):
    lenient = (
        Library().text("solutions/spectrum.py").replace("lambda g: g.eigenvalues.sum(),", "lambda g: -1,")
    )
    write(graded / "solutions/spectrum.py", lenient)
    assert "bob: 4 → 5, as an exercise or its settings changed" in grade(graded)


def test_solutions_appear_only_when_turned_on_and_need_no_regrade(graded):
    answer = model_code(paper_of(graded, "bob"))["total_variance"]
    page = graded / "results/pca/students/bob/feedback.html"
    assert answer.split(" = ")[1] not in page.read_text("utf-8").split("<main")[1].split("<svg")[0]
    assert answer not in page.read_text("utf-8")
    edit(graded / "assignments/pca.toml", "\n", "\nshow_solutions = true\n")
    assert "Marked 0 submissions" in grade(graded)
    assert answer in page.read_text("utf-8")


def test_a_manual_mark_outranks_survives_and_is_flagged_when_the_answer_changes(graded):
    pcagrade("mark", "pca", "BOB", "total_variance", "0,5", "--comment", "<b>Sign</b> slip", cwd=graded)
    assert scores(graded)["bob"] == "4.5"
    assert "&lt;b&gt;Sign&lt;/b&gt; slip" in (graded / "results/pca/students/bob/feedback.html").read_text(
        "utf-8"
    )
    hand_in(graded, "bob", total_variance="-1", k_needed="0")
    assert "Answer changed" not in grade(graded)
    hand_in(graded, "bob", total_variance="-2")
    assert "Answer changed: bob: total_variance" in grade(graded)
    assert scores(graded)["bob"] == "4.5"
    pcagrade("mark", "pca", "bob", "total_variance", "auto", cwd=graded)
    assert scores(graded)["bob"] == "4.0"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("bob", "total_variance", "2"), "from 0 to 1"),
        (("bob", "total_variance", "nan"), "from 0 to 1"),
        (("bob", "total", "1"), "no part 'total'"),
        (("cy", "total_variance", "1"), "no result"),
        (("bob",), "STUDENT PART POINTS"),
    ],
)
def test_a_bad_mark_is_refused(graded, arguments, cause):
    assert cause in refusal("mark", "pca", *arguments, cwd=graded)
    assert len(list(graded.glob("records/pca/log/*"))) == 1


def test_free_text_is_marked_from_a_sheet_however_it_is_saved(tmp_path):
    root = new_course(tmp_path / "course", ["reflection"])
    (part,) = released(root, ["ada", "007", "cy"]).assignment.parts.values()
    for student, text in {"ada": '=HYPERLINK("x")\nÜber', "007": "Because."}.items():
        write(root / "in" / f"{student}.py", f"{part.id} = {text!r}")
    grade(root)
    assert scores(root) == {"ada": "", "007": "", "cy": ""}
    pcagrade("sheet", "pca", part.id, "--out", "sheet.csv", cwd=root)
    ada, bond = rows_of(root / "sheet.csv")
    assert ada["answer"] == "'" + '=HYPERLINK("x")\nÜber'
    rows = [
        list(ada),
        list((ada | {"points": "0.5", "comment": "Schön"}).values()),
        list((bond | {"points": "1"}).values()),
    ]
    plain = write_csv(rows).removeprefix("\ufeff")
    forms = {
        "plain": plain.encode(),
        "european": plain.replace(",", ";").replace("0.5", "0,5").replace("007;", "7;").encode("cp1252"),
        "unicode": ("Marks\r\n\r\n" + plain.replace(",", "\t").replace("points", "Points", 1)).encode(
            "utf-16"
        ),
    }
    graded = root
    for name, data in forms.items():
        root = shutil.copytree(graded, tmp_path / name)
        output = pcagrade("mark", "pca", "--sheet", write(root / f"{name}.csv", data), cwd=root).stdout
        assert "Set 2 manual marks" in output
        assert scores(root) == {"ada": "0.5", "007": "1.0", "cy": ""}
        assert result_of(root, "ada")["parts"][part.id]["manual"]["comment"] == "Schön"
    root = graded
    write(root / "bad.csv", plain.replace("0.5", "0").replace(",1,", ",lots,"))
    assert "'lots' is not a mark" in refusal("mark", "pca", "--sheet", "bad.csv", cwd=root)
    assert scores(root)["ada"] == ""


def test_a_mistyped_id_is_told_from_copying_and_can_be_regraded(small_course):
    adas = script(model_code(paper_of(small_course, "ada")))
    write(small_course / "in/bob.py", "import pcagrade\nwork = pcagrade.start('pca', student='ada')\n" + adas)
    write(small_course / "in/cy.py", "import pcagrade\nwork = pcagrade.start('pca', student='cy')\n" + adas)
    output = grade(small_course)
    assert "Another id: bob" in output and "pcagrade reassign pca bob ada" in output
    assert "Possible copying: cy" in output and "Possible copying: bob" not in output
    assert max(float(scores(small_course)[each]) for each in ("bob", "cy")) <= 1
    assert (
        "ada"
        not in (small_course / "results/pca/students/cy/feedback.html").read_text("utf-8").split("<main")[1]
    )
    pcagrade("reassign", "pca", "bob", "ada", cwd=small_course)
    output = grade(small_course)
    assert "as the variant was reassigned" in output and "Another id" not in output
    assert scores(small_course)["bob"] == "5.0"


def test_a_held_mark_is_blank_until_it_is_marked_or_settled(graded):
    for student in ("cy", "dee"):
        hand_in(graded, student, total_variance="__import__('tensorflow').total")
    assert "Held: cy" in grade(graded)
    result = result_of(graded, "cy")
    assert (result["score"], result["provisional"]) == (None, 4)
    assert (
        result["parts"]["total_variance"].items()
        >= {"status": "held", "points": None, "provisional": 0}.items()
    )
    pcagrade("export", "pca", "--to", "csv", "--out", "out.csv", cwd=graded)
    assert [row["score"] for row in rows_of(graded / "out.csv")] == ["5.0", "4.0", "", ""]
    pcagrade("mark", "pca", "cy", "total_variance", "1", cwd=graded)
    assert "Nothing of cy's is held" in refusal("settle", "pca", "cy", cwd=graded)
    assert "dee: no score → 4, as it is no longer held" in pcagrade("settle", "pca", cwd=graded).stdout
    grade(graded)
    assert list(scores(graded).values()) == ["5.0", "4.0", "5.0", "4.0"]
    hand_in(graded, "dee", total_variance="__import__('torch').total")
    assert "Held: dee" in grade(graded)


def test_our_fault_is_exit_1_never_a_zero_and_is_tried_again(graded):
    faulty = Library().text("exercises/spectrum.py") + FAULTY_PART
    write(graded / "exercises/spectrum.py", faulty)
    assert "Grader error: ada" in grade(graded, expect=1, env={"FAULT": "1"})
    assert (result_of(graded, "ada")["score"], scores(graded)["ada"]) == (None, "")
    pcagrade("export", "pca", "--to", "csv", "--out", "out.csv", cwd=graded, expect=1)
    assert [row["score"] for row in rows_of(graded / "out.csv")] == [""] * 4
    assert "Marked 2 submissions" in grade(graded)
    assert scores(graded)["ada"] == "5.0"


def test_without_confinement_grade_refuses_until_told_otherwise(graded):
    hand_in(graded, "cy")
    nothing = {"PCAGRADE_DISABLE": "landlock,seccomp"}
    assert "--unconfined" in refusal("grade", "pca", "in", cwd=graded, env=nothing)
    grade(graded, "--unconfined", env=nothing)
    assert (result_of(graded, "cy")["confinement"], scores(graded)["cy"]) == ("none", "5.0")


@pytest.fixture
def slow_class(tmp_path):
    """Twelve students who take a moment each and draw unseeded numbers, and one manual mark."""
    root, students = new_course(tmp_path, ["spectrum"]), [f"sim{n:02}" for n in range(12)]
    released(root, students)
    for student in students:
        hand_in(
            root, student, k_needed="np.random.default_rng().integers(1e9); __import__('time').sleep(0.15)"
        )
    pcagrade("grade", "pca", "in/sim00.py", "--student", "sim00", cwd=root)
    pcagrade("mark", "pca", "sim00", "k_needed", "1", cwd=root)
    return root


def assert_whole(root):
    assert list(scores(root).values()) == ["5.0"] + ["4.0"] * 11
    assert len({result_of(root, student)["parts"]["k_needed"]["value"] for student in scores(root)}) == 1
    assert not list(root.glob("results/pca/students/*/history/2.json"))


def start_grader(root, *options):
    command = [sys.executable, "-m", "pcagrade", "grade", "pca", "in", *options]
    return subprocess.Popen(command, cwd=root, stdout=subprocess.DEVNULL)


def test_a_killed_grader_leaves_whole_files_and_the_next_run_carries_on(slow_class):
    for stored in (3, 7):
        grader = start_grader(slow_class, "--jobs", "2")
        while len(list(slow_class.glob("results/pca/students/*/result.json"))) < stored:
            assert grader.poll() is None
            time.sleep(0.005)
        grader.send_signal(signal.SIGKILL)
        grader.wait()
        assert all(json.loads(path.read_bytes()) for path in slow_class.glob("results/**/*.json"))
    assert "; 0 had not changed" not in grade(slow_class, "--jobs", "1", timeout=120)
    assert_whole(slow_class)


def test_two_graders_at_once_store_each_student_once(slow_class):
    graders = [start_grader(slow_class, "--jobs", jobs) for jobs in "13"]
    assert [grader.wait() for grader in graders] == [0, 0]
    assert_whole(slow_class)


def test_a_full_disk_stops_the_run_and_spoils_nothing(slow_class):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))

    for command in (
        ("mark", "pca", "sim00", "k_needed", "1", "--comment", "x" * 5000),
        ("grade", "pca", "in"),
    ):
        done = pcagrade(*command, cwd=slow_class, expect=1, preexec_fn=fill_the_disk)
        assert "Traceback" not in done.stderr
    assert result_of(slow_class, "sim00")["score"] == 5
    assert not list(slow_class.rglob("*.part"))
    grade(slow_class)
    assert_whole(slow_class)
