"""Misconceptions about the functions of `signal`, each with the wrong code that shows it."""

import numpy as np

from pcagrade.authoring import Misconception, Mistakes
from pcagrade.exercises import common

from .signal_models import (
    accuracy_curve,
    curve_of_scores,
    lda_direction,
    logistic_weights,
    make_dataset,
    scores_of,
)

SHIFT_ADDS_VARIANCE = Misconception(
    "shift-adds-variance",
    "The signal meant to have low variance is among the strong components",
    "Print that direction's variance over both classes. The gap between them adds to it.",
    "Total variance is within-class variance plus between-class variance.",
)
WEAK_SIGNAL = Misconception(
    "classes-overlap",
    "No direction separates the classes",
    "Weigh the gap between the class means against the noise along it. If you shuffle, keep X and y "
    "together.",
    "Separability is a ratio, whatever the direction's variance.",
)
SIGNAL_NOT_FIRST = Misconception(
    "signal-not-first",
    "The high-variance signal is not the first component",
    "Some other direction varies more than the one that carries the label.",
    "Components are ranked by variance alone.",
)
SIGNAL_MISPLACED = Misconception(
    "signal-misplaced",
    "The signal is at the wrong place in the spectrum for both kinds",
    "Print the variance of each column of what you return, and see where the one with the label ranks.",
    "Check a synthetic dataset's spectrum after every step that rescales it.",
)
SIGNED_LABELS = Misconception(
    "labels-not-zero-one",
    "The labels are not 0 and 1",
    "−1 and 1 are handy for shifting the classes apart, but they are not the labels asked for.",
    "Keep the label y apart from the sign 2y − 1.",
)
SIZE_FIXED = Misconception(
    "size-ignored",
    "The dataset does not have the size that was asked for",
    "Use the arguments `n` and `d`, not the sizes of your own experiment.",
    "A function is called with other arguments than those it was tried on.",
)
OTHER_CLASSIFIER = Misconception(
    "not-logistic",
    "Least squares or LDA stands in for logistic regression",
    "They agree on tidy Gaussian classes, but far-out rows pull on them differently. Which loss do "
    "you minimise?",
    "Squared error punishes a row for being too clearly right; the log loss does not.",
)
RUNNING_BEST = Misconception(
    "best-so-far",
    "The best accuracy so far is recorded instead of each one",
    "Your curve never goes down. Can one more component make a classifier worse on test rows?",
    "Test accuracy is not monotone in the number of features.",
)
BROADCAST = Misconception(
    "predictions-broadcast",
    "A column of predictions is compared with a row of labels",
    "Print the shape of `predictions == y_test`.",
    "Shapes (n, 1) and (n,) broadcast to (n, n), with no error.",
)
FLAT_CURVE = Misconception(
    "same-fit-for-every-k",
    "Every k uses all the components",
    "Your curve is flat. Where does the loop use k?",
    "Plot the result: a flat curve is a warning.",
)
PROJECTION_FOR_DIRECTION = Misconception(
    "projection-for-direction",
    "The projected data is returned instead of the direction",
    "A direction has one entry for each feature.",
    "Tell a direction w from the scores Xw.",
)
LOGIT_AT_HALF = Misconception(
    "logit-cut-at-half",
    "The linear score is cut at 0.5 as if it were a probability",
    "Which linear score does the sigmoid turn into a probability of one half?",
    "A probability of 0.5 is a logit of 0.",
)
ENTRYWISE_INVERSE = Misconception(
    "entrywise-inverse",
    "The scatter is inverted entry by entry",
    "In NumPy, `1 / A` and `A ** -1` are not the matrix inverse.",
    "Use `np.linalg.solve`.",
)
EIGH_ON_UNSYMMETRIC = Misconception(
    "eigh-on-unsymmetric",
    "`eigh` is used on a matrix that is not symmetric",
    "A product of two symmetric matrices need not be symmetric. What does your solver assume?",
    "`eigh` reads one triangle only, and gives no warning.",
)
NO_INTERCEPT = Misconception(
    "no-intercept",
    "Logistic regression has no intercept",
    "With centred scores and unequal classes, should the boundary pass through the origin?",
    "Centring the features does not remove the need for an intercept.",
)
TRAINING_ACCURACY = Misconception(
    "training-accuracy",
    "Accuracy is measured on the training rows",
    "Check which rows you score. A model flatters itself on those it was fitted to.",
    "Fifty useless features still fit the training labels better than chance.",
)
MEANS_ONLY = Misconception(
    "mean-gap-only",
    "Fisher's direction is taken to be the line between the class means",
    "That line ignores the shape of the classes. Where do they spread the most?",
    "Draw two tilted clouds that overlap along the line between their means.",
)
SCATTER_NOT_INVERTED = Misconception(
    "scatter-not-inverted",
    "The class gap is multiplied by the scatter instead of its inverse",
    "Directions with much spread inside the classes should count for less, not more.",
    "Fisher's direction solves S_w w = m₁ − m₀.",
)
DIAGONAL_SCATTER = Misconception(
    "correlations-ignored",
    "Only the diagonal of the scatter is used",
    "The features are correlated inside each class, and that changes the best direction.",
    "Dividing feature by feature is not a matrix inverse.",
)
ONE_CLASS_SCATTER = Misconception(
    "one-class-scatter",
    "The scatter of only one class is used",
    "Both classes have a spread, and they need not be alike.",
    "The within-class scatter pools both classes.",
)
ERROR_RATE = Misconception(
    "error-rate",
    "The error rate is given instead of the accuracy",
    "Accuracy counts the rows that are labelled rightly.",
    "Accuracy and error rate add up to 1.",
)


