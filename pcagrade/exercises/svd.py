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
from pcagrade.exercises import topics
from pcagrade.maths import sampling
from pcagrade.maths.arrays import Array
from pcagrade.maths.compare import direction_gap, subspace_gap, tied_groups

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3
_SHARES = {"`mean`": 1 / 6, "`components`": 1 / 2, "`variances`": 1 / 3}


def _returned(result: Any) -> tuple[Any, ...]:
    return as_items(result, "mean", "components", "variances")


def _listed_variances(result: Any) -> Array:
    """Some courses teach them as a diagonal matrix."""
    variances = as_array(_returned(result)[2], what="`variances`")
    is_diagonal = variances.ndim == 2 and np.array_equal(variances, np.diag(np.diag(variances)))
    return np.diag(variances) if is_diagonal else variances


def _variances(trial: Trial) -> Array:
    """The returned variances: the k that were asked for, or the whole spectrum."""
    (X, k), listed = trial.args, _listed_variances(trial.got)
    return as_array(listed, (listed.size if listed.size in (X.shape[1], min(X.shape)) else k,), "`variances`")


def _components(trial: Trial, rows: bool) -> Array:
    X, k = trial.args
    returned = _returned(trial.got)[1]
    if rows:
        return as_array(returned, (k, X.shape[1]), "`components`").T
    return as_array(returned, (X.shape[1], k), "`components`")


def _check_mean(trial: Trial) -> None:
    mean = as_array(_returned(trial.got)[0], trial.expected[0].shape, "`mean`")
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
    _returned(trial.got)
    checks = (
        partial(_check_mean),
        partial(_check_components, rows=rows),
        partial(_check_variances, ddof=ddof),
    )
    flaws, right = [], []
    for name, check in zip(_SHARES, checks, strict=True):
        try:
            check(trial)
            right.append(name)
        except Flaw as flaw:
            flaws.append(flaw)
    if flaws:
        kind = WrongForm if any(isinstance(flaw, WrongForm) for flaw in flaws) else Flaw
        credit, verb = sum(map(_SHARES.__getitem__, right)), "are" if right[1:] else "is"
        earned = f"Your {' and '.join(right)} {verb} right, which earns {credit:.0%} of the points."
        raise kind(" ".join(map(str, flaws)), credit, earned)


def fit_behaviour(trial: Trial, ddof: int, rows: bool) -> Array:
    """It takes any number of components, since which ones they are tells one slip in a slice from another."""
    (X, k), (mean, components, _) = trial.args, _returned(trial.got)
    # Logarithms, so that a large variance does not drown the components' entries.
    sizes = np.log1p(np.abs(_listed_variances(trial.got).ravel()[:k]) * (len(X) - ddof) / len(X))
    components = as_array(components, what="`components`")
    components = (components.T if rows else components) if components.ndim == 2 else components.reshape(-1, 1)
    if len(components) != X.shape[1]:
        raise WrongForm(f"Components of shape {components.shape}.")
    lengths, mean = np.linalg.norm(components, axis=0), as_array(mean, what="`mean`").ravel()
    # Every wrong length counts as the same one, and signs count only if all of them are gone.
    entries = np.abs(components / lengths).ravel()[:8] * (
        1 if np.abs(lengths - 1).max(initial=0) < TOLERANCE else 2
    )
    entries *= -1 if len(lengths) > 1 and components.min() >= 0 else 1
    return np.concatenate([entries, sizes, [_kind_of_mean(mean, trial.expected[0])]])


def _kind_of_mean(mean: Array, right: Array) -> int:
    """0 for zeros, 1 for the right one, 2 for one along the wrong axis, and 3 for any other."""
    if mean.shape != right.shape:
        return 2
    return 1 if np.abs(mean - right).max() < TOLERANCE else 3 * bool(mean.round(6).any())


def _ratios(trial: Trial) -> tuple[Array, Array]:
    """Each variance over the largest, returned and right. So a wrong divisor is not charged again."""
    right = trial.expected[2]
    variances = _variances(trial)[: len(right)]
    if not variances[0] > 0:
        raise Flaw("The first variance is not above zero.")
    return variances / variances[0], right / right[0]


def judge_stability(trial: Trial) -> None:
    found, right = _ratios(trial)
    if (off := ~np.isclose(found, right, TOLERANCE, 0)).any():
        at = off.argmax()
        raise Flaw(
            f"Variance {at + 1} is {right[at]:.4g} times the largest, and yours is {found[at]:.4g} times."
        )


def stability_behaviour(trial: Trial) -> Array:
    """Whether all are as near as a covariance matrix can hold them, and whether the weakest is right."""
    found, right = _ratios(trial)
    return np.array([np.abs(found - right).max() < 1e-13, abs(found[-1] / right[-1] - 1) < 10 * TOLERANCE])


def _variances_alone(result: Any) -> Any:
    try:
        return _listed_variances(result)
    except Flaw:
        return result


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
            hint="Project the centred example on your components. The scores should be uncorrelated, and "
            "their variances should be the ones that you return, largest first.",
        ),
        Function(
            "fit_pca-stability",
            "X, k",
            judge_stability,
            behaviour=stability_behaviour,
            excerpt=_variances_alone,
            forbidden=LIBRARY_PCA,
            hint="Look for a step that loses figures: multiplying the data by itself, rounding, single "
            "precision, or a small constant that is added or cut at.",
        ),
        Function(
            "reconstruct",
            "X_train, X_new, k",
            judge_reconstruction,
            forbidden=LIBRARY_PCA,
            may_call=("fit_pca",),
            hint="With `k = d` every row should come back as it is, and so should the mean at any k. "
            "Try both, then check that what is left of a row is perpendicular to each component.",
        ),
        Function(
            "choose_k",
            "eigenvalues, threshold",
            judge_k,
            hint="For the example, print the share that the largest k eigenvalues hold at your k, and at one "
            "fewer. The threshold has to lie between the two.",
        ),
    ],
    topics=[topics.COVARIANCE, topics.SVD],
)
