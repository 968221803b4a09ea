"""Keys and known mistakes for `conditioning`."""

import numpy as np

from pcagrade.authoring import Key, Misconception, Plot, Record, Solution, Truths, series

from . import misconceptions, reference

_LOST_BELOW = 1e-16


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
        ),
        "covariance_condition_number": Key(
            lambda g: g.condition**2,
            follow=_squared,
            mistakes={
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: g.condition,
                misconceptions.SQUARED_EIGENVALUES: lambda g: g.condition**4,
            },
        ),
        "directions_lost": Key(
            lambda g: g.lost,
            mistakes={
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: 0,
                misconceptions.KEPT_FOR_LOST: lambda g: len(g.ratios) - g.lost,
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
            mistakes={"better-solver": misconceptions.SQUARED_CONDITION},
            why={
                "exact": "$S = V \\Sigma^2 V^\\top / n$, so the routes differ only in rounding.",
                "negative": (
                    "Rounding moves each eigenvalue by about $10^{-16} \\lambda_1$, in either direction."
                ),
                "better-solver": "The digits went when $S$ was formed, and no solver can bring them back.",
                "strongest": (
                    "The error is about $10^{-16} \\lambda_1$, which only the smallest eigenvalues feel."
                ),
                "rescaling": "All the singular values grow alike, so their ratio stays.",
                "divisor": "The divisor cancels in a ratio of eigenvalues.",
                "squaring": "The exponent doubles, not the number.",
                "tall": "On tall data the SVD is chosen for accuracy, not for speed.",
                "benign": "$\\kappa(S) = 10^4$ costs about 4 of the 16 digits.",
                "warning": "It returns plausible small numbers without complaint.",
            },
        ),
    },
    working=_findings,
    fair=lambda g: np.abs(np.log10(g.ratios / _LOST_BELOW)).min() > 1,
    plot=_plot,
)
