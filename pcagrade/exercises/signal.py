"""When PCA helps a classifier, and when it throws the label away."""

from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Choice,
    Exercise,
    Flaw,
    Function,
    Integer,
    Number,
    Plot,
    Record,
    Statements,
    Trial,
    WrongForm,
    as_array,
    as_items,
    edition_of,
    series,
)
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling
from pcagrade.maths.arrays import Array, to_binary_places
from pcagrade.maths.compare import direction_gap

from .libraries import LIBRARY_PCA

ROWS = 1500
ACCURACY_TOLERANCE = 0.02
GOOD_ACCURACY, POOR_ACCURACY = 0.85, 0.65
KEPT_VARIANCE = 0.95
_UNBALANCED = "Each class has to hold at least a quarter of the rows."

# Both datasets share this spectrum, so a scree plot cannot tell them apart. The last ten variances are
# far enough apart to keep their order in a sample, and any of them may carry the label.
_VARIANCES = np.r_[20.0, np.geomspace(8, 0.7, 39), 0.4 * 0.7 ** np.arange(10)]


def _dataset(rng: RandomState, signal: int) -> Record:
    d = len(_VARIANCES)
    if edition_of(rng) == 1:
        y = np.r_[sampling.labels(rng, ROWS), sampling.labels(rng, ROWS)]
        scores = sampling.labelled_scores(rng, y, _VARIANCES, signal, shift=rng.uniform(1.3, 2.2))
    else:
        # The accuracy of a guess, and the best one, each range over several tolerances.
        ones = 0.5 + rng.choice([-1, 1]) * rng.uniform(0.01, 0.22)
        shift = NormalDist().inv_cdf(round(rng.uniform(0.83 if signal else 0.9, 0.99), 3))
        y = np.r_[sampling.labels(rng, ROWS, ones), sampling.labels(rng, ROWS, ones)]
        scores = sampling.labelled_scores(rng, y, _VARIANCES, signal, shift)
        # Unequal classes add less variance, which would move the signal down the spectrum.
        scores[:, signal] *= np.sqrt((1 + shift**2) / (1 + 4 * ones * (1 - ones) * shift**2))
    rotation = to_binary_places(sampling.orthonormal(rng, d, d), 16)
    X = to_binary_places(scores, 10) @ rotation.T + rng.randint(-5, 6, d)
    return Record(X_train=X[:ROWS], y_train=y[:ROWS], X_test=X[ROWS:], y_test=y[ROWS:])


def _twins(name: str, kept: int) -> Twins:
    own = {
        "own-data": (
            f"On your dataset {name}, the top {kept} components give a test accuracy <<above|below>> 0.8."
        ),
        "own-baseline": (
            f"On your dataset {name}, guessing the commoner training class for every row gives a test "
            "accuracy <<above|below>> 0.61."
        ),
        "own-share": (
            "In your dataset with the low-variance signal, the component that carries the label holds "
            "<<more|less>> than 0.048% of the training variance."
        ),
        "own-fisher": (
            "Fisher's direction, cut halfway between the training class means, has a <<higher|lower>> test "
            "accuracy on your dataset A than on B."
        ),
    }
    general = {
        "threshold": (
            "Keeping 95% of the variance puts a limit on the <<loss of accuracy|reconstruction error>>."
        ),
        "labels": "Shuffling the labels would leave <<Fisher's direction|the first component>> unchanged.",
        "validation": (
            "For a classifier, <<held-out accuracy|a variance share>> is the sounder way to choose $k$."
        ),
        "both-splits": (
            "For an honest test score, PCA is fitted on the training rows <<without|together with>> the "
            "test rows."
        ),
        "alignment": (
            "Reduction is safe for a task when the directions that <<vary most|predict it>> are among "
            "those kept."
        ),
        "fisher": (
            "<<Fisher's direction|The first component>> can find a class signal wherever it lies in the "
            "spectrum."
        ),
        "more-rows": (
            "With many more rows, a low-variance class signal <<moves to the top of|keeps its place in>> "
            "the spectrum."
        ),
        "all-kept": (
            "With every component kept, an unpenalised linear classifier does <<as well as|worse than>> on "
            "the original features."
        ),
    }
    return own, general


