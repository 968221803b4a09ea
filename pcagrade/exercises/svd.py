"""PCA from scratch. The judges ask for properties, so that any right route passes."""

from functools import partial
from typing import Any

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Exercise,
    Flaw,
    Function,
    Record,
    Trial,
    WrongForm,
    as_array,
    as_items,
    as_number,
)
from pcagrade.maths import sampling
from pcagrade.maths.arrays import Array
from pcagrade.maths.compare import direction_gap, subspace_gap, tied_groups

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3
_MEAN_SHARE, _COMPONENTS_SHARE, _VARIANCES_SHARE = 1 / 6, 1 / 2, 1 / 3


def _returned(trial: Trial) -> tuple[Any, ...]:
    return as_items(trial.got, "mean", "components", "variances")


def _variances(trial: Trial) -> Array:
    """The returned variances: the k that were asked for, or the whole spectrum."""
    X, k = trial.args
    returned = _returned(trial)[2]
    size = as_array(returned, what="`variances`").size
    return as_array(returned, (size if size in (X.shape[1], min(X.shape)) else k,), "`variances`")


def _components(trial: Trial, rows: bool) -> Array:
    X, k = trial.args
    returned = _returned(trial)[1]
    if rows:
        return as_array(returned, (k, X.shape[1]), "`components`").T
    return as_array(returned, (X.shape[1], k), "`components`")


def _check_mean(trial: Trial) -> None:
    mean = as_array(_returned(trial)[0], trial.expected[0].shape, "`mean`")
    if np.abs(mean - trial.expected[0]).max() > TOLERANCE:
        raise Flaw("`mean` is not the average of the rows.")


def _check_components(trial: Trial, rows: bool) -> None:
    components, (_, right, variances) = _components(trial, rows), trial.expected
    if np.abs(np.linalg.norm(components, axis=0) - 1).max() > TOLERANCE:
        raise Flaw("The components do not all have length 1.")
    # Loosely, since `eig` skews the vectors of nearly tied eigenvalues a little.
    if np.abs(components.T @ components - np.eye(len(variances))).max() > 0.1:
        raise Flaw("The components are not perpendicular to one another.")
    # Inside a tie only the span is determined.
    for group in tied_groups(variances):
        found, wanted = components[:, group], right[:, group]
        gap = subspace_gap(found, wanted) if found.shape[1] > 1 else direction_gap(found[:, 0], wanted[:, 0])
        if gap > 5 * TOLERANCE:
            raise Flaw(f"Component {group.start + 1} is not the direction of greatest remaining variance.")


def _check_variances(trial: Trial, ddof: int) -> None:
    X, k = trial.args
    variances = _variances(trial) * (len(X) - ddof) / len(X)
    right = trial.expected[2] if len(variances) == k else np.r_[sampling.spectrum_of(X), np.zeros(X.shape[1])]
    if not np.allclose(variances, right[: len(variances)], rtol=TOLERANCE, atol=1e-4):
        raise Flaw("`variances` are not the data's variances along its top components, largest first.")


def judge_fit(trial: Trial, ddof: int, rows: bool) -> None:
    _returned(trial)
    flaws, credit = [], 0.0
    for share, check in (
        (_MEAN_SHARE, partial(_check_mean, trial)),
        (_COMPONENTS_SHARE, partial(_check_components, trial, rows)),
        (_VARIANCES_SHARE, partial(_check_variances, trial, ddof)),
    ):
        try:
            check()
            credit += share
        except Flaw as flaw:
            flaws.append(flaw)
    if flaws:
        kind = WrongForm if any(isinstance(flaw, WrongForm) for flaw in flaws) else Flaw
        raise kind(" ".join(map(str, flaws)), credit)


def fit_behaviour(trial: Trial, ddof: int, rows: bool) -> Array:
    X, k = trial.args
    variances = _variances(trial)[:k] * (len(X) - ddof) / len(X)
    # Logarithms, so that a large variance does not drown the components' entries.
    sizes = np.log1p(np.abs(variances))
    has_mean = as_array(_returned(trial)[0], what="`mean`").round(6).any()
    return np.concatenate([np.abs(_components(trial, rows)).ravel()[:8], sizes, [has_mean]])


def judge_stability(trial: Trial) -> None:
    right = trial.expected[2]
    variances = _variances(trial)[: len(right)]
    # Ratios, so that a wrong divisor costs points in `fit_pca` and not here again.
    if not variances[0] > 0 or not np.allclose(variances / variances[0], right / right[0], TOLERANCE, 0):
        raise Flaw("The weaker variances are off by more than 0.1%, measured against the largest.")


def stability_behaviour(trial: Trial) -> Array:
    """Whether the two strongest variances are right, and whether the weakest is."""
    right = trial.expected[2]
    variances = _variances(trial)[: len(right)]
    return np.asarray(np.isclose(variances / variances[0], right / right[0], 10 * TOLERANCE, 0))[[1, -1]]


def judge_reconstruction(trial: Trial) -> None:
    X_train = trial.args[0]
    rebuilt = as_array(trial.got, trial.expected.shape)
    if np.abs(rebuilt - trial.expected).max() > 5 * TOLERANCE * X_train.std(axis=0).max():
        raise Flaw("The rows are not the nearest points to `X_new` in the subspace fitted to `X_train`.")


def judge_k(trial: Trial) -> None:
    k = as_number(trial.got)
    if not k.is_integer():
        raise WrongForm("Expected a whole number of components.")
    if k < trial.expected:
        raise Flaw("That many components hold less than the threshold.")
    if k > trial.expected:
        raise Flaw("Fewer components already reach the threshold.")


def generate(rng: RandomState) -> Record:
    return Record()


exercise = Exercise(
    "PCA from scratch",
    generate,
    [
        Function(
            "fit_pca",
            "X, k",
            judge_fit,
            conventions={"ddof": (0, 1), "rows": (False, True)},
            behaviour=fit_behaviour,
            forbidden=LIBRARY_PCA,
        ),
        Function(
            "fit_pca-stability", "X, k", judge_stability, behaviour=stability_behaviour, forbidden=LIBRARY_PCA
        ),
        Function(
            "reconstruct",
            "X_train, X_new, k",
            judge_reconstruction,
            forbidden=LIBRARY_PCA,
            may_call=("fit_pca",),
        ),
        Function("choose_k", "eigenvalues, threshold", judge_k),
    ],
)
