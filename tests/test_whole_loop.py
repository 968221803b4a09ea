"""From a student's empty Python to the instructor's marks, by every route."""

import html
import json
import re
import shlex
import shutil
from urllib.request import urlopen
from xml.etree import ElementTree

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.api import Gradebook

from pcagrade.course.kit import read_practice_kit
from pcagrade.files import zipped
from pcagrade.release.wheel import STUDENT_WHEEL
from tests.desk.session import desk_of
from tests.grading.test_functions import UNCENTRED
from tests.student.environments import as_a_student, new_python, run_notebook, uv_pip
from tests.support import (
    ROOT,
    append,
    edit,
    fill_notebook,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    released,
    result_of,
    rows_of,
    run,
    write,
)


def answers_with_faults(course):
    """Worth 100 - 10 for `fit_pca`, 3 for its stability, 7 for `reconstruct` and 4 for `k_needed`."""
    return model_code(paper_of(course, "ada")) | {
        "fit_pca": UNCENTRED,
        "reconstruct": "def reconstruct(X_train, X_new, k):\n    return X_new[:, :k]",
        "k_needed": "k_needed = 1",
        "total_variance": "total_variance = work.given.spectrum.eigenvalues.sum()",
    }


@pytest.fixture(scope="module")
def student(shared_course, tmp_path_factory):
    """A student's Python with only Jupyter in it, and the class notebook filled in and run there."""
    home = tmp_path_factory.mktemp("student")
    # Its dependencies are put there beforehand only because uv is quicker at that than the notebook's pip.
    wheel = shared_course / "handouts/pca" / STUDENT_WHEEL
    programs = new_python(home / "venv", "pip", "ipykernel", "nbclient", wheel)
    uv_pip(programs, "uninstall", "pcagrade")
    folder = shutil.copytree(
        shared_course / "handouts/pca", home / "pca", ignore=shutil.ignore_patterns("students")
    )
    fill_notebook(folder / "pca.ipynb", folder / "pca.ipynb", "ada", answers_with_faults(shared_course))
    assert run_notebook(programs, folder / "pca.ipynb")[1] == []
    return programs, folder


def test_the_first_cell_installs_an_edition_without_solutions_or_the_graders_libraries(student):
    programs, folder = student
    names = (
        "pcagrade.student",
        "pcagrade.solutions",
        "scipy",
        "hypothesis",
        "nbgrader",
        "landlockpy",
        "seccompy",
    )
    probe = f"import importlib.util as u; print([name for name in {names} if u.find_spec(name)])"
    assert run(programs / "python", "-c", probe, cwd=folder).stdout == "['pcagrade.student']\n"
    shown = json.dumps(nbformat.read(folder / "pca.ipynb", as_version=4).cells)
    assert "whitening_proof: Passed" in shown
    assert "What is the total variance" in shown and "The data is not centred" in shown


def test_the_student_edition_practises_what_was_released_and_nothing_else(student, tmp_path):
    programs, folder = student
    assert "practice.kit is not in" in run(programs / "pcagrade", "practice", cwd=folder, expect=2).stderr
    released(new_course(tmp_path, ["by_hand"], 'practice = ["svd"]'), ["ada"])
    folder = tmp_path / "handouts/pca"
    assert (
        "Choose from: svd." in run(programs / "pcagrade", "practice", "by_hand", cwd=folder, expect=2).stderr
    )
    write(folder / "practice_svd.py", "import numpy as np" + UNCENTRED)
    output = run(programs / "pcagrade", "practice", "svd", cwd=folder, input="\n" + "s\n" * 4 + "n\n").stdout
    assert "The data is not centred" in output and output.count("Solution.") == 4
    shown, errors = run_notebook(programs, folder / "practice.ipynb")
    assert "fit_pca: No answer" in shown and shown.count("For sliders, run") == 3 and errors == []

    files = read_practice_kit(folder / "practice.kit").own
    for module, advice in (("scipy", "needs the library scipy"), ("pcagrade.maths.pca", "for a new one")):
        changed = files | {"solutions/svd.py": f"import {module}"}
        write(folder / "practice.kit", zipped({"practice.json": json.dumps({"format": 1, "files": changed})}))
        assert advice in run(programs / "pcagrade", "practice", "svd", cwd=folder, expect=2).stderr


