"""Commands on classes of several sizes. Each function gives their costs for one size, by name."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.classes import ERROR_RATE, Class
from benchmarks.timing import Cost, timed
from pcagrade.files import write_whole
from pcagrade.release.solve import simulated_answers
from tests.exams.sitting import as_written, table
from tests.lms.canvas_server import CanvasServer
from tests.lms.moodle_server import MoodleServer
from tests.lms.samples import Person, notebook
from tests.support import ROOT, edit, model_code, new_course

Costs = dict[str, Cost]
Ratio = tuple[str, float, str]
_PAGE = r"""\documentclass{article}\usepackage{amsmath}\begin{document}\section*{PCA quiz}
%s\end{document}""" % (
    r"""\subsection*{A covariance matrix} The data have $S = \begin{bmatrix} 7 & 2 \\ 2 & 4 \end{bmatrix}$.
Give a unit vector $v$ for which $v^\top S v$ is largest.\par\fbox{\rule{9cm}{0pt}\rule{0pt}{3cm}}\par"""
    * 7
)


def at_each_size(
    title: str, costs: Callable[[Path, int], Costs], root: Path, sizes: Sequence[int]
) -> tuple[list[Costs], list[Ratio]]:
    found = [costs(root / f"{costs.__name__}-{size}", size) for size in sizes]
    print(f"\n### {title}\n\n| Wall seconds | {' | '.join(map(str, sizes))} | Peak (MB) |")
    print(f"|---|{'--:|' * (len(sizes) + 1)}")
    for name in found[0]:
        times = " | ".join(f"{each[name].wall:.2f}" for each in found)
        print(f"| {name} | {times} | {found[-1][name].memory:.0f} |", flush=True)
    small, large = found[-2:]
    growth = max(large[name].wall / small[name].wall for name in small) / (sizes[-1] / sizes[-2])
    return found, [
        (f"{title}: the largest growth in time, against that of the class", growth, "≤ 1"),
        (f"{title}: the largest process, MB", max(each.memory for each in large.values()), "< 500"),
    ]


def week(root: Path, size: int) -> Costs:
    course = Class(root, size, essay=True)
    costs = {"`release`": course.release()}
    course.hand_in(plots=False)
    costs["`grade`"] = course.run("grade", "pca", "submitted")
    costs["`grade` again"] = course.run("grade", "pca", "submitted")
    marks = (course.run("mark", "pca", f"sim{number:04}", "k_needed", "1.5") for number in range(5))
    costs["`mark`"] = min(marks, key=lambda cost: cost.wall)
    costs["`totals`"] = course.run("totals", "--out", "totals.csv")
    costs["`solve`"] = course.run("solve", "pca", "sim0001", "--out", "image/submission/pca.ipynb")
    for target in ("csv", "nbgrader", "github", "gradescope"):
        costs[f"`export --to {target}`"] = course.run(
            "export", "pca", "--to", target, "--out", f"{target}.out"
        )
    image = course.root / "image"
    shutil.unpack_archive(course.root / "gradescope.out", image / "source", "zip")
    write_whole(image / "submission_metadata.json", json.dumps({"users": [{"sid": "sim0001"}]}))
    entry_point = ("python", "-m", "pcagrade.adapters.gradescope", "grade", image, "pca")
    costs["One run on Gradescope"] = timed(*entry_point, cwd=image, OPENBLAS_NUM_THREADS="1")
    assert json.loads((image / "results/results.json").read_bytes())["tests"]
    real = ("--pcagrade-course=.", "--pcagrade-assignment=pca", "--pcagrade-student=sim0001")
    costs["One student under pytest"] = timed(
        "pytest", "--pcagrade=image/submission/pca.ipynb", *real, "-k", "not advice", cwd=root
    )
    return costs


def further_assignments(root: Path, size: int) -> Costs:
    costs = {}
    for name in ("pca-data", "pca-algorithms"):
        course = Class(root / name, size, assignment=name)
        costs[f"`release {name}`"] = course.release()
        course.hand_in()
        costs[f"`grade {name}`"] = course.run("grade", name, "submitted")
        folder = course.root / "handouts" / name / "students/sim0000"
        write_whole(folder / f"{name}.ipynb", course.notebook("sim0000", error_rate=0))
        costs[f"`check {name}.ipynb`"] = timed("pcagrade", "check", f"{name}.ipynb", cwd=folder)
        shutil.rmtree(course.root)
    return costs


def supervised(root: Path, size: int) -> Costs:
    quiz = Class(root, size, assignment="pca-quiz")
    costs = {
        "`release pca-quiz`": quiz.release(),
        "`print`": quiz.run("print", "pca-quiz", "--out", "papers"),
    }
    rng, rows = np.random.RandomState(0), {}
    for student, entry in quiz.released.entries.items():
        answers = simulated_answers(quiz.released.scheme.paper(entry), rng, ERROR_RATE)
        rows[student] = {part: as_written(source) for (_, part), source in answers.items()}
    costs["`grade`, answers from paper"] = quiz.run("grade", "pca-quiz", table(root, rows))
    for target in ("moodle-xml", "qti"):
        options = "--to", target, "--out", f"{target}.out", "--variants", max(size // 3, 1)
        costs[f"`export --to {target}`, a variant for every three"] = quiz.run("export", "pca-quiz", *options)
    return costs


def pdflatex(root: Path) -> Cost:
    """Two pages with seven questions, as a student's `pca-quiz` has."""
    write_whole(root / "page.tex", _PAGE)
    return timed("pdflatex", "-interaction=batchmode", "page.tex", cwd=root, repeat=5)


