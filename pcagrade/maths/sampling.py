"""Random data with a chosen spectrum.

Samplers take a `RandomState`, the one NumPy generator whose stream is the same in every release.
"""

import numpy as np
from numpy.random import RandomState

from pcagrade.maths.arrays import Array


def seed_words(seed: int) -> list[int]:
    """A 64-bit seed as `RandomState` takes it."""
    return [seed & 0xFFFFFFFF, seed >> 32]


def orthonormal(rng: RandomState, rows: int, columns: int) -> Array:
    """A uniformly drawn (rows, columns) matrix with orthonormal columns."""
    return _orthonormalised(rng.standard_normal((rows, columns)))


def _orthonormalised(matrix: Array) -> Array:
    basis, triangle = np.linalg.qr(matrix)
    # QR leaves each column's sign to the LAPACK build.
    return np.asarray(basis * np.sign(np.diag(triangle)))


def log_uniform(rng: RandomState, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def separated_spectrum(rng: RandomState, count: int, smallest: float = 0.6) -> Array:
    """Descending variances, each at least 1.5 times the next, so that iterative solvers converge."""
    return np.asarray(smallest * np.cumprod(rng.uniform(1.5, 2.1, count))[::-1] / 1.5)


def data_with_spectrum(rng: RandomState, n: int, d: int, variances: Array, mean_size: float = 4.0) -> Array:
    """Rotated (n, d) data whose covariance (divisor n) has exactly these non-zero eigenvalues."""
    rank = len(variances)
    if rank > min(n - 1, d):
        raise ValueError(f"centred data of shape {(n, d)} cannot have rank {rank}")
    noise = rng.standard_normal((n, rank))
    scores = _orthonormalised(noise - noise.mean(axis=0)) * np.sqrt(n * variances)
    mean = mean_size * rng.uniform(0.5, 1.5, d) * rng.choice([-1.0, 1.0], d)
    return np.asarray(scores @ orthonormal(rng, d, rank).T + mean)


def spectrum_of(X: Array) -> Array:
    """The variances (divisor n) that a sample came out with, largest first."""
    return np.asarray(np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / len(X))


def labels(rng: RandomState, n: int, share_of_ones: float = 0.5) -> Array:
    """n shuffled labels, of which the given share are 1."""
    return rng.permutation((np.arange(n) < round(share_of_ones * n)).astype(np.int64))


def labelled_scores(rng: RandomState, y: Array, variances: Array, signal: int, shift: float) -> Array:
    """Independent columns, of which column `signal` puts the classes `shift` deviations either side of 0.

    The shift counts towards that column's variance; otherwise it would move up the spectrum.
    """
    scores = rng.standard_normal((len(y), len(variances)))
    scores[:, signal] = (scores[:, signal] + shift * (2 * y - 1)) / np.sqrt(1 + shift**2)
    return np.asarray(scores * np.sqrt(variances))