def test_the_self_checks_agree_with_the_grade_on_what_they_cover(student, course):
    programs, folder = student
    checked = run(programs / "pcagrade", "check", "pca.ipynb", "--junit", "check.xml", cwd=folder, expect=1)
    assert "k_needed: Not checked" in checked.stdout and "This is not a grade" in checked.stdout
    run(programs / "pytest", "--pcagrade=pca.ipynb", "--junitxml", "pytest.xml", cwd=folder, expect=1)
    for file in ("check.xml", "pytest.xml"):
        cases = ElementTree.parse(folder / file).findall(".//testcase")
        assert len(cases) == 22
        assert [c.get("name") for c in cases if c.find("failure") is not None] == [
            "fit_pca",
            "fit_pca-stability",
            "reconstruct",
        ]
    run(programs / "pcagrade", "submit", "pca.ipynb", "--out", course / "in", cwd=folder)
    pcagrade("grade", "pca", "in", cwd=course)
    assert result_of(course, "ada")["score"] == 76


def test_the_student_edition_offers_no_grading(student, shared_course):
    programs, folder = student
    listed = as_a_student(programs, "pcagrade", "--help", cwd=folder).stdout.partition("Commands:")[2]
    assert [line.split()[0] for line in listed.strip().splitlines()] == ["check", "submit", "practice"]
    real = (f"--pcagrade-course={shared_course}", "--pcagrade-assignment=pca", "--pcagrade-student=ada")
    assert "student edition" in as_a_student(programs, "pytest", *real, cwd=folder, expect=2).stdout


def test_pytest_grades_a_stored_hand_in_and_loads_nothing_of_the_students(small_course, tmp_path):
    theirs, trace = tmp_path / "ada", tmp_path / "ran"
    write(theirs / "pca.py", model_code(paper_of(small_course, "ada"))["k_needed"])
    pcagrade("grade", "pca", theirs / "pca.py", "--student", "ada", cwd=small_course)
    write(theirs / "pytest.ini", "[pytest]\npythonpath = .\naddopts = -p mine")
    for name in ("mine.py", "conftest.py"):
        write(theirs / name, f"open({str(trace)!r}, 'w').close()")
    real = ("pytest", f"--pcagrade-course={small_course}", "--pcagrade-assignment=pca")
    for file in ([], ["--pcagrade=ada/pca.py"]):
        assert "Score: 1 / 5" in run(*real, "--pcagrade-student=ada", *file, cwd=tmp_path, expect=1).stdout
    assert not trace.exists()
    for spaced in (["--pcagrade-student=ada", "--pcagrade", "ada/pca.py"], ["--pcagrade-student", "ada"]):
        assert f"Write {'='.join(spaced[-2:])}." in run(*real, *spaced, cwd=tmp_path, expect=4).stderr
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    assert [
        page.name for page in pages if re.search(r"--pcagrade[\w-]* +[\w/]", page.read_text("utf-8"))
    ] == []


