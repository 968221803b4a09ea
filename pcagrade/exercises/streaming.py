"""A mean and a covariance that are kept up to date as rows arrive."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Bound,
    Calls,
    Class,
    Exercise,
    Flaw,
    Number,
    Record,
    Trial,
    WrongForm,
    as_array,
    outcomes,
)
from pcagrade.exercises import bounds, topics
from pcagrade.maths.arrays import Array

TOLERANCE = 1e-3


def _rows_at_each_reading(calls: Calls) -> Iterator[int]:
    rows: Counter[int | None] = Counter()
    for step in calls.steps:
        if step.name == "update":
            rows[step.instance] += len(step.arguments[0])
        elif step.name == "absorb":
            rows[step.instance] += step.arguments[0]
        elif step.name:
            yield rows[step.instance]


def _readings(trial: Trial, ddof: int) -> Iterator[tuple[str, Array, Array]]:
    """Each reading's line, right value and returned value, with covariances rescaled to the divisor n."""
    for (line, right, got), n in zip(outcomes(trial), _rows_at_each_reading(trial.args[0]), strict=True):
        found = as_array(got, right.shape, f"the result of `{line}`")
        yield line, right, found * (n - ddof) / n if right.ndim == 2 else found


def judge_stream(trial: Trial, ddof: int) -> None:
    seen: Counter[str] = Counter()
    for line, right, found in _readings(trial, ddof):
        seen[line] += 1
        # A share of a huge mean would let anything pass.
        allowed = TOLERANCE * (np.abs(right).max() if right.ndim == 2 else 1)
        if np.abs(found - right).max() > allowed:
            raise Flaw(f"Call {seen[line]} of `{line}` does not give the value for the rows so far.")


def stream_behaviour(trial: Trial, ddof: int) -> Array:
    """The first mean and covariance. NaN and rounding noise each count as one result."""
    readings = _readings(trial, ddof)
    try:
        (_, right_mean, mean), (_, right, covariance) = next(readings), next(readings)
    except WrongForm:
        raise
    except Flaw:
        return np.array([-0.5])
    size = np.abs(right).max()
    has_cancelled = not covariance.any() or 200 < np.abs(covariance - right).max() / size < 1e8
    if np.abs(right_mean).max() > 1e6 and has_cancelled:
        return np.array([0.5])
    return np.append((mean - right_mean)[:2], np.r_[covariance[0, :2], np.trace(covariance)] / size)


def generate(rng: RandomState) -> Record:
    first = rng.uniform(20, 40)
    means = np.round([first, first + rng.choice([-1, 1]) * rng.uniform(4, 9)], 1)
    return Record(
        counts=rng.permutation([rng.randint(3, 6), rng.randint(7, 12)]),
        means=means,
        variances=np.round(rng.uniform(9, 30, 2), 1),
        withdrawn=round(float(means[0] + np.sign(means[0] - means[1]) * rng.uniform(4, 9)), 1),
    )


exercise = Exercise(
    "A streaming covariance",
    generate,
    [
        Number(
            "merged_mean",
            figures=4,
            bounds=[
                Bound(
                    "The mean of all the rows lies between the means of the batches.",
                    least=lambda given: given.means.min(),
                    most=lambda given: given.means.max(),
                )
            ],
            hint="What do the values in each batch add up to?",
        ),
        Number(
            "merged_variance",
            bounds=[bounds.VARIANCE],
            hint="Try your method on the batches (0, 0) and (3, 3, 3), where you can check it directly.",
        ),
        Number(
            "variance_without_row",
            bounds=[bounds.VARIANCE],
            hint="Merging your result with a batch of that one row should bring back the variance above.",
        ),
        Class(
            "RunningCovariance",
            "d",
            judge_stream,
            methods={"update": "X", "absorb": "count, mean, scatter", "get_mean": "", "get_covariance": ""},
            conventions={"ddof": (0, 1)},
            behaviour=stream_behaviour,
            hint="Cut one small dataset into batches in several ways, and compare with `np.cov` on the "
            "whole. Then add 1e10 to every entry, which should change only the mean.",
        ),
    ],
    topics=[topics.COVARIANCE],
)
