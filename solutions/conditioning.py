"""Keys and known mistakes for `conditioning`."""

import numpy as np

from pcagrade.authoring import Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series

from . import misconceptions, reference

_LOST_BELOW = 1e-16
_LIMIT_OF_ROUNDING = "This is too low, and about what forming S in float64 gives: rounding hides the rest."


def _findings(given: Record) -> Record:
    variances = reference.fit(given.X).variances
    ratios = variances / variances[0]
    return Record(
        singular_values=np.sqrt(len(given.X) * variances),
        ratios=ratios,
        condition=ratios[-1] ** -0.5,
        lost=int((ratios < _LOST_BELOW).sum()),
    )


def _squared(_: Record, data_condition_number: float) -> float:
    return data_condition_number**2


def _plot(given: Record) -> Plot:
    lines = (
        series("your eigenvalues", "points", np.log10(given.ratios)),
        series("lost below here", "dashed", np.full(len(given.ratios), np.log10(_LOST_BELOW))),
    )
    return Plot("Your spectrum, against the largest eigenvalue", "component", "log₁₀ of the ratio", lines)


def _about_the_count(given: Record, count: int) -> str | None:
    noise = "This is too low. If you took the eigenvalues from S, rounding has lifted the faintest ones."
    return noise if count < given.lost else None


solution = Solution(
    {
        "data_condition_number": Key(
            lambda g: g.condition,
            mistakes={
                misconceptions.NOT_CENTRED: lambda g: np.linalg.cond(g.X),
                Misconception(
                    "variance-ratio-for-condition",
                    "The covariance's condition number is given for the data's",
                    "The question compares singular values of the data. Did you divide lengths or variances?",
                    "κ(X) is a ratio of singular values; the ratio of eigenvalues is its square.",
                ): lambda g: g.condition**2,
            },
            remark=lambda g, value: _LIMIT_OF_ROUNDING if 1e7 < value < min(2e9, g.condition) else None,
            hints={
                misconceptions.NOT_CENTRED: (
                    "The question is about the centred data. A large mean adds a large singular value of its "
                    "own."
                )
            },
        ),
        "covariance_condition_number": Key(
            lambda g: g.condition**2,
            follow=_squared,
            mistakes={
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: g.condition,
                misconceptions.SQUARED_EIGENVALUES: lambda g: g.condition**4,
            },
            remark=lambda g, value: _LIMIT_OF_ROUNDING if 1e14 < value < min(4e18, g.condition**2) else None,
        ),
        "directions_lost": Key(
            lambda g: g.lost,
            mistakes={
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: 0,
                misconceptions.KEPT_FOR_LOST: lambda g: len(g.ratios) - g.lost,
            },
            remark=_about_the_count,
            hints={
                misconceptions.SIGMA_FOR_LAMBDA: (
                    "The threshold applies to eigenvalues of S. Did you hold singular values against it?"
                ),
                misconceptions.KEPT_FOR_LOST: (
                    "Did you count the eigenvalues above the threshold, or those below it?"
                ),
            },
        ),
        "conditioning_claims": Truths(
            {
                "exact": True,
                "negative": True,
                "better-solver": False,
                "strongest": False,
                "rescaling": False,
                "divisor": True,
                "squaring": False,
                "tall": True,
                "benign": True,
                "warning": False,
            },
            twins={
                "own-single": Exceeds(lambda g: g.ratios[2], 1e-7, 0.5),
                "own-rescaled": Exceeds(lambda g: g.condition / 1e10, 2.6),
                "own-top-two": Exceeds(lambda g: 1 / g.ratios[1], 5400, 0.05),
                "own-strongest": Exceeds(lambda g: g.singular_values[0] ** 2 / len(g.X), 0.5, 0.05),
                "exact": True,
                "negative": False,
                "better-solver": True,
                "strongest": False,
                "divisor": True,
                "squaring": False,
                "tall": False,
                "warning": True,
            },
            mistakes={"better-solver": misconceptions.SQUARED_CONDITION},
            why={
                "exact": (
                    r"$S = V \Sigma^2 V^\top / n$, so the routes differ only in rounding. The columns of "
                    "$V$ are the right singular vectors."
                ),
                "negative": (
                    r"Rounding moves each eigenvalue by about $10^{-16} \lambda_1$, in either direction. An "
                    "SVD returns only sizes, with no sign."
                ),
                "better-solver": (
                    "The digits went when $S$ was formed, and no solver can bring them back. $X_c$ still "
                    "has them."
                ),
                "strongest": (
                    "The error is about $10^{-16} \\lambda_1$, which only the smallest eigenvalues feel."
                ),
                "rescaling": "All the singular values grow alike, so their ratio stays.",
                "divisor": "The divisor cancels in a ratio of eigenvalues.",
                "squaring": "The exponent doubles, not the number.",
                "tall": (
                    "Like forming $S$, it is quadratic only in $d$. On tall data the SVD is chosen for "
                    "accuracy, not for speed."
                ),
                "benign": "$\\kappa(S) = 10^4$ costs about 4 of the 16 digits.",
                "warning": "It returns plausible small numbers without complaint.",
                "own-single": r"Compare $(\sigma_3 / \sigma_1)^2$ with $10^{-7}$.",
                "own-rescaled": "All the singular values grow alike, so their ratio is what it was.",
                "own-top-two": r"It is $\lambda_1 / \lambda_2 = (\sigma_1 / \sigma_2)^2$.",
                "own-strongest": (
                    r"Rounding hardly touches the largest eigenvalue, so both routes give $\sigma_1^2 / n$."
                ),
            },
            hints={
                "exact": "Put the SVD of the centred data into the formula for S.",
                "negative": "Print `np.linalg.eigvalsh` of your own S, and look at the smallest values.",
                "better-solver": (
                    "At which step are the digits lost: when S is formed, or when it is decomposed?"
                ),
                "strongest": (
                    "Compare the largest eigenvalue from the two routes. How large is a rounding error "
                    "beside it?"
                ),
                "rescaling": "What happens to the largest singular value, and what to the smallest?",
                "divisor": "Write the ratio of two eigenvalues with the divisor in each.",
                "squaring": (
                    "Write the largest and smallest eigenvalues of S in terms of singular values, and divide."
                ),
                "tall": "Count the entries of S, and the multiplications that each one takes.",
                "benign": "Work out the condition number of S, and how many of the 16 digits it costs.",
                "warning": "You ran that route on your own data. What did NumPy say?",
                "own-single": (
                    "The threshold applies to eigenvalues of S. Get the third and the first from the "
                    "singular values."
                ),
                "own-rescaled": "What happens to the largest singular value, and what to the smallest?",
                "own-top-two": (
                    "That covariance is diagonal. What is on its diagonal, in terms of singular values?"
                ),
                "own-strongest": "Print the largest eigenvalue from each of the two routes.",
            },
        ),
    },
    working=_findings,
    fair=lambda g: np.abs(np.log10(g.ratios / _LOST_BELOW)).min() > 1,
    plot=_plot,
    edition=2,
)
