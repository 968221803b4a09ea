"""Fresh simulated classes: a new secret, and a different submission from every student."""

import pickle
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from numpy.random import RandomState

from benchmarks.timing import Cost, timed
from pcagrade.course.folder import Course, create_course
from pcagrade.course.library import Library
from pcagrade.files import append_text, write_whole
from pcagrade.plain import Rng
from pcagrade.release.handouts import personal_cells
from pcagrade.release.notebooks import as_notebook
from pcagrade.release.solve import Filling, filled_in, model_answers, simulated_answers
from pcagrade.release.stored import Release
from pcagrade.workflow.opening import open_release
from tests.similarity.simulated import honest

ERROR_RATE = 0.15
_LIGHT = 'title = "Light"\n[[exercises]]\nname = "spectrum"\n[[exercises]]\nname = "svd"\n'

_WITH_SCIKIT_LEARN = """\
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

def accuracy_curve(X_train, y_train, X_test, y_test):
    pca = PCA().fit(X_train)
    train, test = pca.transform(X_train), pca.transform(X_test)
    fits = (LogisticRegression().fit(train[:, :k], y_train) for k in range(1, train.shape[1] + 1))
    return [fit.score(test[:, : fit.n_features_in_], y_test) for fit in fits]"""


@dataclass
class Class:
    root: Path
    size: int
    light: bool = False
    varied: bool = False
    scikit_learn: bool = False
    essay: bool = False
    assignment: str = "pca"

    def release(self) -> Cost:
        create_course(self.root)
        if self.light:
            write_whole(self.root / "assignments/pca.toml", _LIGHT)
        if self.essay:
            append_text(self.root / "assignments/pca.toml", '\n[[exercises]]\nname = "reflection"\n')
        write_whole(self.root / "roster.csv", "id\n" + "".join(f"sim{n:04}\n" for n in range(self.size)))
        return self.run("release", self.assignment, "--roster", "roster.csv")

    def run(self, *arguments: object, repeat: int = 1, stdin: str = "") -> Cost:
        return timed("pcagrade", *arguments, cwd=self.root, repeat=repeat, stdin=stdin)

    @cached_property
    def released(self) -> Release:
        # Otherwise the first command that is timed would find the release read already.
        return open_release(Course(self.root, adds_to_its_cache=False), self.assignment)

    def answers(self, student: str, error_rate: float = ERROR_RATE, plots: bool = True) -> Filling:
        paper = self.released.scheme.paper(self.released.entries[student])
        answers = simulated_answers(paper, RandomState(int(student[-4:])), error_rate)
        # Some of the model-written functions are wrong.
        if self.varied and error_rate:
            model = model_answers(paper)
            own = {("answer", part): code for part, code in honest(student).items()}
            answers = {
                cell: own.get(cell, code) if code == model[cell] else code for cell, code in answers.items()
            }
        if self.scikit_learn:
            answers["answer", "accuracy_curve"] = _WITH_SCIKIT_LEARN
        return {cell: code for cell, code in answers.items() if plots or cell[0] != "then"}

    def notebook(self, student: str, error_rate: float = ERROR_RATE, plots: bool = True) -> str:
        cells = personal_cells(self.released, None, self.released.entries[student])
        return as_notebook(filled_in(cells, self.answers(student, error_rate, plots)))

    def hand_in(self, plots: bool = True) -> None:
        for student in self.released.entries:
            folder = self.root / "submitted" / student / self.assignment
            write_whole(folder / f"{self.assignment}.ipynb", self.notebook(student, plots=plots))

    def forget(self) -> None:
        """As if nothing had been graded yet."""
        for folder in ("records", "results"):
            shutil.rmtree(self.root / folder)
        for kept in self.root.glob(".pcagrade/assignments/*"):
            shutil.rmtree(kept)

    def graded_after(self, path: str, old: str, new: str) -> Cost:
        """Edits one file of the course, or a copy of the bundled one, and grades the stored work."""
        file = self.root / path
        text = file.read_text("utf-8") if file.exists() else str(Library().text(path))
        assert old in text, path
        write_whole(file, text.replace(old, new, 1))
        return self.run("grade", self.assignment)

    def floor(self) -> Cost:
        """The same code and the same calls, with no grader."""
        scheme = self.released.scheme
        calls = [
            (
                part.partition("-")[0],
                [("rng", arg.seed) if isinstance(arg, Rng) else arg for arg in case.args],
            )
            for part, suite in scheme.suites.items()
            for case in suite.cases
        ]
        variants = scheme.paper(next(iter(self.released.entries.values()))).variants
        given = {name: _plain(variant.given) for name, variant in variants.items()}
        write_whole(self.root / "floor.pickle", pickle.dumps((calls, given)))
        return timed("python", Path(__file__).with_name("floor.py"), cwd=self.root, OPENBLAS_NUM_THREADS="1")


def _plain(value: object) -> object:
    return {name: _plain(item) for name, item in value.items()} if isinstance(value, dict) else value
