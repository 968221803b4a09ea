import os
import shutil
import socket
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.anyone import AS_NOBODY, NOBODY, python_for_anyone
from tests.containers import exists, laptop, started
from tests.mishaps import LIMITS, mishaps
from tests.sandbox.programs import wait_until
from tests.support import model_code, new_course, pcagrade, released, result_of, rows_of, run, write

TOKEN = {"COURSE_TOKEN": "made up for this test"}


@pytest.fixture(scope="module")
def batch():
    """A course in a folder that any user may enter, and each student's mishap."""
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as server:
        Path(folder).chmod(0o755)
        root = new_course(Path(folder).resolve() / "course", ["spectrum", "svd"], LIMITS)
        names = list(mishaps(dict.fromkeys(["k_needed"], ""), root, 0))
        release, cases = released(root, names), {}
        for name in names:
            code = model_code(release.scheme.paper(release.entries[name]))
            cases[name] = mishaps(code, root, server.getsockname()[1])[name]
            for file, data in cases[name].files.items():
                write(root / "submitted" / name / "pca" / file, data)
        yield root, cases


def assert_right_results(root, cases):
    assert len(cases) >= 40
    wrong = {}
    for name, case in cases.items():
        result = result_of(root, name)
        found = {part: marks["status"] for part, marks in result["parts"].items()}
        if found != {part: case.statuses.get(part, case.statuses.get("*", "correct")) for part in found}:
            wrong[name] = [
                marks["message"] for marks in result["parts"].values() if marks["status"] != "correct"
            ]
        assert case.says in result["unreadable"]
        assert result["confinement"] != "none"
    assert wrong == {}


def forget_the_marks(root):
    for folder in ("results", "records"):
        shutil.rmtree(root / folder, ignore_errors=True)


@pytest.fixture(scope="module")
def graded(batch):
    """What `grade` printed, and each student's parts."""
    root, cases = batch
    done = pcagrade(
        "grade", "pca", "submitted", "--junit", "junit.xml", "--summary", "summary.md", cwd=root, env=TOKEN
    )
    return done, {name: result_of(root, name)["parts"] for name in cases}


def test_every_mishap_gets_its_right_result(batch, graded):
    (root, cases), (done, _) = batch, graded
    assert_right_results(root, cases)
    assert "Another id: other-id" in done.stdout and "\x1b" not in done.stdout
    assert len(ElementTree.parse(root / "junit.xml").findall("testsuite")) == len(cases)
    page = (root / "results/pca/students/markup/feedback.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page


def test_a_laptop_gets_the_same_results_from_one_container(batch, graded, tmp_path):
    root, cases = batch
    forget_the_marks(root)
    pcagrade("grade", "pca", "submitted", "--jobs", 3, cwd=root, env=TOKEN | laptop(tmp_path))
    results = {name: result_of(root, name) for name in cases}
    assert {name: result["parts"] for name, result in results.items()} == graded[1]
    assert {result["confinement"] for result in results.values()} == {"container+uid+seccomp", "not run"}
    (container,) = started(tmp_path)
    wait_until(lambda: not exists(container))


def test_an_ordinary_user_gets_the_same_results_with_python_inside_the_course(batch):
    root, cases = batch
    forget_the_marks(root)
    if AS_NOBODY:
        for path in (root, *root.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
    python, libraries = python_for_anyone(root / ".venv")
    environment = TOKEN | libraries | {"HOME": str(root)}
    done = run(python, "-m", "pcagrade", "grade", "pca", "submitted", cwd=root, env=environment, **AS_NOBODY)
    assert f"Marked {len(cases)} submissions" in done.stdout
    assert_right_results(root, cases)


def test_nbgrader_gives_every_readable_notebook_the_same_marks(batch):
    root, cases = batch
    cases, school = (
        {name: case for name, case in cases.items() if case.suits_nbgrader},
        root.parent / "nbgrader",
    )
    pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=root)
    for name in cases:
        shutil.copytree(root / "submitted" / name, school / "submitted" / name)
    run("nbgrader", "generate_assignment", "pca", cwd=school)
    run("nbgrader", "autograde", "pca", cwd=school, env=TOKEN)
    run("nbgrader", "export", cwd=school)
    scores = {row["student_id"]: float(row["score"]) for row in rows_of(school / "grades.csv")}
    assert scores == {name: 9 - len(case.statuses) for name, case in cases.items()}
