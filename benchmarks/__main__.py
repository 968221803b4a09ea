"""Runs the chosen benchmarks and prints them as Markdown."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.classes import Class
from benchmarks.container import compare_with_a_container
from benchmarks.desk import time_the_desk
from benchmarks.proofs import judge_the_corpus
from benchmarks.rivals import Rivals
from benchmarks.similar import find_copies, time_the_comparison
from benchmarks.timing import Cost, heading, show, timed
from pcagrade.files import write_whole

ratios: list[tuple[str, float, str]] = []


def light(root: Path, size: int, sample: int) -> None:
    heading(f"{size} light submissions")
    course = Class(root / "light", size, light=True)
    course.release()
    course.hand_in()
    rivals = Rivals(course, root, sample)
    ours = show("`pcagrade grade`", course.run("grade", "pca", "submitted"))
    show("The floor", course.floor())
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
            ("`grade`, light: stock nbgrader's CPU against ours", stock.cpu / ours.cpu, "≥ 10"),
            ("`nbgrader autograde`: throughput with our preprocessors", stock.wall / hooked.wall, "≥ 4"),
            ("`check` against `nbgrader validate`", check.wall / validate.wall, "≤ 0.33"),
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
    course.forget()
    course.hand_in(plots=False)
    show("`grade`, all 22 parts with no plots", course.run("grade", "pca", "submitted"))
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


def others(root: Path, size: int, sample: int) -> None:
    heading(f"{size // 3} notebooks of each further assignment")
    for name in ("pca-data", "pca-algorithms"):
        course = Class(root / name, size // 3, assignment=name)
        show(f"`release {name}`", course.release())
        course.hand_in()
        show(f"`grade {name}`", course.run("grade", name, "submitted"))
        folder = course.root / "handouts" / name / "students/sim0000"
        write_whole(folder / f"{name}.ipynb", course.notebook("sim0000", error_rate=0))
        show("`check`, one file", timed("pcagrade", "check", f"{name}.ipynb", cwd=folder))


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


def _every_command(course: Class) -> dict[str, Cost]:
    costs = {"release": course.release()}
    course.hand_in(plots=False)
    costs["grade"] = course.run("grade", "pca", "submitted")
    costs["grade, again"] = course.run("grade", "pca", "submitted")
    costs["mark"] = course.run("mark", "pca", "sim0001", "k_needed", "1")
    costs["solve"] = course.run("solve", "pca", "sim0001", "--out", "image/submission/pca.ipynb")
    for target in ("csv", "nbgrader", "github", "gradescope"):
        costs[f"export --to {target}"] = course.run("export", "pca", "--to", target, "--out", f"{target}.out")
    image = course.root / "image"
    shutil.unpack_archive(course.root / "gradescope.out", image / "source", "zip")
    write_whole(image / "submission_metadata.json", json.dumps({"users": [{"sid": "sim0001"}]}))
    entry_point = ("python", "-m", "pcagrade.adapters.gradescope", "grade", image, "pca")
    costs["Gradescope's entry point"] = timed(*entry_point, cwd=image, OPENBLAS_NUM_THREADS="1")
    assert json.loads((image / "results/results.json").read_bytes())["score"] == 100
    return costs


def scale(root: Path, size: int, sample: int) -> None:
    small, large = (_every_command(Class(root / f"scale-{count}", count)) for count in (size, 10 * size))
    heading(f"{size} against {10 * size} students, with the whole of `pca` and no plots")
    for name in small:
        show(f"`{name}`, {size}", small[name])
        show(f"`{name}`, {10 * size}", large[name])
    growth = max(large[name].wall / small[name].wall for name in small)
    ratios.append(("Ten times the students: largest growth in time", growth, "≤ 11"))
    ratios.append(
        ("Ten times the students: largest process, MB", max(c.memory for c in large.values()), "< 500")
    )


def desk(root: Path, size: int, sample: int) -> None:
    print("\n### The marking desk, with 1,000 students, the whole of `pca` and an essay")
    course = Class(root / "desk", 1000, essay=True)
    course.release()
    course.hand_in(plots=False)
    course.run("grade", "pca", "submitted")
    saves = time_the_desk(course.root)
    ratios.append(("A save and the next answer, median ms", statistics.median(saves), "< 100"))
    ratios.append(("The same, 95th percentile", statistics.quantiles(saves, n=20)[-1], "< 100"))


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
        for suite in (light, complete, others, single, scale, desk, container, proofs, similar)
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
