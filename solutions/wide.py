"""Model answer, cases, keys and known mistakes for `wide`."""

import numpy as np

from pcagrade.authoring import (
    Bound,
    Draw,
    Exceeds,
    Key,
    Misconception,
    Model,
    Record,
    Solution,
    Truths,
    mistakes_in,
    scree_plot,
)
from pcagrade.maths import sampling

from . import misconceptions, reference

RANK_IS_WIDTH = Misconception(
    "rank-is-feature-count",
    "The covariance is taken to have full rank",
    "How many dimensions can two points span? And three?",
    "n centred rows span at most n − 1 dimensions, however many features they have.",
)


def directions_from_gram(X: np.ndarray, U: np.ndarray) -> np.ndarray:
    lifted = (X - X.mean(axis=0)).T @ U
    return np.asarray(lifted / np.linalg.norm(lifted, axis=0))


@misconceptions.GRAM_NOT_NORMALISED
def _not_normalised(X: np.ndarray, U: np.ndarray) -> np.ndarray:
    return np.asarray((X - X.mean(axis=0)).T @ U)


@misconceptions.ROWS_NORMALISED
def _rows_normalised(X: np.ndarray, U: np.ndarray) -> np.ndarray:
    lifted = _not_normalised(X, U)
    return np.asarray(lifted / np.linalg.norm(lifted, axis=1, keepdims=True))


def _case(draw: Draw, n: int, k: int) -> tuple[np.ndarray, np.ndarray]:
    variances = sampling.separated_spectrum(draw.rng, n - 1)
    X = np.round(sampling.data_with_spectrum(draw.rng, n, n + draw.integer(2, 30), variances), 2)
    return X, np.linalg.svd(X - X.mean(axis=0))[0][:, :k]


def _ordinary(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    n = draw.integer(4, 9)
    return _case(draw, n, draw.integer(2, n - 2))


def _every_direction(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    n = draw.integer(4, 9)
    return _case(draw, n, n - 1)


def _findings(given: Record) -> Record:
    n, d = given.X.shape
    variances = reference.fit(given.X).variances
    return Record(n=n, d=d, variances=variances, top=variances[0])


solution = Solution(
    {
        "nonzero_eigenvalue_count": Key(
            lambda g: g.n - 1,
            mistakes={misconceptions.NOT_CENTRED: lambda g: g.n, RANK_IS_WIDTH: lambda g: g.d},
            bounds=[Bound("The rows cannot span more dimensions than there are rows.", most=lambda g: g.n)],
            hints={misconceptions.NOT_CENTRED: "Centred rows add up to zero. Can they all be independent?"},
        ),
        "wide_top_variance": Key(
            lambda g: g.top,
            mistakes={
                misconceptions.NO_DIVISOR: lambda g: g.top * g.n,
                misconceptions.NOT_CENTRED: lambda g: np.linalg.norm(g.X, 2) ** 2 / g.n,
                misconceptions.SIGMA_FOR_LAMBDA: [
                    lambda g: np.sqrt(g.top * g.n),
                    lambda g: np.sqrt(g.top / g.n),
                ],
                misconceptions.WRONG_DIVISOR: lambda g: g.top * g.n / g.d,
                misconceptions.OTHER_DIVISOR: lambda g: g.top * g.n / (g.n - 1),
            },
            bounds=[
                Bound("One eigenvalue cannot exceed the total variance.", most=lambda g: g.variances.sum())
            ],
        ),
        "directions_from_gram": Model(
            directions_from_gram,
            {
                "ordinary data": _ordinary,
                "k = 1": lambda draw: _case(draw, draw.integer(4, 9), 1),
                "k = n − 1": _every_direction,
            },
            mistakes=mistakes_in(globals()),
        ),
        "wide_claims": Truths(
            {
                "inverse": False,
                "shared": True,
                "same-vectors": False,
                "own-exact": lambda g: g.named_count >= g.n - 1,
                "new-row": False,
                "cost": True,
                "evidence": False,
                "scores": True,
                "span": True,
                "own-storage": False,
            },
            twins={
                "own-size": Exceeds(lambda g: (g.d / g.n) ** 2, 150),
                "own-gram-trace": Exceeds(lambda g: g.n * g.variances.sum(), 72000),
                "own-zeros": Exceeds(lambda g: g.d - g.n + 1, 180),
                "inverse": False,
                "shared": False,
                "same-vectors": True,
                "new-row": True,
                "cost": False,
                "evidence": True,
                "span": False,
            },
            mistakes={
                "inverse": RANK_IS_WIDTH,
                "same-vectors": Misconception(
                    "gram-vectors-as-directions",
                    "The Gram matrix's eigenvectors are taken for the directions",
                    "Count the entries of such a vector. How many does a direction among the features need?",
                    "Eigenvectors of XXᵀ are scaled scores; Xᵀ maps them to directions.",
                ),
            },
            why={
                "inverse": "Most of its eigenvalues are zero.",
                "shared": (
                    "Both have the squared singular values of $X_c$. The larger matrix has more zeros "
                    "besides."
                ),
                "same-vectors": (
                    "An eigenvector of $G$ has $n$ entries, one score for each row, and a direction needs "
                    "$d$."
                ),
                "own-exact": "That takes all $n - 1$ components with non-zero variance.",
                "new-row": "A new row has a part outside the span of the few training rows.",
                "cost": "The SVD's cost is quadratic only in the smaller of the two sizes.",
                "evidence": "Any $n$ rows fit in $n - 1$ dimensions, even pure noise.",
                "scores": "They are $U \\Sigma$, and $G = U \\Sigma^2 U^\\top$.",
                "span": r"$v = X_c^\top u / \sigma$ is a combination of the rows.",
                "own-storage": "$G$ has $n^2$ entries and $S$ has $d^2$.",
                "own-size": "$G$ has $n^2$ entries and $S$ has $d^2$.",
                "own-gram-trace": (
                    "It is the sum of the squares of all the entries of $X_c$, which is $n$ times the "
                    "trace of $S$."
                ),
                "own-zeros": "Of the $d$ eigenvalues, only $n - 1$ are not zero.",
            },
            hints={
                "inverse": "A matrix has an inverse only if no eigenvalue is 0. How many of yours are?",
                "shared": "Put the SVD of the centred data into both products.",
                "same-vectors": (
                    "Count the entries of such a vector. How many does a direction among the features need?"
                ),
                "own-exact": "Compare that number with the number of eigenvalues that are not zero.",
                "new-row": (
                    "A new row has noise in every feature. Does it lie in the span of the few old ones?"
                ),
                "cost": "Count the multiplications that it takes to form G, and to form S.",
                "evidence": (
                    "Draw that many rows of pure noise. How many components hold all of their variance?"
                ),
                "scores": "Write both the scores and G in terms of the SVD.",
                "span": (
                    "Do the centred rows have any variance along a direction that is perpendicular to them "
                    "all?"
                ),
                "own-storage": "Write down the shape of each matrix.",
                "own-size": "Write down the shape of each matrix.",
                "own-gram-trace": "Centre the columns, and add up the squared lengths of the rows.",
                "own-zeros": (
                    "How many eigenvalues does S have in all, and how many dimensions do the centred rows "
                    "span?"
                ),
            },
        ),
    },
    working=_findings,
    plot=lambda g: scree_plot(g.variances, "Your first n eigenvalues; all later ones are zero too"),
    edition=2,
)
