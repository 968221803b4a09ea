"""The model proof, keys and known mistakes for `singular_values`."""

import numpy as np

from pcagrade.authoring import Key, Record, Solution
from pcagrade.exercises import common
from pcagrade.maths.arrays import Array

_PROOF = """S
= X.T @ X / n
= (U @ D @ V.T).T @ (U @ D @ V.T) / n
= V @ D @ U.T @ U @ D @ V.T / n
= V @ D**2 @ V.T / n"""


def _eigenvalues(given: Record) -> Array:
    return np.asarray(given.sigma**2 / given.n)


def _top_share(variances: Array) -> float:
    return float(variances.max() / variances.sum())


solution = Solution(
    {
        "covariance_from_svd_proof": Key(lambda g: _PROOF),
        "eigenvalues_from_svd": Key(
            _eigenvalues,
            mistakes={
                common.SIGMA_FOR_LAMBDA: [lambda g: g.sigma, lambda g: g.sigma / g.n],
                common.NO_DIVISOR: lambda g: g.sigma**2,
                common.SMALLEST_FIRST: lambda g: _eigenvalues(g)[::-1],
                common.OTHER_DIVISOR: lambda g: g.sigma**2 / (g.n - 1),
                common.DIVISOR_SQUARED: lambda g: (g.sigma / g.n) ** 2,
            },
        ),
        "first_share_from_svd": Key(
            lambda g: _top_share(_eigenvalues(g)),
            follow=lambda g, eigenvalues_from_svd: _top_share(eigenvalues_from_svd),
            mistakes={
                common.SIGMA_FOR_LAMBDA: lambda g: _top_share(g.sigma),
                common.SQUARED_EIGENVALUES: lambda g: _top_share(_eigenvalues(g) ** 2),
            },
        ),
        "scores_from_svd": Key(
            lambda g: g.row_of_u * g.sigma,
            mistakes={
                common.U_FOR_SCORES: [
                    lambda g: g.row_of_u,
                    lambda g: g.row_of_u * g.sigma**2,
                    lambda g: g.row_of_u * _eigenvalues(g),
                    lambda g: g.row_of_u * np.sqrt(_eigenvalues(g)),
                ]
            },
        ),
    },
)
