"""PCA by the SVD of the centred data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pcagrade.maths.arrays import Array

from .spectra import cumulative_shares, descending, reconstruction_error, threshold_margin

__all__ = [
    "Pca",
    "choose_k",
    "cumulative_shares",
    "descending",
    "fit",
    "reconstruction_error",
    "threshold_margin",
]

GIVES_AWAY = ("fit_pca", "reconstruct", "choose_k", "whiten")


@dataclass(frozen=True)
class Pca:
    """`mean` is (d,), `components` is (d, k) with orthonormal columns, `variances` is (k,), largest first."""

    mean: Array
    components: Array
    variances: Array

    def scores(self, X: Array) -> Array:
        """The coordinates of each row of X along the components: (n, k)."""
        return np.asarray((X - self.mean) @ self.components)

    def reconstruct(self, X: Array) -> Array:
        """The nearest point to each row of X in the fitted subspace: (n, d)."""
        return np.asarray(self.scores(X) @ self.components.T + self.mean)

    def whiten(self, X: Array, floor: float = 0.0) -> Array:
        """Scores at unit variance. `floor` is added to each variance before dividing."""
        return np.asarray(self.scores(X) / np.sqrt(self.variances + floor))


def fit(X: Array, k: int | None = None, *, ddof: int = 0) -> Pca:
    """The top k components of X (n, d), or all min(n, d). Variances divide by n - ddof."""
    n, d = X.shape
    if k is not None and not 1 <= k <= min(n, d):
        raise ValueError(f"k must lie between 1 and {min(n, d)} for data of shape {X.shape}, not {k}")
    mean = X.mean(axis=0)
    centred = X - mean
    # A large mean leaves a rounding residue that would pass for a weak component.
    centred -= centred.mean(axis=0)
    # Forming XᵀX would square the condition number.
    _, singular_values, directions = np.linalg.svd(centred, full_matrices=False)
    return Pca(mean, directions[:k].T, singular_values[:k] ** 2 / (n - ddof))


def choose_k(eigenvalues: ArrayLike, threshold: float) -> int:
    """The fewest components whose share of the variance is at least `threshold`."""
    if not 0 < threshold <= 1:
        raise ValueError(f"the threshold is a fraction above 0 and up to 1, not {threshold}")
    return int(np.searchsorted(cumulative_shares(eigenvalues), threshold)) + 1
