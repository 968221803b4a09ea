"""Model answer, cases, keys and known mistakes for `mahalanobis`."""

from typing import Any

import numpy as np

from pcagrade.authoring import (
    Draw,
    Exceeds,
    Key,
    Model,
    Plot,
    Record,
    Solution,
    Truths,
    series,
    slips_in,
    step,
)
from pcagrade.maths import sampling

from . import misconceptions, reference


def lengths_under(covariance: np.ndarray, steps: np.ndarray) -> np.ndarray:
    solved = np.linalg.solve(covariance, steps.T).T
    return np.asarray(np.sqrt(np.sum(steps * solved, axis=1)))


def mahalanobis_distances(X: np.ndarray, points: np.ndarray) -> np.ndarray:
    return lengths_under(np.cov(X.T, ddof=0), points - X.mean(axis=0))


@step(
    {
        misconceptions.NOT_RESCALED: lambda X: np.eye(X.shape[1]),
        misconceptions.INVERTED: lambda X: np.linalg.inv(covariance_of(X)),
        misconceptions.PER_FEATURE: lambda X: np.diag(np.diag(covariance_of(X))),
        misconceptions.NO_DIVISOR: lambda X: np.cov(X.T) * (len(X) - 1),
        misconceptions.NOT_CENTRED: lambda X: X.T @ X / len(X),
        misconceptions.DIVIDES_BY_VARIANCE: lambda X: covariance_of(X) @ covariance_of(X),
        misconceptions.STANDARDISED: lambda X: np.corrcoef(X.T),
    },
    also=[lambda X: np.cov(X.T)],
)
def covariance_of(X: np.ndarray) -> Any:
    return np.cov(X.T, ddof=0)


@step(
    {
        misconceptions.NEW_NOT_CENTRED: lambda X, points: points,
        misconceptions.OWN_MEAN: lambda X, points: points - points.mean(axis=0),
        misconceptions.WRONG_AXIS: lambda X, points: points - X.mean(),
    }
)
def offsets(X: np.ndarray, points: np.ndarray) -> Any:
    return points - X.mean(axis=0)


@step({misconceptions.NOT_ROOTED: lambda X, points: _in_steps(X, points) ** 2})
def _in_steps(X: np.ndarray, points: np.ndarray) -> Any:
    return lengths_under(covariance_of(X), offsets(X, points))


