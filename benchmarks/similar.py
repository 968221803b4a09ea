"""Finding similar work, beside copydetect. It reads no notebooks, so it gets the same cells as scripts."""

import csv
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.classes import Class
from benchmarks.rivals import OTTER
from benchmarks.timing import Cost, heading, show, timed
from pcagrade.course.folder import Course
from pcagrade.files import write_whole
from pcagrade.release.handouts import personal_cells
from pcagrade.release.notebooks import HandoutCell, as_notebook, as_script
from pcagrade.release.solve import filled_in
from pcagrade.workflow.receiving import receive
from pcagrade.workflow.update import Updater
from tests.similarity.simulated import honest
from tests.similarity.written import Written, outcome, written_class

_COMPARE = """\
from pathlib import Path
from pcagrade.course.folder import Course
from pcagrade.workflow.update import Updater
books = Updater(Course(Path()), "pca")
class_ = [books.standing(s, books.ledger.standing(s), None) for s in books.release.entries]
books.comparison.findings(class_, 2)"""
_HANDOUTS_GIVEN = 100


def _hand_in(root: Path, cells: Mapping[str, Sequence[HandoutCell]]) -> None:
    """Every third as a script, and the rest as notebooks."""
    for number, (student, own) in enumerate(cells.items()):
        name, form = ("pca.ipynb", as_notebook) if number % 3 else ("pca.py", as_script)
        write_whole(root / "submitted" / student / "pca" / name, form(own))
        write_whole(root / "rival/work" / f"{student}.py", as_script(own))
        if number < _HANDOUTS_GIVEN:
            handout = root / "handouts/pca/students" / student / "pca.py"
            write_whole(root / "rival/handouts" / f"{student}.py", handout.read_bytes())


def _copydetect(root: Path) -> Cost:
    return timed(OTTER / "python", Path(__file__).with_name("with_copydetect.py"), cwd=root / "rival")


def find_copies(root: Path) -> None:
    class_ = written_class("unseen_class.toml")
    course = Class(root, len(class_), essay=True)
    course.release()
    score(course, dict(zip(course.released.entries, class_, strict=True)))


def score(course: Class, written: Mapping[str, Written]) -> None:
    class_ = list(written.values())

    def row(label: str, pairs: Sequence[Sequence[str]]) -> None:
        found, false = outcome(class_, [[written[student].id for student in pair] for pair in pairs])
        print(f"| {label} | {found} of {sum(bool(each.source) for each in class_)} | {len(false)} |")

    _hand_in(
        course.root, {student: each.cells(course.released, student) for student, each in written.items()}
    )
    course.run("grade", "pca", "submitted")
    print(
        "\n### The model-written class\n\n| Detector | Copies flagged | Honest pairs flagged |\n|---|--:|--:|"
    )
    with (course.root / "results/pca/similar.csv").open(encoding="utf-8-sig") as stream:
        row("`pcagrade grade`", [(each["student"], each["other"]) for each in csv.DictReader(stream)])
    _copydetect(course.root)
    found = np.load(course.root / "rival/found.npz")
    names, matrix = [Path(each).stem for each in found["files"]], found["shares"]
    shares = {(names[a], names[b]): matrix[a, b] for a, b in combinations(range(len(names)), 2)}
    origin = {student: each.source or each.id for student, each in written.items()}
    is_honest = {pair: origin[pair[0]] != origin[pair[1]] for pair in shares}
    thresholds = {
        "its default": float(found["default"]),
        "the lowest that flags no honest pair": max(shares[pair] for pair in shares if is_honest[pair]),
        "that with the fewest errors": min(
            np.arange(0, 1, 0.005), key=lambda least: sum((shares[p] > least) == is_honest[p] for p in shares)
        ),
    }
    for label, least in thresholds.items():
        row(f"copydetect, threshold {least:.2f} ({label})", [pair for pair in shares if shares[pair] > least])


def time_the_comparison(root: Path, size: int = 1000) -> tuple[Cost, Cost]:
    heading(f"Comparing {size} simulated hand-ins of `pca` with an essay")
    course = Class(root, size, essay=True)
    course.release()
    cells = {
        student: filled_in(
            personal_cells(course.released, None, entry),
            course.answers(student) | {("answer", part): code for part, code in honest(student).items()},
        )
        for student, entry in course.released.entries.items()
    }
    _hand_in(root, cells)
    books = Updater(Course(root), "pca")
    receive(Course(root), books.release, books.ledger, root / "submitted", None, None).keep()
    ours = show("Ours, with an empty cache", timed("python", "-c", _COMPARE, cwd=root))
    show("Ours, again", timed("python", "-c", _COMPARE, cwd=root))
    return ours, show("copydetect", _copydetect(root))