def test_grade_pytest_and_nbgrader_give_the_same_marks(student, course, tmp_path):
    notebook = student[1] / "pca.ipynb"
    pcagrade("grade", "pca", notebook, "--student", "ada", cwd=course)
    points = {part: marks["points"] for part, marks in result_of(course, "ada")["parts"].items()}
    assert sum(points.values()) == 76

    real = ("--pcagrade-course", course, "--pcagrade-assignment", "pca", "--pcagrade-student", "ada")
    done = run("pytest", f"--pcagrade={notebook}", *real, "--junitxml", "out.xml", cwd=tmp_path, expect=1)
    assert (
        "4 failed, 18 passed" in done.stdout
        and "Score: 76 / 100" in done.stdout
        and "Traceback" not in done.stdout
    )
    cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    assert {c.get("name"): float(c.find(".//*[@name='points']").get("value")) for c in cases} == points

    school, home, exchange = tmp_path / "school", tmp_path / "home", tmp_path / "exchange"
    exchange.mkdir(mode=0o777)
    shared = "c = get_config()\nc.CourseDirectory.course_id = 'stats'\n"
    shared += f"c.Exchange.root = {str(exchange)!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    write(home / "nbgrader_config.py", shared)
    write(
        school / "nbgrader_config.py", shared + "c.ClearSolutions.code_stub = {'python': '# over to you'}\n"
    )
    write(school / "source/other/sums.ipynb", nbformat.writes(another_assignment()))
    for _ in range(2):
        pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=course)
    for name in ("pca", "other"):
        run("nbgrader", "generate_assignment", name, cwd=school)
    assert "over to you" in (school / "release/other/sums.ipynb").read_text()
    run("nbgrader", "release_assignment", "pca", cwd=school)
    run("nbgrader", "fetch_assignment", "pca", cwd=home)
    fill_notebook(home / "pca/pca.ipynb", home / "pca/pca.ipynb", "ada", answers_with_faults(course))
    validated = run("nbgrader", "validate", "pca/pca.ipynb", cwd=home).stdout
    assert "VALIDATION FAILED ON 3 CELL(S)" in validated and "not centred" in validated
    run("nbgrader", "submit", "pca", "--CourseDirectory.student_id=ada", cwd=home)
    run("nbgrader", "collect", "pca", cwd=school)
    shutil.copytree(school / "submitted/ada", school / "submitted/bob")
    shutil.copytree(school / "source/other", school / "submitted/ada/other")
    for command in (("autograde", "other"), ("autograde", "pca"), ("generate_feedback", "pca"), ("export",)):
        run("nbgrader", *command, cwd=school)
    scores = {
        (row["assignment"], row["student_id"]): float(row["score"]) for row in rows_of(school / "grades.csv")
    }
    assert (scores["pca", "ada"], scores["other", "ada"]) == (76, 3)
    assert 40 < scores["pca", "bob"] < 70
    feedback = feedback_text(school, "ada")
    assert "not centred" in feedback and "HIDDEN TESTS" not in feedback and "Solution" not in feedback
    for name in ("ada", "bob"):
        eigenvalues = paper_of(course, name).variants["spectrum"].given.eigenvalues
        assert ", ".join(f"{value:g}" for value in eigenvalues) in feedback_text(school, name)

    # A marker changes one mark and comments on a proof. Then the solutions are turned on.
    with Gradebook(f"sqlite:///{school}/gradebook.db") as gradebook:
        gradebook.find_grade("k_needed", "pca", "pca", "ada").manual_score = 3
        gradebook.find_comment("whitening_proof--answer", "pca", "pca", "ada").manual_comment = "Neatly done."
        gradebook.db.commit()
    edit(course / "assignments/pca.toml", "show_solutions = false", "show_solutions = true")
    pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=course)
    run("nbgrader", "generate_feedback", "pca", "--force", "--student", "ada", cwd=school)
    feedback = feedback_text(school, "ada")
    part = feedback[feedback.index("k_needed (4 points)") : feedback.index("reconstruction_error (")]
    assert re.findall(r"[\d.]+ / [\d.]+", part) == ["3.0 / 4.0"]
    assert "Partly right" in part and "Marked by hand" in part and "Wrong" not in part
    assert model_code(paper_of(course, "ada"))["k_needed"] in part.partition("Solution")[2]
    assert "Neatly done." in feedback


