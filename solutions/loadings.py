"""Model answer, cases, keys and known mistakes for `loadings`."""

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
    mistakes_in,
    series,
)
from pcagrade.maths import sampling

from . import misconceptions, reference

WEIGHTS_NOT_SQUARED = Misconception(
    "weights-not-squared",
    "Eigenvalues are mixed with the coefficients instead of their squares",
    "Multiplying a score by c multiplies its variance by what?",
    "Expand wᵀSw in the eigenbasis: each eigenvalue is weighted by a squared coefficient.",
)
ANY_BASIS_IS_PRINCIPAL = Misconception(
    "any-basis-is-principal",
    "Other directions are treated as if they were the principal ones",
    "The eigenvalues are the variances along the eigenvectors. Are these directions eigenvectors?",
    "Rotating within a subspace keeps its variance, but shares it out anew.",
)
SKEWED_BASIS = Misconception(
    "basis-not-orthonormal",
    "A basis is used as if it were orthonormal",
    "Your result changes when the same span is described by other columns. It should not.",
    "WWᵀ is a projector only if WᵀW = I; otherwise orthonormalise first.",
)


def span_variance_share(X: np.ndarray, W: np.ndarray) -> float:
    centred = X - X.mean(axis=0)
    basis = np.linalg.qr(W)[0]
    return float(np.sum((centred @ basis) ** 2) / np.sum(centred**2))


@SKEWED_BASIS
def _as_given(X: np.ndarray, W: np.ndarray) -> float:
    return float((X @ W).var(axis=0).sum() / X.var(axis=0).sum())


@SKEWED_BASIS
def _only_normalised(X: np.ndarray, W: np.ndarray) -> float:
    return _as_given(X, W / np.linalg.norm(W, axis=0))


@SKEWED_BASIS
def _false_projector(X: np.ndarray, W: np.ndarray) -> float:
    return _as_given(X, W @ W.T)


@misconceptions.NOT_CENTRED
def _uncentred(X: np.ndarray, W: np.ndarray) -> float:
    return float(np.sum((X @ np.linalg.qr(W)[0]) ** 2) / np.sum(X**2))


@misconceptions.KEPT_FOR_LOST
def _lost(X: np.ndarray, W: np.ndarray) -> float:
    return 1 - span_variance_share(X, W)


@misconceptions.NOT_DIVIDED
def _variance(X: np.ndarray, W: np.ndarray) -> float:
    return float(span_variance_share(X, W) * X.var(axis=0).sum())


@ANY_BASIS_IS_PRINCIPAL
def _top_share(X: np.ndarray, W: np.ndarray) -> float:
    variances = np.linalg.eigvalsh(np.cov(X.T))
    return float(variances[-W.shape[1] :].sum() / variances.sum())


def _data(draw: Draw) -> np.ndarray:
    d = draw.integer(4, 7)
    variances = sampling.separated_spectrum(draw.rng, d)
    return np.round(sampling.data_with_spectrum(draw.rng, draw.integer(d + 3, 40), d, variances), 2)


