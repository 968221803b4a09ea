"""`accuracy_curve`: the model answer, the cases and the known mistakes."""

from collections.abc import Callable

import numpy as np

from pcagrade.authoring import (
    Cases,
    Draw,
    Misconception,
    mistakes_in,
)
from pcagrade.exercises.signal import ACCURACY_TOLERANCE
from pcagrade.maths import sampling

from . import classifiers, misconceptions, reference

PLOT = """\
import matplotlib.pyplot as plt

for name in "AB":
    data = work.given.signal[name]
    curve = accuracy_curve(data.X_train, data.y_train, data.X_test, data.y_test)
    plt.plot(range(1, len(curve) + 1), curve, label=name)
plt.xlabel("components kept")
plt.ylabel("test accuracy")
plt.legend()
plt.show()"""


def logistic_weights(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Newton's method, with a faint penalty that keeps separable data finite."""
    weights = np.zeros(design.shape[1])
    for _ in range(50):
        chance = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        gradient = design.T @ (chance - y) + 1e-3 * weights
        hessian = (design.T * (chance * (1 - chance))) @ design + 1e-3 * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        weights = weights - step
        if np.abs(step).max() < 1e-6:
            break
    return weights


def curve_of_scores(
    train: np.ndarray, y_train: np.ndarray, test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    accuracies = []
    for k in range(1, train.shape[1] + 1):
        weights = logistic_weights(np.c_[np.ones(len(train)), train[:, :k]], y_train)
        accuracies.append(np.mean((weights[0] + test[:, :k] @ weights[1:] > 0) == y_test))
    return np.array(accuracies)


def scores_of(X_fit: np.ndarray, X: np.ndarray) -> np.ndarray:
    mean = X_fit.mean(axis=0)
    return np.asarray((X - mean) @ np.linalg.svd(X_fit - mean, full_matrices=False)[2].T)


def accuracy_curve(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    return curve_of_scores(scores_of(X_train, X_train), y_train, scores_of(X_train, X_test), y_test)


@Misconception(
    "no-intercept",
    "Logistic regression has no intercept",
    "With centred scores and unequal classes, should the boundary pass through the origin?",
    "Centring the features does not remove the need for an intercept.",
)
def no_intercept(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = scores_of(X, X), scores_of(X, X_test)
    margins = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(1, X.shape[1] + 1)]
    return np.asarray(np.mean((np.array(margins) > 0) == y_test, axis=1))


@misconceptions.LEAKAGE
def fitted_on_both(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    both = np.vstack([X, X_test])
    return curve_of_scores(scores_of(both, X), y, scores_of(both, X_test), y_test)


@misconceptions.LEAKAGE
def _refitted_on_test(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(scores_of(X, X), y, scores_of(X_test, X_test), y_test)


@misconceptions.LEAKAGE
def _refitted_by_eigh(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = ((A - A.mean(axis=0)) @ np.linalg.eigh(np.cov(A.T))[1][:, ::-1] for A in (X, X_test))
    return curve_of_scores(train, y, test, y_test)


@misconceptions.LEAKAGE
def _refitted_with_fixed_signs(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """scikit-learn makes the largest entry of each component positive."""
    scores = []
    for A in (X, X_test):
        V = np.linalg.eigh(np.cov(A.T))[1][:, ::-1]
        scores.append((A - A.mean(axis=0)) @ V * np.sign(V.max(axis=0) + V.min(axis=0)))
    return curve_of_scores(scores[0], y, scores[1], y_test)


@Misconception(
    "logit-cut-at-half",
    "The linear score is cut at 0.5 as if it were a probability",
    "Which linear score does the sigmoid turn into a probability of one half?",
    "A probability of 0.5 is a logit of 0.",
)
def _logit_at_half(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    logits = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(2, X.shape[1] + 2)]
    return np.asarray(np.mean((np.array(logits) > 0.5) == y_test, axis=1))


@Misconception(
    "not-logistic",
    "Least squares or LDA stands in for logistic regression",
    "They agree on tidy Gaussian classes, but far-out rows pull on them differently. Which loss do "
    "you minimise?",
    "Squared error punishes a row for being too clearly right; the log loss does not.",
)
def by_least_squares(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    fits = [test[:, :k] @ np.linalg.lstsq(train[:, :k], y, rcond=None)[0] for k in range(2, X.shape[1] + 2)]
    return np.asarray(np.mean((np.array(fits) > 0.5) == y_test, axis=1))


@Misconception(
    "best-so-far",
    "The best accuracy so far is recorded instead of each one",
    "Your curve never goes down. Can one more component make a classifier worse on test rows?",
    "Test accuracy is not monotone in the number of features.",
)
def best_so_far(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.maximum.accumulate(accuracy_curve(X, y, X_test, y_test))


@Misconception(
    "predictions-broadcast",
    "A column of predictions is compared with a row of labels",
    "Print the shape of `predictions == y_test`.",
    "Shapes (n, 1) and (n,) broadcast to (n, n), with no error.",
)
def _broadcast(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    logits = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(2, X.shape[1] + 2)]
    return np.array([np.mean((logit[:, None] > 0) == y_test) for logit in logits])


@Misconception(
    "same-fit-for-every-k",
    "Every k uses all the components",
    "Your curve is flat. Where does the loop use k?",
    "Plot the result: a flat curve is a warning.",
)
def _flat(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.full(X.shape[1], accuracy_curve(X, y, X_test, y_test)[-1])


@misconceptions.VECTORS_BY_ROW
def _by_columns_of_vt(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2]
    return curve_of_scores(X @ Vt, y, X_test @ Vt, y_test)


@misconceptions.ONE_TOO_FEW
def _one_short(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test, y_test)[:-1]


@misconceptions.OWN_MEAN
def test_own_mean(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test - X_test.mean(axis=0) + X.mean(axis=0), y_test)


@misconceptions.NOT_CENTRED
def _test_uncentred(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test + X.mean(axis=0), y_test)


@misconceptions.NOT_CENTRED
def _fit_uncentred(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    directions = np.linalg.svd(X, full_matrices=False)[2].T
    return curve_of_scores(X @ directions, y, X_test @ directions, y_test)


@misconceptions.STANDARDISED
def standardised(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X / X.std(axis=0), y, X_test / X.std(axis=0), y_test)


TRAINING_ACCURACY = Misconception(
    "training-accuracy",
    "Accuracy is measured on the training rows",
    "Check which rows you score. A model flatters itself on those it was fitted to.",
    "Fifty useless features still fit the training labels better than chance.",
)


@TRAINING_ACCURACY
def on_training_rows(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X, y)


@misconceptions.SMALLEST_FIRST
def weakest_first(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(scores_of(X, X)[:, ::-1], y, scores_of(X, X_test)[:, ::-1], y_test)


@misconceptions.ONE_COMPONENT_ONLY
def one_at_a_time(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = scores_of(X, X), scores_of(X, X_test)
    return np.concatenate(
        [curve_of_scores(train[:, [k]], y, test[:, [k]], y_test) for k in range(X.shape[1])]
    )


@misconceptions.NO_PCA
def _without_pca(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(X, y, X_test, y_test)


ERROR_RATE = Misconception(
    "error-rate",
    "The error rate is given instead of the accuracy",
    "Accuracy counts the rows that are labelled rightly.",
    "Accuracy and error rate add up to 1.",
)


@ERROR_RATE
def _error_curve(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.asarray(1 - accuracy_curve(X, y, X_test, y_test))


Splits = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def _curve_on_whitened_scores(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """The usual penalty weighs differently on scores at unit variance."""
    train, test = (reference.fit(X).whiten(rows) for rows in (X, X_test))
    fits = (classifiers.fit_logistic(train[:, :k], y, penalty=1.0) for k in range(1, X.shape[1] + 1))
    return np.array(
        [classifiers.accuracy(classifiers.predict(w, test[:, : len(w) - 1]), y_test) for w in fits]
    )


def _gradient_descent_curve(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """What a modest, fixed number of plain gradient steps gives. Column k - 1 of `weights` uses k scores."""
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    used = np.triu(np.ones((X.shape[1] + 1, X.shape[1])), -1)
    weights = np.zeros(used.shape)
    for _ in range(250):
        weights -= 0.1 * used * (train.T @ (0.5 + 0.5 * np.tanh(train @ weights / 2) - y[:, None])) / len(y)
    return np.asarray(np.mean((test @ weights > 0) == y_test[:, None], axis=0))


def _splits(
    *exposes: Callable[..., np.ndarray],
    # At exact balance the first step leaves an intercept of 1e-17, where finite-difference solvers stall.
    ones: float = 0.47,
    stretch: float = 1.0,
    drift: float = 0.0,
    far: float = 0.0,
) -> Callable[[Draw], Splits]:
    """Splits on which right solvers agree closely, and on which the given mistakes are far off."""

    def build(draw: Draw) -> Splits:
        rng, d = draw.rng, draw.integer(4, 6)
        n, n_test = (200, 300) if draw.public else (draw.integer(260, 320), 500)
        while True:
            y = np.r_[sampling.labels(rng, n, ones), sampling.labels(rng, n_test, ones)]
            scores = rng.standard_normal((n + n_test, d)) + np.outer(2 * y - 1, rng.uniform(0.15, 0.7, d))
            scores[(y == 1) & (rng.rand(len(y)) < 0.12)] += far / np.sqrt(d)
            scores[n:] += drift * rng.standard_normal(d)
            X = (scores * np.geomspace(1.8, 0.7, d) / (1 + far / 20)) @ sampling.orthonormal(rng, d, d)
            X = X * rng.permutation(np.geomspace(1, 1 / stretch, d))
            X = np.round(X + rng.uniform(-3, 3, d), 1 if draw.public else 2)
            splits = X[:n], y[:n], X[n:], y[n:]
            right = classifiers.accuracy_curve(*splits)
            if (
                (np.diff(np.log(reference.fit(X[:n]).variances)) < -0.2).all()
                and all(np.abs(wrong(*splits) - right).max() > 3 * ACCURACY_TOLERANCE for wrong in exposes)
                and np.abs(classifiers.accuracy_curve(*splits, penalty=2.0) - right).max() < 0.007
                and np.abs(_curve_on_whitened_scores(*splits) - right).max() < 0.011
                and np.abs(_gradient_descent_curve(*splits) - right).max() < 0.011
            ):
                return splits

    return build


ACCURACY_CURVE_CASES: Cases = {
    "ordinary data": _splits(weakest_first, one_at_a_time),
    "a few far-out rows": _splits(by_least_squares, far=12.0),
    "unbalanced labels": _splits(no_intercept, ones=0.22),
    "unequal scales": _splits(standardised, stretch=2.5),
    "a shifted test split": _splits(fitted_on_both, test_own_mean, on_training_rows, best_so_far, drift=1.2),
}


ACCURACY_CURVE_MISTAKES = mistakes_in(globals())
