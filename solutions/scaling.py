"""Keys and known mistakes for `scaling`."""

import numpy as np

from pcagrade.authoring import Key, Misconception, Record, Solution, Truths
from pcagrade.exercises.scaling import MILLIMETRES_PER_METRE
from pcagrade.maths.arrays import Array

from . import misconceptions, reference


def _findings(given: Record) -> Record:
    metres = given.X.copy()
    metres[:, given.column] /= MILLIMETRES_PER_METRE
    return Record(
        metres=metres,
        as_recorded=reference.fit(given.X).variances,
        in_metres=reference.fit(metres).variances,
        standardised=reference.fit(metres / metres.std(axis=0)).variances,
    )


def _share(variances: Array) -> float:
    return float(variances[0] / variances.sum())


def _uncentred(X: Array) -> Array:
    return np.asarray(np.linalg.svd(X, compute_uv=False) ** 2)


def _over_variances(X: Array) -> Array:
    return reference.fit(X / X.var(axis=0)).variances


solution = Solution(
    {
        "mixed_units_leftover": Key(
            lambda g: 1 - _share(g.as_recorded),
            mistakes={
                misconceptions.KEPT_FOR_LOST: lambda g: _share(g.as_recorded),
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: 1 - _share(np.sqrt(g.as_recorded)),
                misconceptions.STANDARDISED: lambda g: 1 - _share(g.standardised),
            },
        ),
        "share_in_metres": Key(
            lambda g: _share(g.in_metres),
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: _share(g.as_recorded),
                misconceptions.NOT_CENTRED: lambda g: _share(_uncentred(g.metres)),
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: _share(np.sqrt(g.in_metres)),
                misconceptions.STANDARDISED: lambda g: _share(g.standardised),
            },
        ),
        "share_when_standardised": Key(
            lambda g: _share(g.standardised),
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: _share(g.as_recorded),
                misconceptions.NOT_CENTRED: lambda g: _share(_uncentred(g.X / g.X.std(axis=0))),
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: _share(np.sqrt(g.standardised)),
                misconceptions.DIVIDES_BY_VARIANCE: lambda g: _share(_over_variances(g.X)),
                misconceptions.PER_FEATURE: lambda g: 1 / g.X.shape[1],
            },
        ),
        "scaling_claims": Truths(
            {
                "factor": False,
                "own-entry": lambda g: g.named_column == g.column,
                "own-trace": lambda g: g.named_trace == g.X.shape[1],
                "either-unit": True,
                "unit-vectors": False,
                "all-columns": True,
                "pixels": True,
                "always": False,
                "correlation": True,
                "equal-shares": False,
            },
            mistakes={
                "factor": Misconception(
                    "variance-scales-linearly",
                    "Variance is taken to grow in proportion to the scale",
                    "If a length is in metres, what is the unit of its variance?",
                    "Var(cx) = c² Var(x).",
                ),
                "unit-vectors": misconceptions.UNITS_IGNORED,
                "equal-shares": misconceptions.PER_FEATURE,
            },
            why={
                "factor": "A variance grows with the square of the factor.",
                "own-entry": "The first component is almost exactly the axis of the column in millimetres.",
                "own-trace": "Each standardised feature adds 1 to the trace.",
                "either-unit": "A column and its standard deviation change by the same factor.",
                "unit-vectors": "Rescaling a feature changes the covariance, and so its eigenvectors.",
                "all-columns": "Every eigenvalue grows by the same factor.",
                "pixels": "That is why features with one shared unit are often best left as they are.",
                "always": (
                    "With a shared unit, the differences in spread are information, and it erases them."
                ),
                "correlation": "The covariance of standardised features is their correlation.",
                "equal-shares": (
                    "The features get equal variances, but correlations still favour some directions."
                ),
            },
        ),
    },
    working=_findings,
)
