"""Keys and known mistakes for `centring`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Record, Solution, Truths
from pcagrade.maths.arrays import Array
from pcagrade.maths.compare import direction_gap

from . import misconceptions, reference


def _findings(given: Record) -> Record:
    fitted = reference.fit(given.X)
    moments, directions = np.linalg.eigh(given.X.T @ given.X / len(given.X))
    u = directions[:, -1] * np.sign(directions[:, -1] @ fitted.mean)
    return Record(
        u=u,
        weakest=directions[:, 0],
        moment=moments[-1],
        along_u=(given.X @ u).var(),
        mean=fitted.mean,
        component=fitted.components[:, 0],
        variances=fitted.variances,
        degrees_to_mean=np.degrees(np.arcsin(direction_gap(u, fitted.mean))),
        degrees_to_component=np.degrees(np.arcsin(min(direction_gap(u, fitted.components[:, 0]), 1))),
    )


def _variance_from_direction(given: Record, uncentred_direction: Array) -> float:
    return float((given.X @ uncentred_direction).var() / (uncentred_direction @ uncentred_direction))


def _efficiency_from_variance(given: Record, uncentred_direction_variance: float) -> float | None:
    efficiency = uncentred_direction_variance / given.variances[0]
    return efficiency if efficiency < 0.98 else None


solution = Solution(
    {
        "uncentred_direction": Key(
            lambda g: g.u,
            mistakes={
                Misconception(
                    "centred-anyway",
                    "The data is centred where the uncentred result is asked for",
                    "Some routines subtract the mean without being asked. Check whether yours does.",
                    "`np.cov` and scikit-learn's `PCA` both centre; the uncentred matrix has to be formed "
                    "by hand.",
                ): lambda g: g.component,
                misconceptions.SMALLEST_FIRST: lambda g: g.weakest,
            },
        ),
        "uncentred_direction_variance": Key(
            lambda g: g.along_u,
            follow=_variance_from_direction,
            mistakes={
                misconceptions.NOT_CENTRED: lambda g: g.moment,
                misconceptions.NO_DIVISOR: lambda g: g.along_u * len(g.X),
                misconceptions.OTHER_DIVISOR: lambda g: g.along_u * len(g.X) / (len(g.X) - 1),
            },
            bounds=[
                Bound(
                    "No direction has more variance than the first principal component.",
                    most=lambda g: g.variances[0],
                )
            ],
            others=lambda g: {"the first principal component in place of u": g.variances[0]},
            hints={
                misconceptions.NOT_CENTRED: (
                    "The eigenvalue of M is the mean square of the projections. Is their mean 0?"
                )
            },
        ),
        "uncentred_efficiency": Key(
            lambda g: g.along_u / g.variances[0],
            follow=_efficiency_from_variance,
            mistakes={
                misconceptions.NOT_CENTRED: lambda g: g.along_u / g.moment,
                misconceptions.OTHER_DIVISOR: lambda g: (
                    g.along_u / g.variances[0] * (len(g.X) - 1) / len(g.X)
                ),
            },
            others=lambda g: {"a share of the total variance": g.along_u / g.variances.sum()},
            hints={
                misconceptions.NOT_CENTRED: (
                    "The top eigenvalue of M includes the mean's distance from the origin. Is it a variance?"
                ),
                misconceptions.OTHER_DIVISOR: (
                    "Use the same divisor for both variances. `np.cov` and `np.var` differ by default."
                ),
            },
        ),
        "centring_claims": Truths(
            {
                "shift-covariance": True,
                "shift-moments": False,
                "identity": True,
                "row-means": False,
                "any-mean": False,
                "scores": True,
                "new-rows": False,
                "order": True,
                "own-mean": True,
                "own-component": False,
            },
            twins={
                "own-angle": Exceeds(lambda g: g.degrees_to_component, 66, 0.01),
                "own-shifted": Exceeds(lambda g: g.variances[0], 14, 0.03),
                "own-trace": Exceeds(lambda g: 1 + g.mean @ g.mean / g.variances.sum(), 86),
                "own-moments": Exceeds(lambda g: np.sum((g.mean + 1) ** 2), lambda g: g.mean @ g.mean, 0.001),
                "shift-covariance": True,
                "identity": False,
                "row-means": False,
                "any-mean": False,
                "scores": True,
                "new-rows": False,
                "order": True,
            },
            mistakes={
                "shift-covariance": misconceptions.NOT_CENTRED,
                "row-means": misconceptions.WRONG_AXIS,
                "new-rows": misconceptions.OWN_MEAN,
            },
            why={
                "shift-covariance": (
                    "The shift moves the mean too, so $X_c$ does not change. $M$ is built from $X$ itself, "
                    "and does."
                ),
                "shift-moments": "The trace of $M$ is that of $S$ plus the squared length of the mean.",
                "identity": (
                    r"Expand $X = X_c + 1 m^\top$; the cross terms vanish because $X_c$ is centred. That "
                    r"leaves $S + m m^\top$."
                ),
                "row-means": "It is the columns that have to average zero.",
                "any-mean": "The mean wins only when its squared length is large beside $\\lambda_1$.",
                "scores": (
                    "A score is a linear function of a centred row. So their mean is 0, while their "
                    "variance is the eigenvalue."
                ),
                "new-rows": "The mean is part of the fit, so new rows lose the training mean.",
                "order": "$w^\\top M w = w^\\top S w + (w^\\top m)^2$ for every $w$.",
                "own-mean": "They are less than a degree apart.",
                "own-component": "$u$ follows the mean, which has nothing to do with the spread.",
                "own-angle": (
                    "$u$ follows the mean, so the angle is whatever the mean happens to make with the "
                    "component."
                ),
                "own-shifted": (
                    "The shift moves the mean too, so the eigenvalue is the one that $S$ had before."
                ),
                "own-trace": "The trace of $M$ is that of $S$ plus the squared length of the mean.",
                "own-moments": (
                    "Only the squared length of the mean changes, and the shift can take the mean either way."
                ),
            },
            hints={
                "shift-covariance": (
                    "What happens to the mean when every entry grows by the same amount, and so to the "
                    "centred data?"
                ),
                "shift-moments": (
                    "The trace of M is the mean squared length of the rows. Does moving the cloud change "
                    "that?"
                ),
                "identity": (
                    "Write each row as its centred part plus the mean, and multiply out. What becomes of the "
                    "cross terms?"
                ),
                "row-means": "Try it on a table with two rows, and then look at the mean of each column.",
                "any-mean": (
                    "Picture a long cloud whose mean is a hair's breadth from the origin. How much can M "
                    "differ from S?"
                ),
                "scores": "A score is a linear function of a centred row. What do the centred rows average?",
                "new-rows": "Suppose that just one new row arrives. What would its score be?",
                "order": "Compare the mean square of a set of projections with their variance.",
                "own-mean": "Scale the mean to length 1, and work out its angle with your u.",
                "own-component": "Find the top eigenvector of S, and work out its angle with your u.",
                "own-angle": "Find the top eigenvector of S, and work out its angle with your u.",
                "own-shifted": "What happens to the centred data when every entry grows by the same amount?",
                "own-trace": "Add up the diagonal of each matrix, and divide.",
                "own-moments": (
                    "The trace of M is the mean squared length of the rows. Does the shift take your cloud "
                    "towards the origin?"
                ),
            },
        ),
    },
    working=_findings,
    # The statements name angles from 3° to 15°.
    fair=lambda g: g.degrees_to_mean < 1 and g.degrees_to_component > 25,
    edition=2,
)