def _first_edition(name: str, kept: int) -> dict[str, str]:
    return {
        "threshold": "Keeping 95% of the variance guarantees that little of the accuracy is lost.",
        "labels": "PCA would find the same components if the labels were shuffled.",
        "validation": (
            "Held-out accuracy is a sounder way to choose $k$ for a classifier than a variance share."
        ),
        "both-splits": (
            "Since PCA uses no labels, a test score stays honest if PCA is fitted on the test rows too."
        ),
        "alignment": "Reduction is safe for a task when the directions that predict it are among those kept.",
        "small-share": "A component with under 1% of the variance cannot be the best predictor.",
        "fisher": "Fisher's direction can find a class signal wherever it lies in the spectrum.",
        "more-rows": "With enough rows, a low-variance class signal moves up to the first component.",
        "own-data": f"On your dataset {name}, the top {kept} components give a test accuracy above 0.8.",
        "all-kept": (
            "Keeping every component only shifts and rotates the data, so a linear classifier loses nothing."
        ),
    }


def generate(rng: RandomState) -> Record:
    name, kept = "AB"[rng.randint(2)], rng.randint(2, 21)
    claims = draw_claims(rng, _twins(name, kept), _first_edition(name, kept))
    first, second = rng.permutation([0, rng.randint(40, 50)])
    return Record(A=_dataset(rng, first), B=_dataset(rng, second), asked_about=name, signal_claims=claims)


def _held_out_accuracies(trial: Trial) -> tuple[float, float]:
    """Balanced accuracy on a held-out half: with every feature, then with the components asked about."""
    kind, n, d, _ = trial.args
    features, labels = as_items(trial.got, "X", "y")
    X, y = as_array(features, (n, d), "`X`"), as_array(labels, (n,), "`y`")
    if not ((y == 0) | (y == 1)).all():
        raise WrongForm("Every label has to be 0 or 1.")
    if not 0.25 <= y.mean() <= 0.75:
        raise Flaw(_UNBALANCED)
    train, test = _halves(n)
    y_train, y_test = y[train], y[test]
    if y_train.min() == y_train.max() or y_test.min() == y_test.max():
        raise Flaw("The rows are ordered so that one half holds a single class.")
    centred = X[train] - X[train].mean(axis=0)
    # The scatter is accurate enough for an accuracy, and at these sizes several times quicker than the SVD.
    spreads, components = (found[..., ::-1] for found in np.linalg.eigh(centred.T @ centred))
    if not spreads[0] > 0:
        raise Flaw("All the rows of `X` are the same.")
    spreads = np.maximum(spreads, 1e-15 * spreads[0])
    # Along the components the total scatter is diagonal, so least squares on the labels is a division.
    weights = y_train @ centred @ components / spreads

    def accuracy(k: int) -> float:
        along = X @ (components[:, :k] @ weights[:k])
        zeros, ones = (along[train][y_train == label].mean() for label in (0, 1))
        is_one = (along[test] - (zeros + ones) / 2) * (ones - zeros) > 0
        return float(is_one[y_test == 1].mean() + 1 - is_one[y_test == 0].mean()) / 2

    kept = 1 + (spreads.cumsum() < KEPT_VARIANCE * spreads.sum()).sum()
    return accuracy(d), accuracy(1 if kind == "high" else kept)


@cache
def _halves(n: int) -> list[Array]:
    return np.array_split(RandomState(0).permutation(n), 2)


def judge_dataset(trial: Trial) -> None:
    overall, reduced = _held_out_accuracies(trial)
    if overall < GOOD_ACCURACY:
        raise Flaw(f"Fisher's direction scores {overall:.2f}; it has to reach {GOOD_ACCURACY}.")
    if trial.args[0] == "high" and reduced < GOOD_ACCURACY:
        raise Flaw(f"The first component alone scores {reduced:.2f}; it has to reach {GOOD_ACCURACY}.")
    if trial.args[0] == "low" and reduced > POOR_ACCURACY:
        raise Flaw(
            f"The components that hold 95% of the variance score {reduced:.2f}; "
            f"they may score at most {POOR_ACCURACY}."
        )


def dataset_behaviour(trial: Trial) -> Array:
    try:
        overall, reduced = _held_out_accuracies(trial)
    except Flaw as flaw:
        if str(flaw) != _UNBALANCED:
            raise
        return np.array([-1])
    return np.array([overall >= GOOD_ACCURACY, overall >= GOOD_ACCURACY and reduced > POOR_ACCURACY])


def _curve(trial: Trial) -> Array:
    by_k = isinstance(trial.got, dict) and list(trial.got) == list(range(1, len(trial.got) + 1))
    curve = as_array(list(trial.got.values()) if by_k else trial.got, trial.expected.shape)
    return curve / 100 if curve.min() > 1 else curve


