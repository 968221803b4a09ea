"""Keys and known mistakes for `outlier`."""

import numpy as np

from pcagrade.authoring import Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series
from pcagrade.maths.arrays import Array

from . import misconceptions, reference

STALE_MEAN = Misconception(
    "mean-not-refitted",
    "The mean is not fitted again after the rows change",
    "An outlier pulls the mean as well. About which point is your variance measured?",
    "Adding or removing a row changes the mean, so centre again.",
)
OUTLIERS_AVERAGE_OUT = Misconception(
    "outliers-average-out",
    "One row is taken to be too few to matter",
    "A row's weight in the variance grows with its distance. Is there any limit to it?",
    "Drag one point away from a cloud and watch PC1 follow it.",
)


def _degrees_between(first: Array, second: Array) -> float:
    return float(np.degrees(np.arccos(np.minimum(np.abs(first @ second), 1))))


def _findings(given: Record) -> Record:
    fitted = reference.fit(given.X)
    distances = np.linalg.norm(given.X - fitted.mean, axis=1)
    row = int(distances.argmax())
    others = np.delete(given.X, row, axis=0)
    clean = reference.fit(others)
    stale_direction = np.linalg.svd(others - fitted.mean, full_matrices=False)[2][0]
    return Record(
        row=row,
        distances=np.sort(distances)[::-1],
        fitted=fitted,
        clean=clean,
        share=fitted.variances[0] / fitted.variances.sum(),
        swing=_degrees_between(fitted.components[:, 0], clean.components[:, 0]),
        stale_swing=_degrees_between(fitted.components[:, 0], stale_direction),
        variance_gap=given.cloud_variances[0] - given.cloud_variances[1],
    )


def _errors(given: Record) -> Array:
    """Each row's squared distance from the first component."""
    return np.asarray(np.sum(given.fitted.scores(given.X)[:, 1:] ** 2, axis=1))


def _plot(given: Record) -> Plot:
    """In the plane of the two first components, where the angle between them shows at its true size."""
    before, after = given.clean.components[:, 0], given.fitted.components[:, 0]
    across = after - before * (before @ after)
    plane = np.column_stack([before, across / np.linalg.norm(across)])
    points = (given.X - given.clean.mean) @ plane
    signs = np.sign(points[given.row])
    points, tip = points * signs, np.abs(after @ plane) * given.distances[0]
    lines = (
        series("rows", "points", points[:, 1], points[:, 0]),
        series("PC1 with the outlier", "line", [0, tip[1]], [0, tip[0]]),
        series("PC1 without it", "dashed", [0, 0], [0, given.distances[0]]),
    )
    return Plot("Your data", "along PC1 without the outlier", "across it", lines, equal_axes=True)


def _about_the_row(given: Record, row: int) -> str:
    if row == np.linalg.norm(given.X, axis=1).argmax():
        return "That row is the farthest from the origin, but not from the mean."
    farther = np.linalg.norm(given.X[row] - given.fitted.mean) < given.distances * (1 - 1e-9)
    return f"By distance from the mean, that row is number {farther.sum() + 1} of {len(given.X)}."


def _about_the_takeover(given: Record, t: float) -> str:
    if t * t < (given.cloud_rows + 1) * given.variance_gap:
        return "With the point there, the first axis still has more variance than the second."
    return "The second axis takes over before the point is that far out."