def _orthonormal(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    X = _data(draw)
    return X, sampling.orthonormal(draw.rng, X.shape[1], draw.integer(2, X.shape[1] - 1))


def _rotated_components(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    X = _data(draw)
    return X, reference.fit(X, 2).components @ sampling.orthonormal(draw.rng, 2, 2)


def _skewed(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    X, W = _orthonormal(draw)
    return X, np.round(np.cumsum(W * draw.rng.uniform(1.2, 3, W.shape[1]), axis=1), 2)


def _one_column(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    X, W = _skewed(draw)
    return X, W[:, :1]


def _along(given: Record, radians: float) -> float:
    return float(given.eigenvalues[:2] @ [np.cos(radians) ** 2, np.sin(radians) ** 2])


def _findings(given: Record) -> Record:
    turn = np.radians(given.degrees)
    pair = given.eigenvalues[:2].sum()
    return Record(
        cos=np.cos(turn),
        sin=np.sin(turn),
        first=_along(given, turn),
        pair=pair,
        pair_share=pair / given.eigenvalues.sum(),
    )


def _rest_of_pair(given: Record, first_rotated_variance: float) -> float | None:
    """Not from λ₁ itself: the second eigenvalue can be copied from the question."""
    rest = given.pair - first_rotated_variance
    return rest if rest > 0 and abs(first_rotated_variance / given.eigenvalues[0] - 1) > 0.01 else None


def _plot(given: Record) -> Plot:
    degrees = np.arange(0, 91, 3)
    first = np.array([_along(given, turn) for turn in np.radians(degrees)])
    lines = (
        series("along w₁", "line", first, degrees),
        series("along w₂", "line", given.pair - first, degrees),
        series("their sum", "dashed", np.full(len(degrees), given.pair), degrees),
    )
    return Plot("Turning your top two components", "angle in degrees", "variance", lines)


_IN_THE_PLANE = Bound(
    "The variance along a direction in this plane lies between λ₂ and λ₁.",
    least=lambda g: g.eigenvalues[1],
    most=lambda g: g.eigenvalues[0],
)


solution = Solution(
    {
        "first_rotated_variance": Key(
            lambda g: g.first,
            mistakes={
                WEIGHTS_NOT_SQUARED: lambda g: g.eigenvalues[:2] @ [g.cos, g.sin],
                ANY_BASIS_IS_PRINCIPAL: lambda g: g.eigenvalues[0],
                misconceptions.DEGREES_AND_RADIANS: lambda g: _along(g, g.degrees),
            },
            bounds=[_IN_THE_PLANE],
            others=lambda g: {"w₂": g.pair - g.first},
        ),
        "second_rotated_variance": Key(
            lambda g: g.pair - g.first,
            follow=_rest_of_pair,
            mistakes={
                WEIGHTS_NOT_SQUARED: lambda g: g.eigenvalues[:2] @ [-g.sin, g.cos],
                ANY_BASIS_IS_PRINCIPAL: lambda g: g.eigenvalues[1],
            },
            bounds=[_IN_THE_PLANE],
            others=lambda g: {"w₁": g.first},
        ),
        "span_variance_share": Model(
            span_variance_share,
            {
                "orthonormal columns": _orthonormal,
                "rotated principal directions": _rotated_components,
                "columns that are not perpendicular": _skewed,
                "one column that is not a unit vector": _one_column,
            },
            mistakes=mistakes_in(globals()),
        ),
        "loadings_claims": Truths(
            {
                "own-pair": lambda g: g.pair_share > g.named_percent / 100,
                "correlation": False,
                "reconstruction": True,
                "better-angle": False,
                "sign": False,
                "relative-sign": True,
                "cause": False,
                "sparse": True,
                "dense": True,
                "selection": False,
            },
            twins={
                "own-order": Exceeds(45, lambda g: g.degrees),
                "own-covariance": Exceeds(
                    lambda g: (g.eigenvalues[0] - g.eigenvalues[1]) * g.sin * g.cos, 5.8
                ),
                "own-residual": Exceeds(lambda g: g.eigenvalues[2:].sum(), 8.4, 0.03),
                "correlation": True,
                "reconstruction": True,
                "better-angle": False,
                "sign": True,
                "relative-sign": True,
                "sparse": False,
                "selection": False,
            },
            mistakes={
                "correlation": misconceptions.PERPENDICULAR_IS_UNCORRELATED,
                "sign": misconceptions.SIGN_MATTERS,
            },
            why={
                "own-pair": "They explain what the top two components do.",
                "correlation": "They covary by $(\\lambda_2 - \\lambda_1) \\sin(\\theta) \\cos(\\theta)$.",
                "reconstruction": "The two pairs span the same plane. The coordinates within it differ.",
                "better-angle": "The sum is $\\lambda_1 + \\lambda_2$ at every angle.",
                "sign": (
                    "Both are unit eigenvectors, and the scores flip along with them. In a reconstruction "
                    "the two flips cancel."
                ),
                "relative-sign": "Flipping the vector flips both loadings.",
                "cause": "It may mix several causes, and a rotated pair fits the data just as well.",
                "sparse": (
                    "Forcing loadings to zero moves a component off the optimum, but makes it easier to read."
                ),
                "dense": "Nothing in the objective favours zeros.",
                "selection": "Each score combines all the features.",
                "own-order": "Up to 45 degrees $w_1$ is the nearer to $q_1$, and beyond that $w_2$ is.",
                "own-covariance": r"It is $(\lambda_2 - \lambda_1) \sin(\theta) \cos(\theta)$.",
                "own-residual": (
                    r"That is the plane of $q_1$ and $q_2$, so the error is $\lambda_3 + \lambda_4$."
                ),
            },
            hints={
                "own-pair": "Add the two variances, and compare them with the total of all four eigenvalues.",
                "correlation": "The covariance of the two scores is w₁ᵀSw₂. Work it out for your angle.",
                "reconstruction": "Which plane do w₁ and w₂ span?",
                "better-angle": "Add the two variances with θ left as a letter.",
                "sign": "Is −q₁ a unit eigenvector too? What is the variance along it?",
                "relative-sign": "Flip the vector (0.6, −0.8), and compare the signs of its entries again.",
                "cause": "Suppose that two causes move the same features. Could PCA keep them apart?",
                "sparse": (
                    "The first component already has the most variance. What must happen if zeros are forced "
                    "into it?"
                ),
                "dense": "Does anything in what PCA maximises reward a loading of exactly 0?",
                "selection": "Write out the formula for one score. How many features does it use?",
                "own-order": "Which of the two is nearer to q₁ at your angle?",
                "own-covariance": "The covariance of the two scores is w₁ᵀSw₂. Work it out for your angle.",
                "own-residual": "Which plane do w₁ and w₂ span, and which components lie outside it?",
            },
        ),
    },
    working=_findings,
    fair=lambda g: abs(g.pair_share - g.named_percent / 100) > 0.004,
    plot=_plot,
    edition=2,
)
