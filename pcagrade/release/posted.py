"""Trying an assignment as a student meets it: from the posted files alone, and as a written-out solution."""

import io
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pcagrade.course.library import public_path
from pcagrade.files import write_whole
from pcagrade.grading.flow import steps_of
from pcagrade.grading.grade import grade
from pcagrade.intake.submission import submission_in
from pcagrade.parts.verdicts import Status
from pcagrade.release.handouts import personal_cells
from pcagrade.release.kits import personal_kit, shared_kit
from pcagrade.release.notebooks import as_notebook
from pcagrade.release.solve import filled_in, model_answers
from pcagrade.release.stored import Entry, Release
from pcagrade.release.wheel import student_requirements, student_wheel
from pcagrade.sandbox import Worker
from pcagrade.sandbox.readable import Interpreter

# Runs with only the student edition, the kit and the libraries in reach.
_AS_A_STUDENT = """\
import os, sys
name, student, *libraries = sys.argv[1:]
sys.path[:] = [os.getcwd(), *libraries]
import pcagrade
from pcagrade.student.work import start

def watch(event, details):
    if event == "open" and isinstance(details[0], (str, bytes, os.PathLike)):
        path = os.path.realpath(os.fsdecode(details[0]))
        is_everywhere = path.startswith((os.getcwd(), *libraries, "/dev/", "/proc/", "/sys/"))
        if not is_everywhere and os.path.exists(path):
            sys.exit(f"it reads {path}, which students do not have")

sys.addaudithook(watch)
try:
    work = start(name, student)
    for exercise in dir(work.given):
        work.given[exercise]
    work.show()
except Exception as error:
    sys.exit(f"{type(error).__name__}: {error}")
"""


def posted_problems(release: Release, entry: Entry) -> Iterator[str]:
    assignment = release.assignment
    has = {*(each.name for each in student_requirements()), *sys.stdlib_module_names, "pcagrade"}
    for path, text in assignment.library.with_imports(*map(public_path, assignment.exercises)).items():
        for package in sorted({each.package for step in steps_of(path, text) for each in step.imports} - has):
            yield f"{path} imports {package}, which the student edition does not install"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        zipfile.ZipFile(io.BytesIO(student_wheel())).extractall(folder)
        write_whole(folder / f"{assignment.name}.kit", personal_kit(shared_kit(release), release, entry))
        command = [sys.executable, "-I", "-S", "-c", _AS_A_STUDENT, assignment.name, entry.student.id]
        done = subprocess.run([*command, *Interpreter().import_path], cwd=folder, capture_output=True)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().splitlines()[-1]
        yield f"with only the posted files, a student cannot open it: {reason}"


def solution_problems(release: Release, entry: Entry) -> Iterator[str]:
    """Grades the notebook that `solve` writes, as `grade` would."""
    paper = release.scheme.paper(entry)
    notebook = as_notebook(filled_in(personal_cells(release, None, entry), model_answers(paper)))
    submission = submission_in({"solution.ipynb": notebook.encode()})
    with Worker(confined="if possible") as worker:
        result = grade(paper, submission, worker, release.assignment.settings.limits)
    for part in result.parts:
        if part.status is not (Status.MANUAL if paper.questions[part.id].part.by_hand else Status.CORRECT):
            yield f"the written-out solution of {part.id} is marked {part.status}: {part.message}"
