"""Model answer, cases, keys and known mistakes for `cross_validation`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pcagrade.authoring import (
    Bound,
    Draw,
    Exceeds,
    Key,
    Misconception,
    Model,
    Plot,
    Record,
    Solution,
    Truths,
    series,
    slips_in,
    step,
)
from pcagrade.maths import sampling

from . import misconceptions, reference, spectra
from .pca_steps import MEDIAN, subspace

TRAINING_ERROR = Misconception(
    "training-error",
    "A regression is scored on the rows that it was fitted to",
    "Check which rows you score. Can an extra component ever hurt on those?",
    "Plot training and held-out error against k: only the second turns back up.",
)
ROOT_MEAN_SQUARE = Misconception(
    "rmse-for-mse",
    "The root of the mean squared error is given",
    "Compare the units of your errors with those of the formula.",
    "MSE and RMSE choose the same k, but are different numbers.",
)


def directions_of(rows: np.ndarray) -> np.ndarray:
    _, _, Vt = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    return np.asarray(Vt.T)


def held_out_errors(scores: np.ndarray, y: np.ndarray, held: np.ndarray) -> np.ndarray:
    design = np.column_stack([np.ones(len(y)), scores])
    errors = []
    for k in range(1, scores.shape[1] + 1):
        kept = design[:, : k + 1]
        weights = np.linalg.lstsq(kept[~held], y[~held], rcond=None)[0]
        errors.append(np.mean((y[held] - kept[held] @ weights) ** 2))
    return np.array(errors)


def cross_validated_errors(X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    errors = []
    for fold in np.unique(folds):
        held = folds == fold
        scores = (X - X[~held].mean(axis=0)) @ directions_of(X[~held])
        errors.append(held_out_errors(scores, y, held))
    return np.asarray(np.mean(errors, axis=0))


FOLDS_IGNORED = Misconception(
    "folds-ignored",
    "Blocks of adjacent rows are held out instead of the given folds",
    "Check how you decide which rows are held out together.",
    "`KFold` makes folds of its own; `PredefinedSplit` or a mask uses given ones.",
)
NO_INTERCEPT = Misconception(
    "regression-through-origin",
    "The regression has no intercept",
    "The scores average zero. Does the target?",
    "Centred scores can only predict deviations from the training mean of y.",
)
ERRORS_SUMMED = Misconception(
    "errors-summed",
    "The errors are added up instead of averaged",
    "Your errors would grow with more rows or more folds. Should they?",
    "A mean squared error can be compared between splits of any size.",
)


@step(
    {
        misconceptions.LEAKAGE: [
            lambda X, held: X @ subspace(X)[1],
            lambda X, held: X @ np.linalg.svd((X - X.mean(axis=0))[~held])[2].T,
        ],
        misconceptions.OWN_MEAN: lambda X, held: fold_scores(
            X + np.outer(held, X[~held].mean(axis=0) - X[held].mean(axis=0)), held
        ),
        misconceptions.STANDARDISED: lambda X, held: fold_scores(X / X[~held].std(axis=0), held),
        misconceptions.NO_PCA: lambda X, held: X,
    }
)
def fold_scores(X: np.ndarray, held: np.ndarray) -> Any:
    mean, directions = subspace(X[~held])
    return (X - mean) @ directions


@step(
    {
        NO_INTERCEPT: lambda scores, k: scores[:, :k],
        misconceptions.ONE_COMPONENT_ONLY: lambda scores, k: design(scores[:, k - 1 :], 1),
    }
)
def design(scores: np.ndarray, k: int) -> Any:
    return np.column_stack([np.ones(len(scores)), scores[:, :k]])


@step(
    {
        TRAINING_ERROR: lambda misses, held: np.mean(misses[~held] ** 2),
        ERRORS_SUMMED: lambda misses, held: np.sum(misses[held] ** 2),
        ROOT_MEAN_SQUARE: lambda misses, held: np.sqrt(fold_error(misses, held)),
    }
)
def fold_error(misses: np.ndarray, held: np.ndarray) -> Any:
    return np.mean(misses[held] ** 2)


@step(
    {
        FOLDS_IGNORED: lambda X, y, folds: _in_steps(X, y, np.sort(folds)),
        ROOT_MEAN_SQUARE: lambda X, y, folds: np.sqrt(_in_steps(X, y, folds)),
        ERRORS_SUMMED: lambda X, y, folds: _in_steps(X, y, folds) * len(set(folds)),
    }
)
def _in_steps(X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> Any:
    errors = []
    for held in (folds == fold for fold in np.unique(folds)):
        scores = fold_scores(X, held)
        designs = (design(scores, k) for k in range(1, X.shape[1] + 1))
        fits = (each @ np.linalg.lstsq(each[~held], y[~held], rcond=None)[0] for each in designs)
        errors.append([fold_error(y - fit, held) for fit in fits])
    return np.mean(errors, axis=0)


# A regression makes up for the scale and the centre of its scores.
_MISTAKES = slips_in(
    _in_steps, leaving_out=[misconceptions.MISMATCHED_ORDER, misconceptions.GRAM_NOT_NORMALISED, MEDIAN]
)
_fitted_once, _on_training_rows = _MISTAKES[misconceptions.LEAKAGE][0], _MISTAKES[TRAINING_ERROR][0]


def _regression(
    fewest_folds: int, most_folds: int, drift: float = 0.0
) -> Callable[[Draw], tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Cases on which either kind of leak moves an error by many tolerances."""

    def build(draw: Draw) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng, d, fold_count = draw.rng, draw.integer(3, 6), draw.integer(fewest_folds, most_folds)
        n = fold_count * draw.integer(d + 2, 10)
        while True:
            folds = rng.permutation(np.arange(n) % fold_count)
            X = sampling.data_with_spectrum(rng, n, d, sampling.separated_spectrum(rng, d))
            X = np.round(X + drift * rng.standard_normal((fold_count, d))[folds], 2)
            y = np.round((X - X.mean(axis=0)) @ rng.standard_normal(d) + rng.normal(8, 1.5, n), 2)
            right = cross_validated_errors(X, y, folds)
            if all(
                np.abs(leak(X, y, folds) / right - 1).max() > 0.02
                for leak in _MISTAKES[misconceptions.LEAKAGE]
            ):
                return X, y, folds

    return build


