"""A second roster: an id, its numbers and its work move to somebody only on evidence."""

import pytest

from pcagrade.course.library import Library
from tests.support import edit, hand_in, new_course, paper_of, pcagrade, refusal, scores, write

HEADER = "id,name,student number,email\n"


def release(root, rows, header=HEADER, call=pcagrade):
    return call("release", "pca", "--roster", write(root / "roster.csv", header + rows), cwd=root)


def graded_class(root, rows, header=HEADER, first="ada"):
    new_course(root, ["spectrum"])
    release(root, rows, header)
    pcagrade("grade", "pca", hand_in(root, first).parent, cwd=root)


def regraded(root):
    pcagrade("grade", "pca", cwd=root)
    return scores(root)


@pytest.mark.parametrize("filler", ["N/A", "-", "0", "unknown", "TBD"])
def test_a_placeholder_number_makes_nobody_the_same_person(tmp_path, filler):
    others = "bob,Bob Two,1002,bob@example.edu\ncy,Cy Three,1003,cy@example.edu\n"
    graded_class(tmp_path, f"ada,Ada One,{filler},ada@example.edu\n{others}")
    assert "(1 new)" in release(tmp_path, f"zed,Zed Nine,{filler},zed@example.edu\n{others}").stdout
    assert regraded(tmp_path) == {"ada": "5.0", "bob": "", "cy": "", "zed": ""}


def test_a_new_login_keeps_its_work_and_the_command_says_on_what_evidence(tmp_path):
    graded_class(tmp_path, "ada,Ada One,1001,ada@example.edu\n")
    output = release(tmp_path, "ada2,Ada One,1001,ada2@example.edu\n").stdout
    assert "ada2 keeps the numbers and work of ada: they have the same student number" in output
    assert regraded(tmp_path) == {"ada": "5.0"}


def test_one_shared_id_under_another_name_is_not_enough(tmp_path):
    graded_class(tmp_path, "ada,Ada One,1001,ada@example.edu\n")
    for name in ("Zed Nine", "Zed One"):
        assert "has the student number of 'ada'" in release(tmp_path, f"zed,{name},1001,\n", call=refusal)
    assert "was released to Ada One" in release(tmp_path, "ada,Ada Two,1009,a2@example.edu\n", call=refusal)
    assert "(0 new)" in release(tmp_path, "ada,Ada Two,1001,a2@example.edu\n").stdout


@pytest.mark.parametrize("column", ["name", "email"])
def test_row_numbers_that_were_sorted_anew_are_refused(tmp_path, column):
    people = ["Ada One", "Bob Two"] if column == "name" else ["ada@example.edu", "bob@example.edu"]
    graded_class(tmp_path, "1,{}\n2,{}\n".format(*people), f"ID,{column}\n", first="1")
    assert "row numbers" in release(tmp_path, "1,{1}\n2,{0}\n".format(*people), f"ID,{column}\n", refusal)
    assert regraded(tmp_path) == {"1": "5.0", "2": ""}


def test_next_years_roster_is_refused_but_a_latecomer_is_not(tmp_path):
    graded_class(tmp_path, "ada\nbob\ncy\ndee\n", "id\n")
    assert "A new class needs a course folder" in release(tmp_path, "ada\nx\ny\nz\n", "id\n", refusal)
    assert "5 students (1 new)" in release(tmp_path, "eve\n", "id\n").stdout


def test_solve_follows_a_reassignment(small_course):
    pcagrade("reassign", "pca", "bob", "ada", cwd=small_course)
    pcagrade("solve", "pca", "bob", "--out", "in/bob.py", cwd=small_course)
    pcagrade("grade", "pca", "in", cwd=small_course)
    assert scores(small_course)["bob"] == "5.0"


def test_statements_can_be_reworded_and_a_pool_can_grow_after_release(tmp_path):
    root = new_course(tmp_path, ["quiz_concepts"])
    release(root, "ada\nbob\n", "id\n")
    hand_in(root, "ada")
    asked = paper_of(root, "ada").variants["quiz_concepts"].given.quiz_claims
    public = write(root / "exercises/quiz_concepts.py", Library().text("exercises/quiz_concepts.py"))
    private = write(root / "solutions/quiz_concepts.py", Library().text("solutions/quiz_concepts.py"))
    name = asked["a"]["id"]
    edit(public, f'"{name}": ', f'"added": "A new one.",\n    "{name}": "Reworded: " + ')
    edit(private, f'"{name}": ', f'"added": True, "{name}": ')
    pcagrade("grade", "pca", "in", cwd=root)
    assert scores(root)["ada"] == "1.0"
    release(root, "ada\nbob\ncy\n", "id\n")
    assert "Reworded: " in (root / "handouts/pca/students/ada/pca.py").read_text("utf-8")
    hand_in(root, "cy")
    pcagrade("grade", "pca", "in", cwd=root)
    assert scores(root) == {"ada": "1.0", "bob": "", "cy": "1.0"}


def test_an_edit_that_moves_released_numbers_is_refused(small_course):
    text = Library().text("exercises/spectrum.py")
    write(
        small_course / "exercises/spectrum.py",
        text + "\nfrom dataclasses import replace\n"
        "exercise = replace(exercise, generate=lambda rng: (rng.rand(), generate(rng))[1])\n",
    )
    assert "Undo that change" in refusal("solve", "pca", "ada", "--out", "ada.py", cwd=small_course)
