"""PCA with far fewer rows than features."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Bound,
    Exercise,
    Flaw,
    Function,
    Integer,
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
from pcagrade.maths.compare import direction_gap

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3


def _are_unit(directions: Array) -> bool:
    return bool(np.abs(np.linalg.norm(directions, axis=0) - 1).max() <= TOLERANCE)


def judge_directions(trial: Trial) -> None:
    directions = as_array(trial.got, trial.expected.shape)
    for place, (found, right) in enumerate(zip(directions.T, trial.expected.T, strict=True), 1):
        if direction_gap(found, right) > 5 * TOLERANCE:
            raise Flaw(f"Column {place} does not lie along principal direction {place}.")
    if not _are_unit(directions):
        earned = "They do point the right way, which earns 50% of the points."
        raise Flaw("The columns do not all have length 1.", 0.5, earned)


def directions_behaviour(trial: Trial) -> Array:
    """The last column's line, and whether the lengths are 1: all wrong lengths count as one mistake."""
    directions = as_array(trial.got, trial.expected.shape)
    last = directions[:, -1]
    return np.append(np.abs(last[:8]) / np.linalg.norm(last), _are_unit(directions))


def _twins(count: int) -> Twins:
    own = {
        "own-exact": f"The top {count} components reconstruct your rows <<exactly|only approximately>>.",
        "own-size": "On your data, $S$ has <<more|fewer>> than 150 times as many entries as $G$.",
        "own-gram-trace": "On your data, the trace of $G$ is <<above|below>> 72000.",
        "own-zeros": "In exact arithmetic, <<more|fewer>> than 180 of the eigenvalues of your $S$ are zero.",
    }
    general = {
        "inverse": "Your covariance $S$ is <<invertible|singular>>.",
        "shared": (
            r"On your data, $X_c X_c^\top$ and $X_c^\top X_c$ have the same number of <<zero|non-zero>> "
            "eigenvalues."
        ),
        "same-vectors": (
            "Up to its length, the top eigenvector of $G$ lists the first component's "
            "<<scores|loadings on the features>>."
        ),
        "new-row": "Your components with non-zero variance reconstruct a <<training|new>> row exactly.",
        "cost": r"For $n \ll d$, a thin SVD of $X_c$ takes on the order of $<<n d^2|n^2 d>>$ operations.",
        "evidence": (
            "If fewer than $n$ components hold all the variance of $n$ rows, that shows that the "
            "<<sample|population>> lies in fewer than $n$ dimensions."
        ),
        "span": (
            "A principal direction with non-zero variance is a linear combination of the <<columns|rows>> "
            "of $X_c$."
        ),
    }
    return own, general


def _first_edition(n: int, d: int, count: int) -> dict[str, str]:
    return {
        "inverse": f"Your ${d} \\times {d}$ covariance has an inverse.",
        "shared": "$X_c X_c^\\top$ and $X_c^\\top X_c$ have the same non-zero eigenvalues.",
        "same-vectors": "The eigenvectors of $G$ are themselves the principal directions.",
        "own-exact": f"The top {count} components reconstruct all {n} of your rows exactly.",
        "new-row": (
            "Components that reconstruct every training row exactly will reconstruct a new row exactly too."
        ),
        "cost": (
            "For $n \\ll d$, a thin SVD of $X_c$ takes on the order of $n^2 d$ operations, while forming "
            "$S$ takes $n d^2$."
        ),
        "evidence": (
            f"If fewer than {n} components hold all the variance of {n} rows, the population must be "
            "low-dimensional."
        ),
        "scores": "The principal scores can be found from $G$ alone, without any vector of length $d$.",
        "span": (
            "Every principal direction with non-zero variance is a linear combination of the centred rows."
        ),
        "own-storage": "On your data, $G$ has more entries than $S$.",
    }


def generate(rng: RandomState) -> Record:
    n, d = rng.randint(8, 25), rng.randint(100, 301)
    factors = rng.standard_normal((n, 3)) @ rng.standard_normal((3, d))
    X = sampling.log_uniform(rng, 1, 6) * (factors + rng.standard_normal((n, d))) + rng.uniform(10, 30, d)
    count = n - rng.randint(1, 3)
    return Record(
        X=np.round(X, 2),
        named_count=count,
        wide_claims=draw_claims(rng, _twins(count), _first_edition(n, d, count)),
    )


exercise = Exercise(
    "More features than rows",
    generate,
    [
        Integer(
            "nonzero_eigenvalue_count",
            typed=True,
            bounds=[
                Bound(
                    "The count lies between 0 and the number of features.",
                    least=0,
                    most=lambda given: given.X.shape[1],
                )
            ],
            hint=(
                "Do not count what the computer prints, since rounding leaves no exact zeros. How many "
                "dimensions do two centred rows span? And three?"
            ),
        ),
        Number(
            "wide_top_variance",
            bounds=[bounds.EIGENVALUE],
            hint=(
                "Check your route through G against the direct one: S is small enough here to form and "
                "decompose."
            ),
        ),
        Function(
            "directions_from_gram",
            "X, U",
            judge_directions,
            behaviour=directions_behaviour,
            forbidden=LIBRARY_PCA,
            hint="On the example, multiply each of your columns by the covariance matrix. It should keep its "
            "direction, and it should have had length 1.",
        ),
        Statements("wide_claims"),
    ],
    topics=[topics.SVD],
)
