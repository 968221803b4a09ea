"""A course with a simulated class that has handed in, and work of each kind for a person."""

import base64
import io
import json
import re
from dataclasses import replace
from pathlib import Path

from numpy.random import RandomState

from pcagrade.course.folder import Course, create_course
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.grading.paper import Paper
from pcagrade.parts.sources import assignment_source
from pcagrade.parts.verdicts import Status
from pcagrade.release.handouts import personal_cells
from pcagrade.release.notebooks import as_notebook
from pcagrade.release.solve import Filling, filled_in, model_answers, simulated_answers
from pcagrade.release.stored import Release
from pcagrade.roster.people import read_roster
from pcagrade.workflow.grading import Graded, grade_class
from pcagrade.workflow.marking import decisions
from pcagrade.workflow.marking.live import LiveBooks
from pcagrade.workflow.releasing import release_assignment
from pcagrade.workflow.update import Running

CLASS_SIZE = 30
_MARKER, _MARKER_NAME = "simulated-roster.csv", "Simulated marker"

_ESSAY = "advice_on_components"

_SETTINGS = """
[[exercises]]
name = "reflection"
points = { advice_on_components = 4 }

[late]
due = 2027-03-01T23:59:59
timezone = "Europe/Berlin"
penalty_per_day = 0.1

# Short, so that the demo does not wait long for its endless loop.
[limits]
cell_seconds = 3
"""