def judge_curve(trial: Trial) -> None:
    off = np.abs(_curve(trial) - trial.expected) > ACCURACY_TOLERANCE + 1e-9
    if off.any():
        raise Flaw(f"The accuracy at k = {off.argmax() + 1} is off by more than {ACCURACY_TOLERANCE}.")


def curve_plot(trial: Trial) -> Plot:
    lines = (series("yours", "line", _curve(trial)), series("expected", "dashed", trial.expected))
    return Plot("Your curve on a public case", "components kept", "test accuracy", lines)


def _is_blind(trial: Trial, direction: Array) -> bool:
    """Whether the classes have the same mean along it, as along any eigenvector but Fisher's."""
    X, y = trial.args
    along = X @ direction
    return bool(abs(along[y == 1].mean() - along[y == 0].mean()) < 1e-7 * along.std())


def judge_direction(trial: Trial) -> None:
    direction = as_array(trial.got, trial.expected.shape)
    if _is_blind(trial, direction):
        raise Flaw("Along this direction the two classes have the same mean.")
    if direction_gap(direction, trial.expected) > 0.01:
        raise Flaw(
            "Another direction separates the class means better, relative to the spread within the classes."
        )


def direction_behaviour(trial: Trial) -> Array:
    """Rounding decides the other eigenvectors, so a wrong one, or a row of them all, is known by its kind."""
    got = trial.got.real if isinstance(trial.got, np.ndarray) else trial.got
    direction, right = as_array(got, trial.expected.shape), trial.expected / np.linalg.norm(trial.expected)
    if _is_blind(trial, direction):
        return np.zeros(1)
    if np.isclose(np.abs(direction)[:, None], np.abs(right), 1e-6, 0).any(axis=0).sum() == 1:
        return np.ones(1)
    return np.asarray(direction / direction[np.abs(direction).argmax()])


_PLOT_STARTER = """\
# Plot test accuracy against k for both datasets (no marks, but the next questions need it).
# A, B = work.given.signal.A, work.given.signal.B
# curve_A = accuracy_curve(A.X_train, A.y_train, A.X_test, A.y_test)"""

exercise = Exercise(
    "High- and low-variance signal",
    generate,
    [
        Function(
            "make_dataset",
            "kind, n, d, rng",
            judge_dataset,
            behaviour=dataset_behaviour,
            equal_kinds=True,
            hint="Run PCA on what you return. For each component, print its variance and how far apart the "
            "class means lie along it, in standard deviations.",
        ),
        Function(
            "accuracy_curve",
            "X_train, y_train, X_test, y_test",
            judge_curve,
            behaviour=_curve,
            behaviour_tolerance=0.025,
            may_call=("fit_pca",),
            plot=curve_plot,
            then=_PLOT_STARTER,
            hint="Check that the test rows meet only what was fitted on the training rows. Then let your "
            "solver run ten times as long: if the curve moves, it had not converged.",
        ),
        Function(
            "lda_direction",
            "X, y",
            judge_direction,
            behaviour=direction_behaviour,
            forbidden=LIBRARY_PCA,
            hint="Work out the question's ratio for your direction on the example, and for a few directions "
            "close to it. None of them should do better.",
        ),
        Choice(
            "low_variance_dataset",
            ("A", "B"),
            hint=(
                "Plot test accuracy against k for both datasets. How many components does each need before "
                "it beats always guessing the same class?"
            ),
        ),
        Integer(
            "signal_component",
            bounds=[bounds.components(lambda given: given.A.X_train.shape[1])],
            hint=(
                "Find the k at which that dataset's accuracy curve jumps. The curve's first entry is for k = "
                "1."
            ),
        ),
        Number(
            "accuracy_at_95",
            share=True,
            within=ACCURACY_TOLERANCE,
            hint=(
                "Find k from the eigenvalues of that dataset's training split, and read its accuracy curve "
                "there. Is the component with the label among those kept?"
            ),
        ),
        Number(
            "lda_accuracy",
            share=True,
            within=ACCURACY_TOLERANCE,
            hint=(
                "Fit the direction and the cut on that dataset's training split, and check on which side of "
                "the cut class 1 lies. Then score the test split."
            ),
        ),
        Statements("signal_claims"),
    ],
    topics=[topics.LIMITS],
)