def _case(draw: Draw, d: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    X = sampling.data_with_spectrum(
        draw.rng, draw.integer(d + 5, 40), d, sampling.separated_spectrum(draw.rng, d)
    )
    return np.round(X, 2), np.round(X.mean(axis=0) + draw.rng.normal(1, 2, (count, d)), 2)


def _ordinary(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    d = draw.integer(3, 6)
    return _case(draw, d, d + draw.integer(1, 3))


def _square(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    d = draw.integer(3, 6)
    return _case(draw, d, d)


def _findings(given: Record) -> Record:
    fitted = reference.fit(given.X)
    whitened = fitted.whiten(given.X)
    gaps = np.abs(whitened[given.a] - whitened[given.b])
    return Record(
        variances=fitted.variances,
        step=given.X[given.a] - given.X[given.b],
        gaps=gaps,
        full=np.linalg.norm(gaps),
        truncated=np.linalg.norm(gaps[: given.k]),
        named_distances=np.linalg.norm(whitened[given.named_rows], axis=1),
    )


def _from_the_mean(given: Record, named: int) -> float:
    return float(np.linalg.norm(given.X[given.named_rows[named]] - given.X.mean(axis=0)))


def _ratio(gaps: np.ndarray, k: int) -> float:
    return float(np.linalg.norm(gaps[:k]) / np.linalg.norm(gaps))


def _ratio_from_distance(given: Record, fully_whitened_distance: float) -> float | None:
    return (
        given.truncated / fully_whitened_distance
        if fully_whitened_distance > 1.02 * given.truncated
        else None
    )


def _plot(given: Record) -> Plot:
    lines = (
        series("whitened distance", "bars", np.sqrt(np.cumsum(given.gaps**2))),
        series("Mahalanobis distance", "dashed", np.full(len(given.gaps), given.full)),
    )
    return Plot("Between your two rows", "components kept", "distance", lines)


solution = Solution(
    {
        "mahalanobis_distances": Model(
            mahalanobis_distances,
            {
                "ordinary data": _ordinary,
                "a single point": lambda draw: _case(draw, draw.integer(3, 6), 1),
                "as many points as features": _square,
            },
            mistakes=slips_in(_in_steps),
        ),
        "fully_whitened_distance": Key(
            lambda g: g.full,
            mistakes={
                misconceptions.NOT_ROOTED: lambda g: g.full**2,
                misconceptions.NOT_RESCALED: lambda g: np.linalg.norm(g.step),
                misconceptions.DIVIDES_BY_VARIANCE: lambda g: np.linalg.norm(g.gaps / np.sqrt(g.variances)),
                misconceptions.OTHER_DIVISOR: lambda g: g.full * np.sqrt(1 - 1 / len(g.X)),
                misconceptions.NO_DIVISOR: lambda g: g.full / np.sqrt(len(g.X)),
            },
            others=lambda g: {f"the top {g.k} components alone": g.truncated},
        ),
        "truncated_distance_ratio": Key(
            lambda g: g.truncated / g.full,
            follow=_ratio_from_distance,
            mistakes={
                misconceptions.TRUNCATED_MAHALANOBIS: lambda g: 1,
                misconceptions.NOT_ROOTED: lambda g: (g.truncated / g.full) ** 2,
                misconceptions.SMALLEST_FIRST: lambda g: _ratio(g.gaps[::-1], g.k),
            },
            others=lambda g: {
                f"keeping {k} of the coordinates": _ratio(g.gaps, k) for k in (g.k - 1, g.k + 1)
            },
        ),
        "distance_claims": Truths(
            {
                "units": True,
                "weak-step": True,
                "dropping": True,
                "truncated": False,
                "standardising": False,
                "ranking": False,
                "rotation": False,
                "neighbours": True,
                "own-rows": lambda g: g.named_distances[0] > g.named_distances[1],
                "unwhitened": False,
            },
            twins={
                "own-units": Exceeds(lambda g: g.named_distances[0], 2.6, 0.025),
                "own-rotated": Exceeds(lambda g: _from_the_mean(g, 0), lambda g: _from_the_mean(g, 1)),
                "own-gaps": Exceeds(lambda g: g.gaps[0], lambda g: g.gaps[-1], 0.05),
                "units": False,
                "weak-step": False,
                "dropping": True,
                "truncated": True,
                "standardising": True,
                "rotation": True,
                "unwhitened": False,
            },
            mistakes={
                "truncated": misconceptions.TRUNCATED_MAHALANOBIS,
                "standardising": misconceptions.PER_FEATURE,
                "unwhitened": misconceptions.NOT_RESCALED,
            },
            why={
                "units": (
                    "The covariance changes with the feature and undoes the factor. Nothing undoes it in a "
                    "Euclidean distance."
                ),
                "weak-step": "A unit step along component $j$ counts $1 / \\sqrt{\\lambda_j}$.",
                "dropping": "It only removes terms from a sum of squares.",
                "truncated": "It takes every component: the gaps along any dropped ones go uncounted.",
                "standardising": "That holds only for uncorrelated features.",
                "ranking": "A short step in a weak direction can outweigh a long one in a strong direction.",
                "rotation": "A rotation keeps every Euclidean distance.",
                "neighbours": "With all the components, the two distances are equal.",
                "own-rows": "Call your function on those two rows.",
                "unwhitened": "A rotation alone leaves the Euclidean distance as it was.",
                "own-units": (
                    "The covariance changes with the feature and undoes the factor, so the distance is "
                    "what it was."
                ),
                "own-rotated": (
                    "A rotation keeps every Euclidean distance, so compare the two centred rows as they are."
                ),
                "own-gaps": "After whitening no component is favoured, so compare the two gaps.",
            },
            hints={
                "units": (
                    "Try it in one dimension, where the distance is a gap divided by a standard deviation."
                ),
                "weak-step": "Measure each step in standard deviations of its own direction.",
                "dropping": "Write the squared distance as a sum. What does dropping a component do to it?",
                "truncated": "Think of two points that differ only along a component that was dropped.",
                "standardising": (
                    "Standardising fixes the diagonal of the covariance. What about the rest of it?"
                ),
                "ranking": (
                    "In a long, thin cloud, compare a row at the far end with one a little off to the side."
                ),
                "rotation": "Turn a sheet of paper with two dots on it.",
                "neighbours": "Compare your whitened distance with the formula for D.",
                "own-rows": "Call your function on those two rows.",
                "unwhitened": "Does a rotation change a Euclidean distance at all?",
                "own-units": "Call your function on that row, before and after the change.",
                "own-rotated": "Does a rotation change a Euclidean distance at all?",
                "own-gaps": (
                    "Subtract the two whitened rows, and look at the sizes of the first and last entries."
                ),
            },
        ),
    },
    working=_findings,
    fair=lambda g: abs(g.named_distances[0] / g.named_distances[1] - 1) > 0.02,
    plot=_plot,
    edition=2,
)