_OTHER_STYLES = {
    "sim02": {
        "fit_pca": """\
def fit_pca(X, k):
    values, vectors = np.linalg.eig(np.cov(X, rowvar=False))
    best = np.argsort(values)[::-1][:k]
    return X.mean(0), vectors[:, best].T, values[best]""",
        "whitening_proof": r'''whitening_proof = r"""
$$\begin{aligned}
\frac{1}{n} Z^\top Z &= \frac{1}{n} \Lambda^{-1/2} (XQ)^\top XQ \Lambda^{-1/2} \\
&= \frac{1}{n} \Lambda^{-1/2} \Sigma U^\top U \Sigma \Lambda^{-1/2} \\
&= \frac{1}{n} \Lambda^{-1/2} \Sigma^2 \Lambda^{-1/2} = I_k
\end{aligned}$$
"""''',
    },
    "sim03": {
        "whiten": """\
def whiten(X, k):
    left = np.linalg.svd(X - X.mean(0), full_matrices=False)[0]
    return left[:, :k] * (len(X) - 1) ** 0.5""",
        "total_variance": "total_variance = sum(work.given.spectrum.eigenvalues)",
    },
    "sim21": {
        "choose_k": """\
from tqdm import trange

def choose_k(eigenvalues, threshold):
    shares = np.cumsum(np.sort(eigenvalues)[::-1]) / np.sum(eigenvalues)
    return next(k + 1 for k in trange(len(shares), disable=True) if shares[k] >= threshold - 1e-12)"""
    },
    "sim22": {
        "whitening_proof": r'''whitening_proof = r"""
Since $QQ^\top = I$, the columns of $Q$ are orthonormal. So
$$\frac{Z^\top Z}{n} = \Lambda^{-1/2} Q^\top S Q \Lambda^{-1/2}
= \Lambda^{-1/2} Q^\top Q \Lambda \Lambda^{-1/2} = I.$$
"""'''
    },
}
# Three students have these. One has changed the names, and one has taken out the comments too.
_PASSED_ROUND = {
    "reconstruct": """\
def reconstruct(X_train, X_new, k):
    # Build each row up again, one direction at a time, starting from the middle of the cloud.
    middle = np.average(X_train, axis=0)
    axes = np.linalg.svd(X_train - middle[None, :], full_matrices=False)[-1]
    rebuilt = np.tile(middle, (X_new.shape[0], 1))
    for arrow in axes[0:k]:
        rebuilt += np.outer(np.dot(X_new - middle[None, :], arrow), arrow)
    return rebuilt""",
    "choose_k": """\
def choose_k(eigenvalues, threshold):
    pile = sorted(map(float, eigenvalues))
    target = threshold * sum(pile) * (1 - 1e-13)
    taken = []
    while pile and sum(taken) < target:  # the biggest one is allways on top
        taken.append(pile.pop())
    return max(len(taken), 1)""",
    "lda_direction": """\
def lda_direction(X, y):
    # Pool the scatter of both classes by hand, becuase np.cov divides by the wrong thing.
    clouds = [X[np.flatnonzero(y == label)] for label in (0, 1)]
    pooled = sum(np.einsum("ni,nj->ij", c - c.mean(0), c - c.mean(0)) for c in clouds)
    arrow = np.linalg.inv(pooled).dot(clouds[-1].mean(0) - clouds[0].mean(0))
    return arrow / np.sqrt(np.square(arrow).sum())""",
    "make_dataset": """\
def make_dataset(kind, n, d, rng):
    labels = np.where(np.arange(n) < n // 2, 0, 1)
    table = rng.normal(0.0, 1.0, size=(n, d))
    stretch = {"high": 4.0, "low": 0.04}[kind]
    table[:, -1] = stretch * (table[:, -1] + np.where(labels > 0, 2.5, -2.5))
    return table, labels""",
}
_RENAMED = {
    "middle": "mu",
    "arrow": "w",
    "rebuilt": "out",
    "pile": "lam",
    "clouds": "groups",
    "table": "data",
}
_AUTHOR, _RENAMER, _STRIPPER = "sim14", "sim15", "sim16"
# These wait for a marker. A simulated one has marked the rest.
_ESSAYS = {
    "sim10": "The rule gives $k = {by_rule}$, but my plot shows the accuracy jump at $k = {by_accuracy}$, "
    r"so I would keep that many. PCA maximises $u^\top S u$ and never sees the labels, so a faint "
    "direction can be the one that tells faults apart.",
    "sim11": "85% of the variance needs k = {by_rule}. The rest is noise, as you say, so I would keep that.",
    "sim12": "I would use k = {by_accuracy}, where the accuracy jumps. Before reporting it, I would fit "
    "PCA inside each fold and test on fresh rows.",
    "sim13": "The rule picks $k = {by_rule}$, which is hardly better than guessing. Use $k = {by_accuracy}$: "
    "variance is not information about the labels. I would also try Fisher's direction, "
    r"$w \propto S_W^{{-1}} (\mu_1 - \mu_0)$.",
}
_ENDLESS_LOOP = "share = 0\nwhile share < 0.9:\n    k_needed = ..."
_LOOPER, _DAMAGED, _COPIER, _SOURCE, _LATE = "sim26", "sim27", "sim28", "sim01", "sim29"
_PLOTTER, _TWO_FILES, _MISNAMED = "sim10", "sim24", "sim25"