def retrying(root: Path, size: int) -> Costs:
    """A tenth of a light class uses a name that NumPy 2 has dropped."""
    course = Class(root, size, light=True)
    course.release()
    course.hand_in()
    for file in sorted(root.glob("submitted/*/pca/pca.ipynb"))[::10]:
        right = course.notebook(file.parts[-3], error_rate=0)
        write_whole(file, right.replace("X.mean(axis=0)", "X.mean(axis=0, dtype=np.float_)"))
    course.run("grade", "pca", "submitted")
    # This makes the second environment, which is kept.
    timed("pcagrade", "retry", "pca", cwd=shutil.copytree(root, root.with_name(f"{root.name}-first")))
    costs = {"`retry`, for a tenth of the class": course.run("retry", "pca")}
    assert "NumPy 1.26" in (root / "results/pca/students/sim0000/result.json").read_text("utf-8")
    return costs


def syncing(root: Path, size: int) -> Costs:
    """Against the tests' servers on loopback, whose own time is included."""
    costs = {}
    for server in (CanvasServer, MoodleServer):
        with server() as lms:
            people = [Person(f"sim{n:04}", f"First{n}", f"Last{n}", 5000 + n) for n in range(size)]
            lms.enrol(*people)
            course, task = Class(new_course(root / lms.name, ["spectrum"]), size), lms.assignment("PCA", 5)
            lms.connect(course.root, pca=task)

            def sync(course: Class = course, token: str = lms.token) -> Cost:
                return timed("pcagrade", "sync", "pca", "--yes", cwd=course.root, PCAGRADE_LMS_TOKEN=token)

            sync()
            for person in people:
                paper = course.released.scheme.paper(course.released.entry(person.id_in(lms.name)))
                task.hand_in(person, {"pca.ipynb": notebook(*model_code(paper).values())})
            costs[f"`sync` with {lms.name.title()}: fetch, grade and post"] = sync()
            assert len(task.grades()) == size
            costs[f"`sync` with {lms.name.title()} again"] = sync()
    return costs


def migrating(root: Path, size: int) -> Costs:
    """The stored course of format 1, with one of its students many times over."""
    shutil.copytree(ROOT / "tests/stored/format-1", root)
    release, folder = json.loads((root / "released/pca.json").read_bytes()), root / "results/pca/students"
    model = next(each for each in release["students"] if each["id"] == "bob")
    for student in (f"sim{number:04}" for number in range(size)):
        release["students"].append(model | {"id": student, "aliases": {}})
        for file in shutil.copytree(folder / "bob", folder / student).rglob("*.json"):
            edit(file, '"student": "bob"', f'"student": "{student}"')
            edit(file, '"variant": "bob"', f'"variant": "{student}"')
    write_whole(root / "released/pca.json", json.dumps(release))
    return {
        "The first command on a course of format 1": timed("pcagrade", "totals", "--out", "out.csv", cwd=root)
    }
