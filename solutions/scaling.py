"""Keys and known mistakes for `scaling`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Record, Solution, Truths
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


_STRONGEST = Bound("The strongest of four components holds at least a quarter of the variance.", least=0.25)


solution = Solution(
    {
        "mixed_units_leftover": Key(
            lambda g: 1 - _share(g.as_recorded),
            mistakes={
                misconceptions.KEPT_FOR_LOST: lambda g: _share(g.as_recorded),
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: 1 - _share(np.sqrt(g.as_recorded)),
                misconceptions.STANDARDISED: lambda g: 1 - _share(g.standardised),
            },
            others=lambda g: {
                "the table in metres": 1 - _share(g.in_metres),
                "the second component alone": g.as_recorded[1] / g.as_recorded.sum(),
            },
            remark=lambda g, share: (
                "The share is small, but not 0: the other columns vary too." if share == 0 else None
            ),
        ),
        "share_in_metres": Key(
            lambda g: _share(g.in_metres),
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: _share(g.as_recorded),
                misconceptions.NOT_CENTRED: lambda g: _share(_uncentred(g.metres)),
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: _share(np.sqrt(g.in_metres)),
                misconceptions.STANDARDISED: lambda g: _share(g.standardised),
            },
            bounds=[_STRONGEST],
            hints={
                misconceptions.UNITS_IGNORED: (
                    "This is the share for the table as recorded. Did your conversion reach the table that "
                    "you gave to PCA?"
                )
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
            bounds=[_STRONGEST],
            others=lambda g: {"the table in metres, not standardised": _share(g.in_metres)},
            hints={
                misconceptions.UNITS_IGNORED: (
                    "This is the share for the table as recorded. Did you give PCA the standardised one?"
                ),
                misconceptions.DIVIDES_BY_VARIANCE: (
                    "Print the standard deviation of each column after you scale it. Is it 1?"
                ),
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
            twins={
                "own-factor": Exceeds(lambda g: 100 * g.metres[:, g.named_column].var(), 7, 0.04),
                "own-correlation": Exceeds(lambda g: abs(np.corrcoef(g.X.T)[0, 1]), 0.43, 0.04),
                "own-all": Exceeds(lambda g: 100 * g.in_metres[:2].sum() / g.in_metres.sum(), 93, 0.003),
                "factor": True,
                "own-trace": False,
                "either-unit": True,
                "all-columns": True,
                "pixels": False,
                "correlation": False,
                "equal-shares": True,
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
                "factor": "A variance grows with the square of the factor. A standard deviation is its root.",
                "own-entry": "The first component is almost exactly the axis of the column in millimetres.",
                "own-trace": "Each standardised feature adds 1 to the trace.",
                "either-unit": (
                    "A column and its standard deviation change by the same factor. So the unit drops out "
                    "when you standardise, and only then."
                ),
                "unit-vectors": "Rescaling a feature changes the covariance, and so its eigenvectors.",
                "all-columns": (
                    "If all the columns grow alike, so does every eigenvalue. One column that grows alone "
                    "gains on the rest."
                ),
                "pixels": (
                    "It ends with as much variance as any other, which is why features with one shared "
                    "unit are often best left as they are."
                ),
                "always": (
                    "With a shared unit, the differences in spread are information, and it erases them."
                ),
                "correlation": "The covariance of standardised features is their correlation.",
                "equal-shares": (
                    "The features get equal variances, but correlations still favour some directions."
                ),
                "own-factor": "Its variance in metres is multiplied by 100.",
                "own-correlation": (
                    "It is the correlation of the two columns, which standardising does not remove."
                ),
                "own-all": (
                    "Every eigenvalue grows by the same factor, so the share is that of the table in metres."
                ),
            },
            hints={
                "factor": "If a length is in metres, what is the unit of its variance?",
                "own-entry": (
                    "Print the first component of the table as recorded, beside each column's variance."
                ),
                "own-trace": (
                    "The eigenvalues add up to the trace. What is on the diagonal after standardising?"
                ),
                "either-unit": (
                    "What does a change of unit do to a column, and what to its standard deviation?"
                ),
                "unit-vectors": "Compare your first component as recorded with the one in metres.",
                "all-columns": "What happens to each eigenvalue, and what to their total?",
                "pixels": "What variance does every column have after standardising, whatever it had before?",
                "always": (
                    "Think of a sensor that barely moves, beside one that carries the signal, both in volts."
                ),
                "correlation": "Write out the covariance of two standardised features.",
                "equal-shares": "Look at your own first share after standardising. Is it a quarter?",
                "own-factor": "Convert, multiply that column, and print its variance.",
                "own-correlation": (
                    "Standardising fixes the diagonal of the covariance. Print the rest of it."
                ),
                "own-all": "What happens to each eigenvalue, and what to their total?",
            },
        ),
    },
    working=_findings,
    edition=2,
)
