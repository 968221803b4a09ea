import shutil
import sys
from xml.etree import ElementTree

import pytest
import yaml

from pcagrade.adapters.github import export_github
from pcagrade.course.folder import Course
from tests.lms.canvas_server import CanvasServer
from tests.lms.samples import ADA
from tests.support import ROOT, fill_notebook, model_code, paper_of, pcagrade, run, script, write


@pytest.fixture
def exported(small_course, tmp_path):
    pcagrade("export", "pca", "--to", "github", "--out", tmp_path / "out", cwd=small_course)
    return tmp_path / "out"


def run_shell_steps(repository, expect):
    """Each `run` step, in a Python of its own. Returns the step summary and the JUnit cases."""
    (workflow,) = (repository / ".github/workflows").iterdir()
    run("actionlint", workflow, cwd=repository)
    (job,) = yaml.safe_load(workflow.read_text())["jobs"].values()
    install, last = (step["run"] for step in job["steps"] if "run" in step)
    # The first major versions that run on Node 24.
    oldest = {"actions/checkout": 5, "actions/setup-python": 6, "actions/upload-artifact": 6}
    actions = [step["uses"].split("@v") for step in job["steps"] if "uses" in step]
    assert [name for name, major in actions if int(major) < oldest[name]] == []
    assert job["steps"][0]["with"] == {"persist-credentials": False}
    venv, summary = repository.parent / "runner", repository.parent / "summary.md"
    run("uv", "venv", "--quiet", "--seed", "--python", sys.executable, venv, cwd=repository)
    # uv fills the environment first, only because pip would take a minute over the same libraries.
    run(
        "bash",
        "-ec",
        install.replace("python -m pip", "uv pip"),
        cwd=repository,
        env={"VIRTUAL_ENV": str(venv)},
    )
    environment = {
        "PATH": f"{venv}/bin:/usr/bin:/bin",
        "GITHUB_STEP_SUMMARY": str(summary),
        "GITHUB_TOKEN": "made up",
    }
    run("bash", "-ec", install, cwd=repository, env=environment)
    run("bash", "-ec", last, cwd=repository, env=environment, expect=expect)
    return summary.read_text("utf-8"), ElementTree.parse(repository / "junit.xml").findall(".//testcase")


def test_the_students_workflow_runs_the_public_checks(exported, small_course):
    repository = exported / "student"
    names = {path.suffix for path in repository.rglob("*") if path.is_file()}
    assert names == {".ipynb", ".kit", ".whl", ".md", ".yml", ".txt"}
    assert (repository / "pca.kit").read_bytes() == (small_course / "handouts/pca/pca.kit").read_bytes()
    answers = {
        "total_variance": "total_variance = 1",
        "k_needed": "raise ValueError('| <b>x</b> [a](b)')\nk_needed = oops",
    }
    fill_notebook(repository / "pca.ipynb", repository / "pca.ipynb", "bob", answers)
    summary, cases = run_shell_steps(repository, expect=1)
    assert "| total\\_variance | Not checked |" in summary and "NameError" in summary
    assert [[child.tag for child in case] for case in cases] == [["skipped"]] + [["failure"]] * 4


def test_the_instructors_workflow_grades_a_class_and_keeps_its_token_and_files(exported, small_course):
    shutil.copytree(exported / "instructor", small_course, dirs_exist_ok=True)
    (small_course / "secret.key").unlink()
    right = model_code(paper_of(small_course, "ada"))["k_needed"]
    snooping = "import os\ntotal_variance = os.environ['GITHUB_TOKEN']\n"
    snooping += f"explained_fraction = open('{small_course}/course.toml').read()"
    write(small_course / "submissions/pca/ada/pca.py", f"{snooping}\n{right}")
    summary, cases = run_shell_steps(small_course, expect=0)
    assert "| ada | 1 | graded |" in summary
    assert [case[0].get("message") for case in cases[:2]] == ["Error", "Error"]


def test_the_scheduled_workflow_posts_from_a_clone_and_only_its_own_step_has_the_token(
    small_course, tmp_path
):
    with CanvasServer() as lms:
        lms.enrol(ADA)
        task = lms.assignment("PCA", points=10)
        lms.connect(small_course, pca=task)
        task.hand_in(ADA, {"pca.py": script(model_code(paper_of(small_course, "ada"))).encode()})
        assert "PCAGRADE_LMS_TOKEN" in export_github(Course(small_course), "pca", tmp_path / "out")[-1]
        workflow = tmp_path / "out/instructor/.github/workflows/sync-pca.yml"
        run("actionlint", workflow, cwd=tmp_path)
        steps = yaml.safe_load(workflow.read_text())["jobs"]["sync"]["steps"]
        (step,) = (each for each in steps if "secrets." in str(each))
        (small_course / "secret.key").unlink()
        run("bash", "-ec", step["run"], cwd=small_course, env=dict.fromkeys(step["env"], lms.token))
        assert task.grades() == {"ada": 10}


def test_the_projects_own_workflow_is_sound():
    assert run("actionlint", *(ROOT / ".github/workflows").iterdir(), cwd=ROOT).stdout == ""
