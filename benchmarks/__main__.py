"""Runs the chosen benchmarks and prints them as Markdown."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks import growth
from benchmarks.classes import Class
from benchmarks.container import compare_with_a_container
from benchmarks.desk import time_the_desk
from benchmarks.proofs import judge_the_corpus
from benchmarks.rivals import Rivals
from benchmarks.similar import find_copies, time_the_comparison
from benchmarks.timing import heading, show, timed
from pcagrade.files import write_whole

_EDITS = {
    "points": ("assignments/pca.toml", "k_needed = 4", "k_needed = 5"),
    "wording": ("assignments/prompts/spectrum.md.j2", "## k_needed\n", "## k_needed\nTake care here.\n"),
    "tolerance, by a correction": (
        "assignments/pca.toml",
        'divisor = "either"',
        'divisor = "either"\ncorrections = [{ kind = "tolerance", part = "total_variance", times = 3 }]',
    ),
    "a key's code": ("solutions/spectrum.py", "g.eigenvalues.sum(),", "2 * g.eigenvalues.sum(),"),
    "a function's tolerance": ("exercises/svd.py", "TOLERANCE = 1e-3", "TOLERANCE = 1e-2"),
    "a tolerance in `signal`": ("exercises/signal.py", "TOLERANCE = 0.02", "TOLERANCE = 0.03"),
}
ratios: list[tuple[str, float, str]] = []


def light(root: Path, size: int, sample: int) -> None:
    heading(f"{size} light submissions")
    course = Class(root / "light", size, light=True)
    course.release()
    course.hand_in()
    rivals = Rivals(course, root, sample)
    ours = show("`pcagrade grade`", course.run("grade", "pca", "submitted"))
    show("The floor", course.floor())
    varied = Class(root / "varied", size, light=True, varied=True)
    varied.release()
    varied.hand_in()
    ours_varied = show(
        "`pcagrade grade`, on model-written functions", varied.run("grade", "pca", "submitted")
    )
    on_varied = Rivals(varied, root / "on-varied", sample)
    on_varied.nbgrader_assignment()
    stock_varied = show("Stock `nbgrader autograde`, on those", on_varied.nbgrader())
    rivals.nbgrader_assignment()
    stock = show("Stock `nbgrader autograde`", rivals.nbgrader())
    hooked = show("`nbgrader autograde` with our preprocessors", rivals.nbgrader_with_our_preprocessors())
    show("`otter run`, once a student", rivals.otter())
    show("`pytest`, once a student", rivals.pytest())
    folder = course.root / "handouts/pca/students/sim0000"
    write_whole(folder / "pca.ipynb", course.notebook("sim0000", error_rate=0))
    check = show("`pcagrade check`, one file", timed("pcagrade", "check", "pca.ipynb", cwd=folder, repeat=3))
    validate = show("Stock `nbgrader validate`, one file", rivals.nbgrader_validate())
    ratios.extend(
        [
            ("`grade`, light: throughput against stock nbgrader", stock.wall / ours.wall, "≥ 75"),
            ("The same on model-written functions", stock_varied.wall / ours_varied.wall, "≥ 75"),
            ("`grade`, light: stock nbgrader's CPU against ours", stock.cpu / ours.cpu, "≥ 10"),
            ("`nbgrader autograde`: throughput with our preprocessors", stock.wall / hooked.wall, "≥ 10"),
            ("`check` against `nbgrader validate`", check.wall / validate.wall, "≤ 0.1"),
        ]
    )


def complete(root: Path, size: int, sample: int) -> None:
    heading(f"{size} complete `pca` notebooks")
    course = Class(root / "complete", size)
    release = show("`release`", course.release())
    one = Class(root / "one", 1, light=True)
    one.release()
    assign = show("Stock `nbgrader generate_assignment`", Rivals(one, root, 1).nbgrader_assignment())
    handouts = (course.root / "handouts/pca/students").rglob("*.*")
    course.hand_in()
    first = show("`grade`", course.run("grade", "pca", "submitted"))
    floor = show("The floor", course.floor())
    again = show("`grade` again", course.run("grade", "pca", "submitted"))
    for what, edit in _EDITS.items():
        cost = show(f"`grade` after a change of {what}", course.graded_after(*edit))
        ratios.append((f"A change of {what}, against the first run", cost.wall / first.wall, "≤ 0.1"))
    for folder in ("exercises", "solutions"):
        shutil.rmtree(course.root / folder)
    course.forget()
    course.scikit_learn = True
    course.hand_in()
    heavy = show("`grade`, with scikit-learn in `accuracy_curve`", course.run("grade", "pca", "submitted"))
    heavy_floor = show("The floor for that", course.floor())
    ratios.extend(
        [
            ("`grade`, complete: CPU against the floor", first.cpu / floor.cpu, "≤ 1.25"),
            ("The same with scikit-learn", heavy.cpu / heavy_floor.cpu, "≤ 1.25"),
            ("`grade`, complete: cores busy", first.cpu / first.wall, "all"),
            ("`grade` again against the first run", again.wall / first.wall, "≤ 0.1"),
            ("`release` against `generate_assignment`", release.wall / assign.wall, "≤ 5"),
            (
                "Handout of one student, KB",
                sum(file.stat().st_size for file in handouts) / size / 1000,
                "≤ 100",
            ),
        ]
    )


def _sizes(size: int) -> tuple[int, ...]:
    return size // 10, size, 10 * size


def others(root: Path, size: int, sample: int) -> None:
    ratios.extend(
        growth.at_each_size("The further assignments", growth.further_assignments, root, _sizes(size))[1]
    )


def single(root: Path, size: int, sample: int) -> None:
    heading("One student, with the whole of `pca`")
    course = Class(root / "single", 1)
    course.release()
    folder = course.root / "handouts/pca/students/sim0000"
    write_whole(folder / "pca.ipynb", course.notebook("sim0000", error_rate=0))
    usage = show("`--help`", course.run("--help", repeat=9))
    numpy = show('`python -c "import numpy"`', timed("python", "-c", "import numpy", cwd=root, repeat=9))
    show("`check`", timed("pcagrade", "check", "pca.ipynb", cwd=folder))
    show("`pytest --pcagrade`", timed("pytest", "--pcagrade=pca.ipynb", cwd=folder))
    show("`practice spectrum`, one round", course.run("practice", "spectrum", stdin="1\n" * 10 + "n\n"))
    show("`verify`, 100 variants", course.run("verify", "pca"))
    show("`verify`, 1,000 variants", course.run("verify", "pca", "--variants", 1000))
    timed("python", Path(__file__).with_name("in_a_notebook.py"), cwd=folder, MPLBACKEND="agg")
    slowest = max(json.loads((folder / "seconds.json").read_bytes()).values())
    ratios.append(("`--help` against importing NumPy", usage.wall / numpy.wall, "≤ 1.5"))
    ratios.append(("Slowest self-check in a notebook, seconds", slowest, "≤ 0.3"))


def scale(root: Path, size: int, sample: int) -> None:
    (_, small, large), found = growth.at_each_size("`pca` with an essay", growth.week, root, _sizes(size))
    saves = [statistics.median(time_the_desk(root / f"week-{count}", count)) for count in _sizes(size)[1:]]
    ratios.extend(found)
    ratios.append(
        ("`mark`, with ten times the students", large["`mark`"].wall / small["`mark`"].wall, "≤ 1.5")
    )
    ratios.append(("A save on the desk, with ten times the students", saves[1] / saves[0], "≤ 1.5"))


def exams(root: Path, size: int, sample: int) -> None:
    (_, costs, _), found = growth.at_each_size("Supervised tests", growth.supervised, root, _sizes(size))
    ratios.extend(found)
    ratios.append(
        (
            "`print`, a student, against `pdflatex`",
            costs["`print`"].wall / size / growth.pdflatex(root).wall,
            "≤ 0.1",
        )
    )


def term(root: Path, size: int, sample: int) -> None:
    for title, costs in (
        ("Retrying", growth.retrying),
        ("Syncing", growth.syncing),
        ("Migrating", growth.migrating),
    ):
        ratios.extend(growth.at_each_size(title, costs, root, _sizes(size))[1])


def container(root: Path, size: int, sample: int) -> None:
    ratios.extend(compare_with_a_container(root, size))


def proofs(root: Path, size: int, sample: int) -> None:
    ratios.append(("Checking a proof, median ms", judge_the_corpus(), "≤ 20"))


def similar(root: Path, size: int, sample: int) -> None:
    find_copies(root / "written")
    ours, theirs = time_the_comparison(root / "thousand")
    ratios.append(("Comparing 1,000 hand-ins: copydetect's CPU against ours", theirs.cpu / ours.cpu, "≥ 20"))


def main() -> None:
    suites = {
        suite.__name__: suite
        for suite in (light, complete, others, single, scale, exams, term, container, proofs, similar)
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=suites, default=list(suites))
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument(
        "--sample", type=int, default=50, help="how many of them the other graders are timed on"
    )
    options = parser.parse_args()
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            suites[name](Path(folder), options.students, options.sample)
    print("\n### Targets\n\n| Measure | Found | Target |\n|---|--:|--:|")
    for label, found, target in ratios:
        print(f"| {label} | {found:.3g} | {target} |")


main()
