"""`verify` meets an assignment as a student would."""

from dataclasses import replace

import pytest

from pcagrade.course.folder import Course
from pcagrade.exercises import quiz_svd
from pcagrade.workflow.releasing import verify_assignment
from tests.support import new_course, pcagrade, refusal, result_of, write

PUBLIC = """
import importlib, os
import numpy as np
from pcagrade.authoring import Exercise, Flaw, Function, Number

def generate(rng):
    {generating}
    return {{"x": rng.uniform(1, 9, 4).round(1)}}

def judge(trial):
    {judging}
    if not np.allclose(trial.got, trial.expected):
        raise Flaw("Not doubled.")

exercise = Exercise("Doubling", generate, [Number("total"), Function("double", "x", judge)])
"""
PRIVATE = """
import numpy as np
from pcagrade.authoring import Key, Model, Solution

class Doubler:
    def of(self, x):
        return 2 * x

def double(x):
    return {model}

cases = {{"any": lambda draw: (draw.rng.normal(size=draw.integer(2, 5)),)}}
solution = Solution({{"total": Key(lambda g: g.x.sum()), "double": Model(double, cases)}})
"""


def course_with(root, generating="pass", judging="pass", model="2 * x"):
    new_course(root, ["doubling"])
    data = repr(str(write(root / "two.csv", "2")))
    write(
        root / "exercises/doubling.py",
        PUBLIC.format(generating=generating, judging=judging).replace("DATA", data),
    )
    write(root / "solutions/doubling.py", PRIVATE.format(model=model).replace("DATA", data))
    write(
        root / "assignments/prompts/doubling.md.j2", "{{ x | numbers }}\n## total\nAdd.\n## double\nDouble."
    )
    write(root / "roster.csv", "id\nada\n")
    return root


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"generating": "np.loadtxt('two.csv')"}, "two.csv not found"),
        ({"generating": "np.loadtxt(DATA)"}, "two.csv, which students do not have"),
        ({"generating": "import scipy"}, "imports scipy, which the student edition does not install"),
        ({"generating": "importlib.import_module('tomlkit')"}, "No module named 'tomlkit'"),
        ({"judging": "open('two.csv').close()"}, "the check of double fails"),
        ({"model": "x * np.loadtxt(DATA)"}, "the written-out solution of double is marked error"),
    ],
)
def test_verify_finds_what_works_only_on_the_instructors_machine(tmp_path, change, cause):
    root = course_with(tmp_path, **change)
    assert cause in pcagrade("verify", "pca", "--variants", 1, cwd=root, expect=1).stdout


def test_release_posts_nothing_that_students_could_not_open(tmp_path):
    root = course_with(tmp_path, generating="np.loadtxt(DATA)")
    assert "which students do not have" in refusal("release", "pca", "--roster", "roster.csv", cwd=root)
    assert not (root / "handouts").exists()


def test_a_model_with_a_helper_class_is_sound_because_its_written_out_solution_passes(tmp_path):
    """Neither part has a hint, which a course's own exercise does not need."""
    root = course_with(tmp_path, generating="import matplotlib.figure", model="Doubler().of(x)")
    assert "is sound" in pcagrade("verify", "pca", "--variants", 1, cwd=root).stdout
    pcagrade("release", "pca", "--roster", "roster.csv", cwd=root)
    pcagrade("solve", "pca", "ada", "--out", "in/ada.ipynb", cwd=root)
    pcagrade("grade", "pca", "in", cwd=root)
    assert result_of(root, "ada")["score"] == 2


def test_verify_refuses_a_bundled_part_with_no_hint(tmp_path, monkeypatch):
    bare = [replace(part, hint="") for part in quiz_svd.exercise.parts]
    monkeypatch.setattr(quiz_svd, "exercise", replace(quiz_svd.exercise, parts=bare))
    (problem,) = verify_assignment(Course(new_course(tmp_path, ["quiz_svd"])), "pca", 1, 1).problems
    assert problem == "quiz_conversion: it has no hint to fall back on. Give it one in exercises/quiz_svd.py"