solution = Solution(
    {
        "outlier_row_index": Key(
            lambda g: g.row,
            mistakes={
                Misconception(
                    "counts-from-one",
                    "A count is given where a position in an array is asked for",
                    "Print the row at the index that you gave. Is it the one that you meant?",
                    "The first row is `X[0]`.",
                ): lambda g: g.row + 1
            },
            remark=_about_the_row,
        ),
        "outlier_swing_degrees": Key(
            lambda g: g.swing,
            mistakes={
                misconceptions.DEGREES_AND_RADIANS: lambda g: np.radians(g.swing),
                misconceptions.SIGN_MATTERS: lambda g: 180 - g.swing,
                STALE_MEAN: lambda g: g.stale_swing if abs(g.stale_swing / g.swing - 1) > 0.016 else None,
            },
            builds_on=["outlier_row_index"],
            hints={
                misconceptions.SIGN_MATTERS: (
                    "A component and its negative are the same line. Which of the two angles between lines "
                    "is asked for?"
                )
            },
        ),
        "takeover_distance": Key(
            lambda g: np.sqrt((g.cloud_rows + 1) * g.variance_gap),
            mistakes={
                STALE_MEAN: lambda g: np.sqrt(g.cloud_rows * g.variance_gap),
                misconceptions.NOT_ROOTED: lambda g: (g.cloud_rows + 1) * g.variance_gap,
                misconceptions.NO_DIVISOR: lambda g: np.sqrt(g.variance_gap),
            },
            remark=_about_the_takeover,
            hints={
                misconceptions.NO_DIVISOR: (
                    "The new point is one among many. How much of its squared distance reaches the variance?"
                ),
                misconceptions.NOT_ROOTED: "Your equation gives t². The question asks for t.",
            },
        ),
        "outlier_claims": Truths(
            {
                "square": True,
                "own-share": lambda g: g.share > g.named_percent / 100,
                "one-row": False,
                "centring": False,
                "standardising": False,
                "robust": True,
                "masking": True,
                "large-share": False,
                "scores": True,
                "route": False,
            },
            twins={
                "own-part": Exceeds(lambda g: 100 * g.distances[0] ** 2 / np.sum(g.distances**2), 78, 0.01),
                "own-masking": Exceeds(lambda g: _errors(g)[g.row], lambda g: _errors(g).mean(), 0.05),
                "own-clean": Exceeds(
                    lambda g: 100 * g.clean.variances[0] / g.clean.variances.sum(), 73, 0.005
                ),
                "square": True,
                "one-row": False,
                "centring": True,
                "standardising": True,
                "robust": False,
                "masking": False,
                "route": False,
            },
            mistakes={"one-row": OUTLIERS_AVERAGE_OUT, "large-share": OUTLIERS_AVERAGE_OUT},
            why={
                "square": "The total variance is a mean of squared distances.",
                "own-share": "Divide the largest eigenvalue by their sum.",
                "one-row": "One row's contribution grows without limit as it moves out.",
                "centring": (
                    "Centring moves all the rows alike, and the outlier stays as far from the others."
                ),
                "standardising": "A row that is extreme in several features distorts their correlations too.",
                "robust": "It is the squaring that gives a distant row its weight.",
                "masking": (
                    "The fitted line passes close to it, while its score lies far from all the others."
                ),
                "large-share": "In your data, a single row makes it.",
                "scores": "One score then lies far from all the others.",
                "route": "Both routes compute the same components.",
                "own-part": "Distances are squared, so one far row can hold most of the total.",
                "own-masking": (
                    "The fitted line passes close to the outlier, so its error can fall on either side of "
                    "the mean."
                ),
                "own-clean": "Fit afresh to the other rows, and divide the largest eigenvalue by the sum.",
            },
            hints={
                "square": "Write the total variance as a mean over the rows. What does each row put in?",
                "own-share": "Fit all of your rows, and compare the largest eigenvalue with the total.",
                "one-row": "A row's part in the variance grows with its distance. Is there any limit to it?",
                "centring": (
                    "Centring moves every row by the same amount. How far is the outlier from the others "
                    "afterwards?"
                ),
                "standardising": (
                    "Standardise your own data, and plot the first scores. Does the outlier still stand out?"
                ),
                "robust": (
                    "Compare the pull of a row at distance 100 with one at distance 1, squared and not "
                    "squared."
                ),
                "masking": (
                    "If the first component points at the outlier, how far is the outlier from that line?"
                ),
                "large-share": "Compare your first component with and without the one row.",
                "scores": "Plot the first scores of your own data, with the outlier in.",
                "route": "Do the two routes compute different things, or the same thing in different ways?",
                "own-part": "Square each row's distance from the mean, and compare the largest with the sum.",
                "own-masking": (
                    "Reconstruct every row from the first component, and print the squared errors."
                ),
                "own-clean": (
                    "Drop the row, centre the rest on their own mean, and compare the largest eigenvalue "
                    "with the total."
                ),
            },
        ),
    },
    working=_findings,
    fair=lambda g: g.distances[0] > 2 * g.distances[1] and abs(g.share - g.named_percent / 100) > 0.003,
    plot=_plot,
    edition=2,
)
