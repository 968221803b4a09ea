"""The kinds of case on which the functions of `signal` are called."""

from collections.abc import Callable

import numpy as np

from pcagrade.authoring import (
    Cases,
    Draw,
    Rng,
)
from pcagrade.exercises.signal import ACCURACY_TOLERANCE
from pcagrade.maths import classify, pca, sampling

from .signal_mistakes import (
    best_so_far,
    by_least_squares,
    fitted_on_both,
    no_intercept,
    on_training_rows,
    one_at_a_time,
    standardised,
    test_own_mean,
    weakest_first,
)
from .signal_models import (
    scores_of,
)


def _request(
    kind: str, fewest: int, most: int, odd: bool = False
) -> Callable[[Draw], tuple[str, int, int, Rng]]:
    return lambda draw: (
        kind,
        2 * draw.integer(1000, 1200) + odd,
        draw.integer(fewest, most),
        Rng(draw.rng.randint(2**31)),
    )


Splits = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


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


def _curve_on_whitened_scores(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """The usual penalty weighs differently on scores at unit variance."""
    train, test = (pca.fit(X).whiten(rows) for rows in (X, X_test))
    fits = (classify.fit_logistic(train[:, :k], y, penalty=1.0) for k in range(1, X.shape[1] + 1))
    return np.array([classify.accuracy(classify.predict(w, test[:, : len(w) - 1]), y_test) for w in fits])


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
            right = classify.accuracy_curve(*splits)
            if (
                (np.diff(np.log(pca.fit(X[:n]).variances)) < -0.2).all()
                and all(np.abs(wrong(*splits) - right).max() > 3 * ACCURACY_TOLERANCE for wrong in exposes)
                and np.abs(classify.accuracy_curve(*splits, penalty=2.0) - right).max() < 0.007
                and np.abs(_curve_on_whitened_scores(*splits) - right).max() < 0.011
                and np.abs(_gradient_descent_curve(*splits) - right).max() < 0.011
            ):
                return splits

    return build


def _two_classes(draw: Draw, ones: float = 0.5, by_class: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Two tilted clouds of different shapes."""
    rng, d = draw.rng, draw.integer(3, 7)
    y = sampling.labels(rng, 2 * draw.integer(4 * d, 60), ones)
    y = np.sort(y) if by_class else y
    X = np.empty((len(y), d))
    for label in (0, 1):
        variances = np.geomspace(9, 0.6, d)
        X[y == label] = sampling.data_with_spectrum(rng, int((y == label).sum()), d, variances, mean_size=1.0)
    return np.round(X + rng.uniform(2, 5, d), 2), y


def _wide_spectrum(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    """Both classes are stretched alike, so the weak directions that separate them are easily thrown away."""
    X, y = _two_classes(draw)
    d = X.shape[1]
    return np.round(X * np.geomspace(25, 1, d) @ sampling.orthonormal(draw.rng, d, d), 2), y


MAKE_DATASET_CASES: Cases = {
    '"high", few features': _request("high", 10, 15),
    '"high", many features': _request("high", 48, 50),
    '"low", few features, odd n': _request("low", 10, 15, odd=True),
    '"low", many features': _request("low", 50, 50),
}


ACCURACY_CURVE_CASES: Cases = {
    "ordinary data": _splits(weakest_first, one_at_a_time),
    "a few far-out rows": _splits(by_least_squares, far=12.0),
    "unbalanced labels": _splits(no_intercept, ones=0.22),
    "unequal scales": _splits(standardised, stretch=2.5),
    "a shifted test split": _splits(fitted_on_both, test_own_mean, on_training_rows, best_so_far, drift=1.2),
}


LDA_DIRECTION_CASES: Cases = {
    "ordinary data": _two_classes,
    "unbalanced labels": lambda draw: _two_classes(draw, ones=0.3),
    "very unequal variances": _wide_spectrum,
    "rows sorted by class": lambda draw: _two_classes(draw, by_class=True),
}
