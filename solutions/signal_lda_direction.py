"""`lda_direction`: the model answer, the cases and the known mistakes."""

import numpy as np

from pcagrade.authoring import (
    Cases,
    Draw,
    Misconception,
    mistakes_in,
)
from pcagrade.maths import sampling

from . import misconceptions


def lda_direction(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    means = np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])
    residuals = X - means[y]
    return np.linalg.solve(residuals.T @ residuals, means[1] - means[0])


def lda_by_covariances(X: np.ndarray, y: np.ndarray, ddof: int = 1) -> np.ndarray:
    """Textbooks also add the two class covariances, which weights unequal classes differently."""
    spread = np.cov(X[y == 0].T, ddof=ddof) + np.cov(X[y == 1].T, ddof=ddof)
    return np.linalg.solve(spread, X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))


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


LDA_DIRECTION_CASES: Cases = {
    "ordinary data": _two_classes,
    "unbalanced labels": lambda draw: _two_classes(draw, ones=0.3),
    "very unequal variances": _wide_spectrum,
    "rows sorted by class": lambda draw: _two_classes(draw, by_class=True),
}


@Misconception(
    "mean-gap-only",
    "Fisher's direction is taken to be the line between the class means",
    "That line ignores the shape of the classes. Where do they spread the most?",
    "Draw two tilted clouds that overlap along the line between their means.",
)
def _mean_gap(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))


def _residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.vstack([X[y == label] - X[y == label].mean(axis=0) for label in (0, 1)])


SCATTER_NOT_INVERTED = Misconception(
    "scatter-not-inverted",
    "The class gap is multiplied by the scatter instead of its inverse",
    "Directions with much spread inside the classes should count for less, not more.",
    "Fisher's direction solves S_w w = m₁ − m₀.",
)


@SCATTER_NOT_INVERTED
def _times_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.cov(_residuals(X, y).T) @ _mean_gap(X, y))


@SCATTER_NOT_INVERTED
def _times_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((np.cov(X[y == 0].T) + np.cov(X[y == 1].T)) @ _mean_gap(X, y))


DIAGONAL_SCATTER = Misconception(
    "correlations-ignored",
    "Only the diagonal of the scatter is used",
    "The features are correlated inside each class, and that changes the best direction.",
    "Dividing feature by feature is not a matrix inverse.",
)


@DIAGONAL_SCATTER
def _over_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / _residuals(X, y).var(axis=0))


@DIAGONAL_SCATTER
def _over_class_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / (X[y == 0].var(axis=0, ddof=1) + X[y == 1].var(axis=0, ddof=1)))


@DIAGONAL_SCATTER
def _over_total_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / X.var(axis=0))


ENTRYWISE_INVERSE = Misconception(
    "entrywise-inverse",
    "The scatter is inverted entry by entry",
    "In NumPy, `1 / A` and `A ** -1` are not the matrix inverse.",
    "Use `np.linalg.solve`.",
)


@ENTRYWISE_INVERSE
def _entrywise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((1 / np.cov(_residuals(X, y).T)) @ _mean_gap(X, y))


@ENTRYWISE_INVERSE
def _entrywise_on_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((1 / (np.cov(X[y == 0].T) + np.cov(X[y == 1].T))) @ _mean_gap(X, y))


@Misconception(
    "eigh-on-unsymmetric",
    "`eigh` is used on a matrix that is not symmetric",
    "A product of two symmetric matrices need not be symmetric. What does your solver assume?",
    "`eigh` reads one triangle only, and gives no warning.",
)
def _by_eigh(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.eigh(np.outer(lda_direction(X, y), _mean_gap(X, y)))[1][:, -1])


ONE_CLASS_SCATTER = Misconception(
    "one-class-scatter",
    "The scatter of only one class is used",
    "Both classes have a spread, and they need not be alike.",
    "The within-class scatter pools both classes.",
)


@ONE_CLASS_SCATTER
def _class_0_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X[y == 0].T), _mean_gap(X, y))


@ONE_CLASS_SCATTER
def _class_1_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X[y == 1].T), _mean_gap(X, y))


@misconceptions.NOT_CENTRED
def _uncentred_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, _mean_gap(X, y))


@misconceptions.VARIANCE_IS_SIGNAL
def _first_component(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][0])


@misconceptions.VARIANCE_IS_SIGNAL
def _first_within_component(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return _first_component(_residuals(X, y), y)


@misconceptions.VARIANCE_IS_SIGNAL
def _first_of_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.eigh(np.cov(X[y == 0].T) + np.cov(X[y == 1].T))[1][:, -1])


@Misconception(
    "projection-for-direction",
    "The projected data is returned instead of the direction",
    "A direction has one entry for each feature.",
    "Tell a direction w from the scores Xw.",
)
def _projected(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(X @ lda_direction(X, y))


LDA_DIRECTION_MISTAKES = mistakes_in(globals())