def simulated_course(folder: Path) -> Course:
    """The hand-ins are in its `submitted` folder."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise InputError(f"{folder} is not empty. Give the demo a new folder.")
    students = [f"sim{number:02}" for number in range(1, CLASS_SIZE + 1)]
    write_whole(folder / _MARKER, "id,name\n" + "".join(f"{s},Simulated student {s[3:]}\n" for s in students))
    course = create_course(folder)
    settings = course.assignment_file("pca").read_text("utf-8")
    write_whole(course.assignment_file("pca"), settings if "\n[late]" in settings else settings + _SETTINGS)
    _hand_in(course, release_assignment(course, "pca", read_roster(folder / _MARKER)).release)
    return course


def graded_in_part(course: Course, running: Running) -> Graded:
    """Grades the class. A simulated marker gives the model essays full marks, and dismisses their flag."""
    first = grade_class(course, "pca", running, course.root / "submitted")
    books = LiveBooks(course.root, "pca")
    results = (each.result for each in books.standings() if each.result and each.student.id not in _ESSAYS)
    waiting = [each.student for each in results if each.part(_ESSAY).status is Status.MANUAL]
    seen = {student: decisions.version_of(books, student, _ESSAY) for student in waiting}
    rubric = decisions.rubric_version(books, _ESSAY), list(books.ledger.rubric(_ESSAY))
    decisions.give_marks(books, _ESSAY, seen, *rubric, "", "", _MARKER_NAME)
    for concern in books.concerns():
        if concern.group and concern.group.is_of_the_model:
            decisions.dismiss(books, concern, "This class was made from the model answers.", _MARKER_NAME)
    update = replace(grade_class(course, "pca", running).update, marked=first.update.marked, moves=[])
    return replace(first, update=update)


def _hand_in(course: Course, release: Release) -> None:
    for number, (student, entry) in enumerate(release.entries.items()):
        cells, paper = personal_cells(release, None, entry), release.scheme.paper(entry)
        text = as_notebook(filled_in(cells, _answers(release, student, number), paper))
        folder = course.root / "submitted" / (f"{student}-final" if student == _MISNAMED else student) / "pca"
        text = _with_a_figure(text, paper) if student == _PLOTTER else text
        write_whole(folder / "pca.ipynb", text[: len(text) // 2] if student == _DAMAGED else text)
        if student == _TWO_FILES:
            write_whole(folder / "pca (1).ipynb", as_notebook(filled_in(cells, model_answers(paper), paper)))
        write_whole(folder / "timestamp.txt", f"2027-03-0{3 if student == _LATE else 1} 18:00:00.000000 UTC")


def _answers(release: Release, student: str, number: int) -> Filling:
    if student == _COPIER:
        return model_answers(release.scheme.paper(release.entries[_SOURCE]))
    paper = release.scheme.paper(release.entries[student])
    answers = simulated_answers(paper, RandomState(number), error_rate=0 if number < 3 else 0.02 * number)
    answers |= {("answer", part): code for part, code in _OTHER_STYLES.get(student, {}).items()}
    if student in (_AUTHOR, _RENAMER, _STRIPPER):
        answers |= {("answer", part): _as_copied_by(student, code) for part, code in _PASSED_ROUND.items()}
    if essay := _ESSAYS.get(student):
        answers["answer", _ESSAY] = assignment_source(
            _ESSAY, essay.format(**paper.questions[_ESSAY].working())
        )
    return answers | ({("answer", "k_needed"): _ENDLESS_LOOP} if student == _LOOPER else {})


def _as_copied_by(student: str, code: str) -> str:
    code = re.sub(r"\s*#.*", "", code) if student == _STRIPPER else code
    return code if student == _AUTHOR else re.sub(r"\w+", lambda word: _RENAMED.get(word[0], word[0]), code)


def _with_a_figure(text: str, paper: Paper) -> str:
    """The notebook with a plot under its essay, saved as Jupyter saves one."""
    from matplotlib.figure import Figure

    accuracies, figure = (
        paper.variants["reflection"].given.accuracies.tolist(),
        Figure((4.5, 2.4), layout="tight"),
    )
    figure.subplots(subplot_kw={"xlabel": "k", "ylabel": "accuracy (%)"}).plot(range(1, 9), accuracies, "o-")
    figure.savefig(picture := io.BytesIO(), format="png")
    notebook, shown = json.loads(text), {"image/png": base64.b64encode(picture.getvalue()).decode()}
    cell = {
        "cell_type": "code",
        "id": "own-plot",
        "metadata": {},
        "execution_count": 1,
        "source": f"import matplotlib.pyplot as plt\nplt.plot(range(1, 9), {accuracies}, 'o-');",
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": shown}],
    }
    places = [each["metadata"].get("pcagrade", {}).get("answers") for each in notebook["cells"]]
    notebook["cells"].insert(places.index(_ESSAY) + 1, cell)
    return json.dumps(notebook, indent=1)
