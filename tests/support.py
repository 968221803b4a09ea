"""Running pcagrade and its neighbours as their users do."""

import ast
import csv
import json
import os
import subprocess
from pathlib import Path

from pcagrade.course.folder import SECRET_FILE, Course, create_course
from pcagrade.grading.marking import mark
from pcagrade.intake.programs import ANSWER_PLACEHOLDER
from pcagrade.release.solve import model_answers
from pcagrade.roster.people import read_roster
from pcagrade.sandbox import LiveSession
from pcagrade.workflow.opening import open_release
from pcagrade.workflow.releasing import release_assignment
from tests.suites import drawn_once
from tests.warm import BIN, LIBRARIES, run_warm

ROOT = Path(__file__).parent.parent


def run(*command, cwd, expect=0, env=None, **options):
    """Run a program with this environment's scripts first on the path, and check its exit status.

    `pcagrade` and `nbgrader` skip their imports. With any `env`, even an empty one, they start from nothing.
    """
    environment = (
        os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "PYTHONUTF8": "1"} | (env or {})
    )
    command = list(map(str, command))
    if command[0] in LIBRARIES and env is None and options.keys() <= {"input"}:
        done = run_warm(command, cwd, environment, **options)
    else:
        done = subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", **options
        )
    assert expect is None or done.returncode == expect, (
        f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    )
    return done


def pcagrade(*arguments, cwd, **options):
    return run("pcagrade", *arguments, cwd=cwd, **options)


def refusal(*arguments, cwd, **options):
    """The one line with which a command is refused."""
    (line,) = pcagrade(*arguments, cwd=cwd, expect=2, **options).stderr.splitlines()
    return line


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    write(path, text.replace(old, new, 1))


def append(path, text):
    write(path, path.read_text("utf-8") + text)


def new_course(root, exercises=None, settings=""):
    """A course with a fixed secret. With `exercises`, `pca` is cut down to those, at one point a part."""
    write(root / SECRET_FILE, "0123456789abcdef" * 4)
    create_course(root)
    if exercises:
        listed = "".join(f'[[exercises]]\nname = "{name}"\n' for name in exercises)
        write(root / "assignments/pca.toml", f'title = "PCA"\n{settings}\n{listed}')
    else:
        append(root / "assignments/pca.toml", settings)
    return root


def released(root, students, name="pca"):
    roster = write(root / "roster.csv", "id,email\n" + "".join(f"{s},{s}@example.edu\n" for s in students))
    with drawn_once():
        return release_assignment(Course(root), name, read_roster(roster), processes=1).release


def paper_of(root, student, name="pca"):
    release = open_release(Course(root), name)
    return release.scheme.paper(release.entry(student))


def model_code(paper):
    """Each part's model answer, without the plot."""
    return {
        part: code
        for (role, part), code in model_answers(paper).items()
        if role == "answer" and "-" not in part
    }


def script(answers):
    return "\n\n".join(["import numpy as np", *answers.values()]) + "\n"


def result_of(root, student, name="pca"):
    result = json.loads((root / "results" / name / "students" / student / "result.json").read_bytes())
    return result | {"parts": {part["id"]: part for part in result["parts"]}}


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def fill_notebook(source, target, student, answers):
    """Type an id and answers into a handout, as a student would. A string goes into its Markdown cell."""
    notebook = json.loads(source.read_bytes())
    for cell in notebook["cells"]:
        text = "".join(cell["source"]).replace("type your id here", student)
        if cell["cell_type"] == "code":
            name = text.removeprefix("def ").split("(")[0].split(" = ")[0]
            cell["source"] = answers.get(name, text)
        elif (name := cell["metadata"].get("pcagrade", {}).get("answers")) in answers:
            cell["source"] = text.replace(ANSWER_PLACEHOLDER, ast.parse(answers[name]).body[0].value.value)
    return write(target, json.dumps(notebook))


def verdicts_on(paper, answers):
    """Each part's verdict on answers that are given as values, or as functions, in this process."""
    sources = [f"{name} = {value!r}" for name, value in answers.items() if not callable(value)]
    return {part.id: part.verdict for part in mark(paper, LiveSession(dict(answers)), sources)}


def hand_in(root, student, folder="in", assignment="pca", **changes):
    """A script with the model answers, but for these. Returns its path."""
    changed = {name: f"{name} = {code}" for name, code in changes.items()}
    return write(
        root / folder / f"{student}.py", script(model_code(paper_of(root, student, assignment)) | changed)
    )


def scores(root, name="pca"):
    return {row["id"]: row["score"] for row in rows_of(root / "results" / name / "grades.csv")}


def git(*arguments, cwd, **options):
    """Git with nothing of this machine's settings."""
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull, "EMAIL": "x@example.edu"}
    return run("git", *arguments, cwd=cwd, env=settings, **options)


def clones(root, *users):
    """Commits the course, and gives each of these users a clone beside it."""
    git("init", "--quiet", cwd=root)
    git("config", "user.name", "Instructor", cwd=root)
    commit(root)
    for user in users:
        git("clone", "--quiet", "--config", f"user.name={user}", root, root.with_name(user), cwd=root)
    return [root.with_name(user) for user in users]


def commit(root):
    git("add", "--all", cwd=root)
    git("commit", "--quiet", "--message", "Mark", cwd=root)