def feedback_text(school, student):
    page = (school / f"feedback/{student}/pca/pca.html").read_text("utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def another_assignment():
    def tag(name, **flags):
        return {
            "nbgrader": {
                "grade_id": name,
                "grade": False,
                "solution": False,
                "locked": False,
                "schema_version": 3,
            }
            | flags
        }

    cells = [
        new_code_cell("### BEGIN SOLUTION\nx = 2\n### END SOLUTION", metadata=tag("x", solution=True)),
        new_code_cell("assert x == 2", metadata=tag("test", grade=True, locked=True, points=3)),
    ]
    return new_notebook(
        cells=cells,
        metadata={"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}},
    )


def test_nbgrader_awards_nothing_without_our_config_and_exports_no_zero_for_our_fault(tmp_path):
    root, school = new_course(tmp_path / "course", ["spectrum"]), tmp_path / "school"
    released(root, ["ada", "bob"])
    pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=root)
    run("nbgrader", "generate_assignment", "pca", cwd=school)
    handed_in = {
        "ada": model_code(paper_of(root, "ada")),
        "bob": {"k_needed": "import jax\nk_needed = jax.k"},
    }
    for name, answers in handed_in.items():
        fill_notebook(
            school / "release/pca/pca.ipynb", school / f"submitted/{name}/pca/pca.ipynb", name, answers
        )

    def scores(expect):
        run("nbgrader", "autograde", "pca", "--force", cwd=school, expect=expect)
        run("nbgrader", "export", cwd=school)
        return {row["student_id"]: row["score"] for row in rows_of(school / "grades.csv")}

    assert scores(expect=0) == {"ada": "5.0", "bob": ""}
    with Gradebook(f"sqlite:///{school}/gradebook.db") as gradebook:
        held = gradebook.find_grade("k_needed", "pca", "pca", "bob")
        assert (held.auto_score, held.needs_manual_grade) == (None, True)
    run("nbgrader", "generate_feedback", "pca", cwd=school)
    assert "Do without <code>jax</code>" in (school / "feedback/bob/pca/pca.html").read_text("utf-8")
    shutil.copytree(school / "submitted/ada", school / "submitted/eve")
    assert scores(expect=1) == {"ada": "5.0", "bob": "", "eve": ""}
    shutil.rmtree(school / "submitted/eve")
    append(school / "nbgrader_config.py", "\nc.LateSubmissionPlugin.penalty_method = 'zero'\n")
    write(school / "submitted/ada/pca/timestamp.txt", "2026-10-06 12:00:00.000000 UTC")
    for due, score in (("2026-10-05", "0.0"), ("2026-10-07", "5.0")):
        run("nbgrader", "db", "assignment", "add", "pca", f"--duedate={due} 12:00:00 UTC", cwd=school)
        assert scores(expect=0)["ada"] == score
    write(school / "nbgrader_config.py", "")
    append(school / "nbgrader_config.py", "c.CourseDirectory.course_id = 'pca_course'")
    assert scores(expect=0).items() >= {"ada": "0.0", "bob": "0.0"}.items()


def installed_from(source, tmp_path):
    """The programs of a new Python that has this checkout installed from a wheel or from git."""
    clone = tmp_path / "clone"
    for name in run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT
    ).stdout.splitlines():
        if (ROOT / name).is_file():
            write(clone / name, (ROOT / name).read_bytes())
    if source == "wheel":
        run("uv", "build", "--quiet", "--out-dir", tmp_path, cwd=clone)
        (package,) = tmp_path.glob("*.whl")
    else:
        for command in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test"],
        ):
            run("git", *command, cwd=clone)
        package = f"git+{clone.as_uri()}"
    programs = new_python(tmp_path / "venv", package)
    shutil.rmtree(clone)
    return programs


def test_an_install_from_git_has_every_file_and_marks_an_assignment(tmp_path):
    program = installed_from("git", tmp_path) / "pcagrade"
    (installed,) = (tmp_path / "venv").glob("lib/*/site-packages/pcagrade")
    folders = ("pcagrade", "assignments", "solutions", "autograder")
    for name in run("git", "ls-files", *folders, cwd=ROOT).stdout.splitlines():
        if (ROOT / name).exists():
            assert (installed / name.removeprefix("pcagrade/")).read_bytes() == (ROOT / name).read_bytes(), (
                name
            )
    # The demo has an installed copy mark the whole of `pca`.
    run(program, "init", "course", cwd=tmp_path)
    assert "is sound" in run(program, "verify", "pca-quiz", "--variants", 1, cwd=tmp_path / "course").stdout


def test_the_demo_works_when_installed_outside_the_checkout(tmp_path):
    output = run(installed_from("wheel", tmp_path) / "pcagrade", "demo", cwd=tmp_path).stdout
    assert "Possible copying: sim28" in output and "late" in output
    demo = tmp_path / "pcagrade-demo"
    with (
        desk_of(tmp_path, program=shlex.split(output.splitlines()[-1])) as address,
        urlopen(address) as reply,
    ):
        queue = reply.read().decode()
    waiting = ("missing library", "unsettled proof", "To mark", "Grade this one", "Assign and", "copying")
    assert [kind for kind in waiting if kind not in queue] == []
    assert [result_of(demo, student)["score"] for student in ("sim01", "sim02", "sim03")] == [104, 101, 104]
    assert result_of(demo, "sim27")["score"] is None and re.search("^sim27 .*held", output, re.MULTILINE)
    assert result_of(demo, "sim26")["parts"]["k_needed"]["status"] == "timeout"
