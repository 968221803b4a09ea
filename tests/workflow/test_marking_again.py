"""Marking from what a run answered and returned gives what a new run would, with no sandbox."""

import shutil

import numpy as np
import pytest

from pcagrade.course.folder import Course
from pcagrade.course.library import Library
from pcagrade.release.solve import simulated_answers
from pcagrade.workflow import marker
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.update import Running
from tests.support import (
    append,
    edit,
    hand_in,
    model_code,
    paper_of,
    pcagrade,
    result_of,
    scores,
    script,
    write,
)

THROUGH_A_HELPER = """
def fit_pca(X, k):
    _, sigma, Vt = np.linalg.svd(X, full_matrices=False)
    return np.zeros(X.shape[1]), Vt[:k].T, sigma[:k] ** 2 / len(X)

def reconstruct(X_train, X_new, k):
    mean, V, _ = fit_pca(X_train, k)
    return (X_new - mean) @ V @ V.T + mean

def choose_k(eigenvalues, threshold):
    import os
    os._exit(3)

total_variance = 1 / 0
"""
NEARLY = """
exact = reconstruct
def reconstruct(X_train, X_new, k):
    return exact(X_train, X_new, k) * 1.01
"""


def graded(root):
    """Whose code ran, and each student's result and page."""
    ran, run = [], marker.grade_and_record
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            marker, "grade_and_record", lambda paper, *rest: ran.append(paper.student) or run(paper, *rest)
        )
        grade_class(Course(root), "pca", Running(processes=1), root / "in")
    folders = sorted((root / "results/pca/students").iterdir())
    return ran, [(result_of(root, e.name), (e / "feedback.html").read_text("utf-8")) for e in folders]


def points_in(results):
    return [part["points"] for result, _ in results for part in result["parts"].values()]


def afresh(root):
    copy = shutil.copytree(
        root, root.with_name("afresh"), ignore=shutil.ignore_patterns("records", "results", ".pcagrade")
    )
    ran, results = graded(copy)
    assert len(ran) == len(results)
    return results


@pytest.fixture(scope="module")
def shared_class(shared_course, tmp_path_factory):
    root = shutil.copytree(shared_course, tmp_path_factory.mktemp("again") / "course")
    for student, extra in (("ada", THROUGH_A_HELPER), ("bob", NEARLY)):
        write(root / f"in/{student}.py", script(model_code(paper_of(root, student))) + extra)
    mistaken = simulated_answers(paper_of(root, "cy"), np.random.RandomState(1), 0.5)
    write(
        root / "in/cy.py", script({part: code for (role, part), code in mistaken.items() if role == "answer"})
    )
    write(root / "in/dee.py", "x = 1\n")
    return root, graded(root)[1]


@pytest.fixture
def root(shared_class, tmp_path):
    return shutil.copytree(shared_class[0], tmp_path / "course")


def change(root, path, old, new):
    edit(write(root / path, Library().text(path)), old, new)


@pytest.mark.parametrize(
    "edited",
    [
        ("solutions/spectrum.py", "lambda g: g.eigenvalues.sum(),", "lambda g: 2 * g.eigenvalues.sum(),"),
        ("exercises/svd.py", "TOLERANCE = 1e-3", "TOLERANCE = 0.2"),
        ("solutions/signal.py", "lambda g: g.accuracy_at_95,", "lambda g: g.accuracy_at_95 / 2,"),
    ],
    ids=["key", "tolerance", "key beside large results"],
)
def test_an_edit_is_marked_as_a_new_run_would_be(shared_class, root, edited):
    change(root, *edited)
    ran, results = graded(root)
    assert not ran and results == afresh(root)
    assert points_in(results) != points_in(shared_class[1])


def test_code_runs_again_where_the_marking_asks_something_new(root):
    append(root / "assignments/pca.toml", "\n[limits]\nmemory_mb = 1024\n")
    assert graded(root)[0] == ["ada", "bob", "cy", "dee"]
    # Datasets as large as those of `make_dataset` are not kept.
    change(root, "exercises/signal.py", "ACCURACY_TOLERANCE = 0.02", "ACCURACY_TOLERANCE = 0.01")
    ran, results = graded(root)
    assert ran[:2] == ["ada", "bob"] and "dee" not in ran and results == afresh(root)


def test_a_helper_is_run_again_when_the_model_that_stood_in_for_it_changes(root):
    change(root, "solutions/svd_fit_pca.py", "return mean, Vt[:k].T,", "return mean, -Vt[:k].T,")
    ran, results = graded(root)
    assert "ada" in ran and "bob" not in ran and results == afresh(root)


def test_no_sandbox_is_needed_unless_the_cache_is_damaged(small_course):
    hand_in(small_course, "ada", total_variance="-1")
    pcagrade("grade", "pca", "in", cwd=small_course)
    no_sandbox = {"PCAGRADE_DISABLE": "landlock,seccomp"}
    change(small_course, "solutions/spectrum.py", "lambda g: g.eigenvalues.sum(),", "lambda g: -1,")
    pcagrade("grade", "pca", cwd=small_course, env=no_sandbox)
    assert scores(small_course)["ada"] == "5.0"
    kept = small_course / ".pcagrade/assignments/pca/answers/ada"
    write(kept, kept.read_bytes().replace(b"\x01\0\0\0\xff", b"\x01\0\0\0\xfe"))
    edit(small_course / "solutions/spectrum.py", "lambda g: -1,", "lambda g: -2,")
    assert "cannot be confined" in pcagrade("grade", "pca", cwd=small_course, env=no_sandbox, expect=2).stderr
    pcagrade("grade", "pca", cwd=small_course)
    assert scores(small_course)["ada"] == "4.0"