def _always_wide_gap(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_dataset(kind, n, d, rng)
    X[:, 0] += 3 * (2 * y - 1)
    return X, y


def _never_wide_gap(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset("low", n, d, rng)


def _drowned(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_dataset(kind, n, d, rng)
    X[:, 0] += rng.normal(0, 10, n)
    return X, y


def _drowned_when_low(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return (_drowned if kind == "low" else make_dataset)(kind, n, d, rng)


def _drowned_when_high(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return (_drowned if kind == "high" else make_dataset)(kind, n, d, rng)


def _swapped(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset("low" if kind == "high" else "high", n, d, rng)


def _signed(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_dataset(kind, n, d, rng)
    return X, 2 * y - 1


def _always_fifty(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset(kind, n, 50, rng)


def _twice_the_rows(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset(kind, 2 * n, d, rng)


def no_intercept(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = scores_of(X, X), scores_of(X, X_test)
    margins = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(1, X.shape[1] + 1)]
    return np.asarray(np.mean((np.array(margins) > 0) == y_test, axis=1))


def fitted_on_both(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    both = np.vstack([X, X_test])
    return curve_of_scores(scores_of(both, X), y, scores_of(both, X_test), y_test)


def _refitted_on_test(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(scores_of(X, X), y, scores_of(X_test, X_test), y_test)


def _refitted_by_eigh(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = ((A - A.mean(axis=0)) @ np.linalg.eigh(np.cov(A.T))[1][:, ::-1] for A in (X, X_test))
    return curve_of_scores(train, y, test, y_test)


def _refitted_with_fixed_signs(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """scikit-learn makes the largest entry of each component positive."""
    scores = []
    for A in (X, X_test):
        V = np.linalg.eigh(np.cov(A.T))[1][:, ::-1]
        scores.append((A - A.mean(axis=0)) @ V * np.sign(V.max(axis=0) + V.min(axis=0)))
    return curve_of_scores(scores[0], y, scores[1], y_test)


def _logit_at_half(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    logits = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(2, X.shape[1] + 2)]
    return np.asarray(np.mean((np.array(logits) > 0.5) == y_test, axis=1))


def _broadcast(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    logits = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(2, X.shape[1] + 2)]
    return np.array([np.mean((logit[:, None] > 0) == y_test) for logit in logits])


def _flat(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.full(X.shape[1], accuracy_curve(X, y, X_test, y_test)[-1])


def _by_columns_of_vt(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2]
    return curve_of_scores(X @ Vt, y, X_test @ Vt, y_test)


def by_least_squares(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    fits = [test[:, :k] @ np.linalg.lstsq(train[:, :k], y, rcond=None)[0] for k in range(2, X.shape[1] + 2)]
    return np.asarray(np.mean((np.array(fits) > 0.5) == y_test, axis=1))


def best_so_far(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(accuracy_curve(X, y, X_test, y_test))


def _one_short(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test, y_test)[:-1]


def test_own_mean(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test - X_test.mean(axis=0) + X.mean(axis=0), y_test)


def _test_uncentred(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test + X.mean(axis=0), y_test)


def _fit_uncentred(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    directions = np.linalg.svd(X, full_matrices=False)[2].T
    return curve_of_scores(X @ directions, y, X_test @ directions, y_test)


def standardised(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X / X.std(axis=0), y, X_test / X.std(axis=0), y_test)


def on_training_rows(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X, y)


def weakest_first(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(scores_of(X, X)[:, ::-1], y, scores_of(X, X_test)[:, ::-1], y_test)


def one_at_a_time(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = scores_of(X, X), scores_of(X, X_test)
    return np.concatenate(
        [curve_of_scores(train[:, [k]], y, test[:, [k]], y_test) for k in range(X.shape[1])]
    )


def _error_curve(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.asarray(1 - accuracy_curve(X, y, X_test, y_test))


def _mean_gap(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))


def _residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.vstack([X[y == label] - X[y == label].mean(axis=0) for label in (0, 1)])


def _times_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.cov(_residuals(X, y).T) @ _mean_gap(X, y))


def _times_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((np.cov(X[y == 0].T) + np.cov(X[y == 1].T)) @ _mean_gap(X, y))


def _over_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / _residuals(X, y).var(axis=0))


def _over_class_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / (X[y == 0].var(axis=0, ddof=1) + X[y == 1].var(axis=0, ddof=1)))


def _entrywise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((1 / np.cov(_residuals(X, y).T)) @ _mean_gap(X, y))


def _entrywise_on_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((1 / (np.cov(X[y == 0].T) + np.cov(X[y == 1].T))) @ _mean_gap(X, y))


def _first_within_component(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _first_component(_residuals(X, y), y)


def _first_of_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.eigh(np.cov(X[y == 0].T) + np.cov(X[y == 1].T))[1][:, -1])


def _projected(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(X @ lda_direction(X, y))


def _over_total_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / X.var(axis=0))


def _by_eigh(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.eigh(np.outer(lda_direction(X, y), _mean_gap(X, y)))[1][:, -1])


def _class_0_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X[y == 0].T), _mean_gap(X, y))


def _class_1_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X[y == 1].T), _mean_gap(X, y))


def _uncentred_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, _mean_gap(X, y))


def _first_component(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][0])


MAKE_DATASET_MISTAKES: Mistakes = {
    SHIFT_ADDS_VARIANCE: _always_wide_gap,
    SIGNAL_NOT_FIRST: _never_wide_gap,
    WEAK_SIGNAL: [_drowned, _drowned_when_low, _drowned_when_high],
    SIGNAL_MISPLACED: _swapped,
    SIGNED_LABELS: _signed,
    SIZE_FIXED: [_always_fifty, _twice_the_rows],
}


ACCURACY_CURVE_MISTAKES: Mistakes = {
    NO_INTERCEPT: no_intercept,
    common.LEAKAGE: [
        fitted_on_both,
        _refitted_on_test,
        _refitted_by_eigh,
        _refitted_with_fixed_signs,
    ],
    LOGIT_AT_HALF: _logit_at_half,
    OTHER_CLASSIFIER: by_least_squares,
    RUNNING_BEST: best_so_far,
    BROADCAST: _broadcast,
    FLAT_CURVE: _flat,
    common.VECTORS_BY_ROW: _by_columns_of_vt,
    common.ONE_TOO_FEW: _one_short,
    common.OWN_MEAN: test_own_mean,
    common.NOT_CENTRED: [_test_uncentred, _fit_uncentred],
    common.STANDARDISED: standardised,
    TRAINING_ACCURACY: on_training_rows,
    common.SMALLEST_FIRST: weakest_first,
    common.ONE_COMPONENT_ONLY: one_at_a_time,
    common.NO_PCA: curve_of_scores,
    ERROR_RATE: _error_curve,
}


LDA_DIRECTION_MISTAKES: Mistakes = {
    MEANS_ONLY: _mean_gap,
    SCATTER_NOT_INVERTED: [_times_scatter, _times_class_covariances],
    DIAGONAL_SCATTER: [_over_variances, _over_class_variances, _over_total_variances],
    ENTRYWISE_INVERSE: [_entrywise, _entrywise_on_class_covariances],
    EIGH_ON_UNSYMMETRIC: _by_eigh,
    ONE_CLASS_SCATTER: [_class_0_scatter, _class_1_scatter],
    common.NOT_CENTRED: _uncentred_scatter,
    common.VARIANCE_IS_SIGNAL: [
        _first_component,
        _first_within_component,
        _first_of_class_covariances,
    ],
    PROJECTION_FOR_DIRECTION: _projected,
}
