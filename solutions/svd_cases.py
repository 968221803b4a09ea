"""The kinds of case on which the functions of `svd` are called."""

from collections.abc import Callable

import numpy as np

from pcagrade.authoring import Cases, Draw
from pcagrade.exercises import shapes
from pcagrade.maths import pca, sampling


def _ill_conditioned(draw: Draw) -> tuple[np.ndarray, int]:
    """σ₁/σ_k is 1e10: at 1e8 some covariance code passes, and at 1e14 the SVD fails too."""
    n, k = draw.integer(12, 60), draw.integer(4, 6)
    variances = np.r_[np.geomspace(1, 1e-20, k), 1e-21]
    return sampling.data_with_spectrum(draw.rng, n, k + 1, variances, mean_size=1.0), k


def _far_from_origin(draw: Draw) -> tuple[np.ndarray, int]:
    X, k = shapes.ordinary(draw)
    return X + 1e8, k


def _with_new_rows(
    build: Callable[[Draw], tuple[np.ndarray, int]], single: bool = False
) -> Callable[[Draw], tuple[np.ndarray, np.ndarray, int]]:
    def extended(draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        X, k = build(draw)
        rows, d = 1 if single else draw.integer(5, 9), X.shape[1]
        return X, np.round(X.mean(axis=0) + draw.rng.normal(0, 2, d) + draw.rng.normal(0, 2, (rows, d)), 2), k

    return extended


def _spectrum(draw: Draw, needed: int | None = None) -> tuple[np.ndarray, float]:
    """A shuffled spectrum, and a threshold well between two running shares."""
    d = draw.integer(6, 14)
    eigenvalues = np.round(40 * np.cumprod(draw.rng.uniform(0.65, 0.9, d)) + 0.5, 2)
    shares = np.r_[0, pca.cumulative_shares(eigenvalues)]
    k = draw.rng.randint(3, d - 1) if needed is None else needed % (d + 1)
    return draw.rng.permutation(eigenvalues), round(float(shares[k - 1] + shares[k]) / 2, 4)


def _in_order(draw: Draw, step: int) -> tuple[np.ndarray, float]:
    eigenvalues, threshold = _spectrum(draw)
    return np.sort(eigenvalues)[::step].copy(), threshold


def _on_the_threshold(draw: Draw) -> tuple[np.ndarray, float]:
    """Whole numbers that add up to 64, and a threshold in eighths, so that every share is an exact float."""
    size = draw.integer(4, 8)
    while True:
        eigenvalues = np.diff(np.r_[0.0, np.sort(draw.rng.permutation(63)[:size] + 1), 64])
        if eighths := [share for share in pca.cumulative_shares(eigenvalues)[1:-1] if share * 8 % 1 == 0]:
            return eigenvalues, float(eighths[0])


def _beside_the_threshold(draw: Draw, offset: float) -> tuple[np.ndarray, float]:
    eigenvalues = _spectrum(draw)[0]
    return eigenvalues, round(float(pca.cumulative_shares(eigenvalues)[draw.integer(2, 4)]) + offset, 5)


def _small(draw: Draw) -> tuple[np.ndarray, float]:
    eigenvalues, threshold = _spectrum(draw)
    return np.round(eigenvalues / 100, 4), threshold


def _with_repeats(draw: Draw) -> tuple[np.ndarray, float]:
    eigenvalues = np.repeat(_spectrum(draw)[0][:4], 2)
    return draw.rng.permutation(eigenvalues), round(float(pca.cumulative_shares(eigenvalues)[3:5].mean()), 4)


FIT_PCA_STABILITY_CASES: Cases = {
    "ill-conditioned data": _ill_conditioned,
    "a mean far from the origin": _far_from_origin,
}


RECONSTRUCT_CASES: Cases = {kind: _with_new_rows(build) for kind, build in shapes.KINDS.items()} | {
    "a single new row": _with_new_rows(shapes.ordinary, single=True)
}


CHOOSE_K_CASES: Cases = {
    "eigenvalues in any order": _spectrum,
    "eigenvalues in descending order": lambda draw: _in_order(draw, -1),
    "eigenvalues in ascending order": lambda draw: _in_order(draw, 1),
    "one component is enough": lambda draw: _spectrum(draw, 1),
    "every component is needed": lambda draw: _spectrum(draw, -1),
    "repeated eigenvalues": _with_repeats,
    "eigenvalues below 1": _small,
    "a share just short of the threshold": lambda draw: _beside_the_threshold(draw, 2e-4),
    "a share just past the threshold": lambda draw: _beside_the_threshold(draw, -2e-4),
    "a share exactly at the threshold": _on_the_threshold,
}