def _findings(given: Record) -> Record:
    errors = cross_validated_errors(given.X, given.y, given.folds)
    return Record(
        errors=errors,
        best=int(errors.argmin()) + 1,
        leaky=_fitted_once(given.X, given.y, given.folds),
        variances=reference.fit(given.X).variances,
    )


def _fair(given: Record) -> bool:
    lowest, second = np.sort(given.errors)[:2]
    return bool(
        second > 1.008 * lowest
        # A leaky error must not pass for the honest one.
        and abs(given.leaky.min() / lowest - 1) > 0.016
        and 1 < given.best < len(given.errors)
        and abs(given.errors[given.named_count - 1] / lowest - 2) > 0.03
        and spectra.threshold_margin(given.variances, given.named_percent / 100) > 2e-4
    )


def _error_from_k(given: Record, k_by_validation: int) -> float | None:
    return float(given.errors[k_by_validation - 1]) if k_by_validation <= len(given.errors) else None


def _plot(given: Record) -> Plot:
    lines = (
        series("held-out rows", "line", given.errors),
        series("training rows", "dashed", _on_training_rows(given.X, given.y, given.folds)),
    )
    return Plot("Your data", "components kept", "mean squared error", lines)


solution = Solution(
    {
        "cross_validated_errors": Model(
            cross_validated_errors,
            {
                "ordinary data": _regression(3, 5),
                "two folds": _regression(2, 2),
                "folds with different means": _regression(3, 5, drift=1.5),
            },
            mistakes=_MISTAKES,
        ),
        "k_by_validation": Key(
            lambda g: g.best,
            mistakes={
                misconceptions.COUNTS_FROM_ZERO: lambda g: g.best - 1,
                TRAINING_ERROR: lambda g: len(g.errors),
            },
            builds_on=["cross_validated_errors"],
            remark=lambda g, k: "Another k has a lower cross-validated error on your folds.",
        ),
        "error_at_validated_k": Key(
            lambda g: g.errors.min(),
            follow=_error_from_k,
            mistakes={
                misconceptions.LEAKAGE: lambda g: g.leaky.min(),
                ROOT_MEAN_SQUARE: lambda g: np.sqrt(g.errors.min()),
            },
            builds_on=["cross_validated_errors"],
            bounds=[
                Bound(
                    "No k has so low a cross-validated error on your folds.", least=lambda g: g.errors.min()
                )
            ],
        ),
        "validation_claims": Truths(
            {
                "fit-once": False,
                "training": True,
                "held-out": False,
                "fold-mean": False,
                "all-kept": True,
                "optimism": True,
                "other-target": True,
                "rule-target": False,
                "own-rule": lambda g: g.best > reference.choose_k(g.variances, g.named_percent / 100),
                "own-curve": lambda g: g.errors[g.named_count - 1] > 2 * g.errors.min(),
            },
            twins={
                "own-all-kept": Exceeds(lambda g: 100 * (g.errors[-1] / g.errors.min() - 1), 29, 0.05),
                "own-step": Exceeds(lambda g: g.errors[6], lambda g: g.errors[5], 0.005),
                "fit-once": False,
                "held-out": True,
                "fold-mean": True,
                "all-kept": True,
                "optimism": False,
                "other-target": False,
            },
            mistakes={
                "fit-once": misconceptions.LEAKAGE,
                "fold-mean": misconceptions.OWN_MEAN,
                "held-out": TRAINING_ERROR,
            },
            why={
                "fit-once": (
                    "If PCA is fitted to all the rows, the held-out ones help to choose the mean and the "
                    "directions."
                ),
                "training": "The larger model can always give its new score a weight of zero.",
                "held-out": (
                    "A useless score gets a weight by chance, and that harms new predictions. On the "
                    "training rows, a weight of zero would do as well as before."
                ),
                "fold-mean": "The mean is fitted, so it comes from the training rows.",
                "all-kept": "The scores are then only a shift and a rotation of the features.",
                "optimism": "The winner is partly the $k$ that was luckiest on these folds.",
                "other-target": (
                    "Validation keeps what helps to predict, which depends on the target. A threshold "
                    "looks at the eigenvalues alone."
                ),
                "rule-target": "A threshold looks at the eigenvalues alone.",
                "own-rule": "Compare the running shares with the $k$ that you found.",
                "own-curve": "Compare the two entries in your list of errors.",
                "own-all-kept": (
                    "All 9 scores are only a shift and a rotation of the features, so that error is $E_9$."
                ),
                "own-step": (
                    "Held-out error can go either way when a component is added, so compare the two entries."
                ),
            },
            hints={
                "fit-once": (
                    "Would the mean and the components be the same if the held-out rows were different?"
                ),
                "training": "Could the larger model copy the smaller one exactly?",
                "held-out": "Plot your own errors against k.",
                "fold-mean": "Suppose that a fold has just one row. What would its scores be?",
                "all-kept": "With every component, can the features be recovered from the scores?",
                "optimism": (
                    "Each error is partly luck. What kind of luck does the lowest one tend to have had?"
                ),
                "other-target": (
                    "Think of one target that depends on the first component, and one that depends on the "
                    "last."
                ),
                "rule-target": "At which step does a variance threshold look at y?",
                "own-rule": (
                    "Find the threshold's k from all of your rows, and compare it with the k that validation "
                    "chose."
                ),
                "own-curve": "Compare the two entries in your list of errors. The first entry is for k = 1.",
                "own-all-kept": (
                    "Which entry in your list of errors belongs to a model that can use every feature?"
                ),
                "own-step": "Compare the two entries in your list of errors. The first entry is for k = 1.",
            },
        ),
    },
    working=_findings,
    fair=_fair,
    plot=_plot,
    edition=2,
)
