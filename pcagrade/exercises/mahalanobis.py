"""Distance between whitened points is Mahalanobis distance, as long as every component is kept."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Exercise,
    Flaw,
    Function,
    Number,
    Record,
    Statements,
    Trial,
    as_array,
)
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling
from pcagrade.maths.arrays import Array

TOLERANCE = 1e-3


def _distances(trial: Trial, ddof: int) -> Array:
    """The returned distances, rescaled to the divisor n."""
    n = len(trial.args[0])
    return np.asarray(as_array(trial.got, trial.expected.shape) * np.sqrt(n / (n - ddof)))


def judge_distances(trial: Trial, ddof: int) -> None:
    off = np.abs(_distances(trial, ddof) / trial.expected - 1) > TOLERANCE
    if off.any():
        raise Flaw(f"The distance of `points[{off.argmax()}]` is off by more than {TOLERANCE:.1%}.")


def _twins(row: int, other_row: int, a: int, b: int) -> Twins:
    own = {
        "own-rows": (
            f"In your data, `X[{row}]` is <<farther from|nearer to>> the mean than `X[{other_row}]`, by "
            "Mahalanobis distance."
        ),
        "own-units": (
            "After the first feature is multiplied by 100 in all of your rows, the Mahalanobis distance of "
            f"`X[{row}]` from their mean is <<above|below>> 2.6."
        ),
        "own-rotated": (
            f"After a rotation onto all the components, without rescaling, `X[{row}]` is "
            f"<<farther from|nearer to>> the mean than `X[{other_row}]`, by Euclidean distance."
        ),
        "own-gaps": (
            f"Once whitened, `X[{a}]` and `X[{b}]` differ <<more|less>> along the first component than "
            "along the last."
        ),
    }
    general = {
        "units": (
            "Multiplying one feature by 100, in the data and in the points, leaves "
            "<<Euclidean|Mahalanobis>> distances as they are."
        ),
        "weak-step": (
            "A step of length 1 is the longest Mahalanobis distance when it is along the "
            "<<strongest|weakest>> component."
        ),
        "dropping": (
            "Dropping components from whitened points can <<shorten|lengthen>> the distance between them."
        ),
        "truncated": (
            "Distance between whitened points is their Mahalanobis distance when <<all|the strongest few>> "
            "of the components are kept."
        ),
        "standardising": (
            "Euclidean distance between standardised rows is their Mahalanobis distance if the features "
            "<<are uncorrelated|share one unit>>."
        ),
        "rotation": "Rotating whitened points <<preserves|changes>> the distances between them.",
        "unwhitened": (
            "After a rotation onto all the components, without rescaling, the Euclidean distance between "
            "two rows is their original <<Mahalanobis|Euclidean>> distance."
        ),
    }
    return own, general


def _first_edition(row: int, other_row: int, factor: int) -> dict[str, str]:
    return {
        "units": (
            f"Multiplying one feature by {factor}, in the data and in the points, changes no Mahalanobis "
            "distance."
        ),
        "weak-step": (
            "A step of length 1 along the weakest component is a longer Mahalanobis distance than one along "
            "the strongest."
        ),
        "dropping": "Dropping components from whitened points can never increase the distance between them.",
        "truncated": (
            "Distance between whitened points is their Mahalanobis distance, however few components are kept."
        ),
        "standardising": "Euclidean distance between standardised rows is always their Mahalanobis distance.",
        "ranking": (
            "The row farthest from the mean in Euclidean distance is always the farthest in Mahalanobis "
            "distance too."
        ),
        "rotation": "Rotating whitened points changes the distances between them.",
        "neighbours": (
            "Nearest neighbours among fully whitened points are nearest neighbours by Mahalanobis distance."
        ),
        "own-rows": (
            f"In your data, `X[{row}]` is farther from the mean than `X[{other_row}]`, by Mahalanobis "
            "distance."
        ),
        "unwhitened": (
            "Rotating onto all the components, without rescaling, already turns Euclidean distance into "
            "Mahalanobis distance."
        ),
    }


def generate(rng: RandomState) -> Record:
    # Few rows keep the two divisors far enough apart for the wrong one to be recognised.
    n, d = rng.randint(29, 32), 7
    X = sampling.data_with_spectrum(rng, n, d, sampling.separated_spectrum(rng, d, smallest=1.5))
    a, b, row, other_row = rng.choice(n, 4, replace=False)
    return Record(
        X=np.round(X, 2),
        a=a,
        b=b,
        k=rng.randint(2, 5),
        named_rows=[row, other_row],
        distance_claims=draw_claims(
            rng, _twins(row, other_row, a, b), _first_edition(row, other_row, rng.choice([10, 100, 1000]))
        ),
    )


exercise = Exercise(
    "Whitened distance",
    generate,
    [
        Function(
            "mahalanobis_distances",
            "X, points",
            judge_distances,
            conventions={"ddof": (0, 1)},
            behaviour=_distances,
            hint="The mean of `X` should be at distance 0, and a point one standard deviation from it along "
            "any component at distance 1. Try both.",
        ),
        Number(
            "fully_whitened_distance",
            bounds=[bounds.DISTANCE],
            hint=(
                "Check that your whitened data has identity covariance, with divisor n. Its distances should "
                "then agree with the formula for D."
            ),
        ),
        Number(
            "truncated_distance_ratio",
            share=True,
            hint=(
                "Whiten once, with the components in order of strength, and take both distances from that "
                "one table."
            ),
        ),
        Statements("distance_claims"),
    ],
    topics=[topics.WHITENING],
)
