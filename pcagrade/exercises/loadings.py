"""Rotated loadings tell another story about the same subspace."""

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
    as_number,
)
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths.arrays import Array, to_figures
from pcagrade.maths.sampling import log_uniform

TOLERANCE = 1e-3


def judge_share(trial: Trial, whole: int) -> None:
    if abs(as_number(trial.got) / whole / trial.expected - 1) > TOLERANCE:
        raise Flaw("This is not the share of the variance that the projection onto the span keeps.")


def share_behaviour(trial: Trial, whole: int) -> Array:
    return np.array([as_number(trial.got) / whole])


def _twins(percent: int) -> Twins:
    own = {
        "own-pair": f"Together, your $w_1$ and $w_2$ explain <<more|less>> than {percent}% of the variance.",
        "own-order": "The variance along your $w_1$ is <<larger|smaller>> than that along your $w_2$.",
        "own-covariance": (
            "The covariance of the scores along your $w_1$ and $w_2$ is <<above|below>> 5.8 in absolute "
            "value."
        ),
        "own-residual": (
            "Projecting your centred rows onto the span of $w_1$ and $w_2$ moves them by a mean squared "
            "distance <<above|below>> 8.4."
        ),
    }
    general = {
        "correlation": "The scores along your $w_1$ and $w_2$ are <<correlated|uncorrelated>>.",
        "reconstruction": (
            "The pair $w_1, w_2$ gives the same <<reconstructions|scores>> as the pair $q_1, q_2$."
        ),
        "better-angle": (
            r"The variance that $w_1$ and $w_2$ explain together <<changes|stays the same>> as $\theta$ "
            "grows."
        ),
        "sign": (
            "If one library reports $q_1$ and another $-q_1$, their <<scores|reconstructions>> differ in "
            "sign."
        ),
        "relative-sign": (
            "Whether two loadings on $q_1$ are <<opposite in sign|both positive>> is independent of the "
            "sign chosen for $q_1$."
        ),
        "sparse": (
            "The first component of sparse PCA usually explains <<more|less>> variance than that of "
            "ordinary PCA."
        ),
        "selection": (
            "To work out the scores on two components, you usually have to measure <<two|all>> of the "
            "original features."
        ),
    }
    return own, general


def _first_edition(percent: int) -> dict[str, str]:
    return {
        "own-pair": f"Together, your $w_1$ and $w_2$ explain more than {percent}% of the variance.",
        "correlation": (
            "The scores along your $w_1$ and $w_2$ are uncorrelated, because the two directions are "
            "perpendicular."
        ),
        "reconstruction": (
            "Projecting onto the span of $w_1$ and $w_2$ gives the same points as projecting onto that of "
            "$q_1$ and $q_2$."
        ),
        "better-angle": (
            "Some other angle would make $w_1$ and $w_2$ together explain more variance than $q_1$ and $q_2$."
        ),
        "sign": "If one library reports $q_1$ and another $-q_1$, one of them is wrong.",
        "relative-sign": (
            "Whether two features have loadings of opposite signs on $q_1$ does not depend on the sign "
            "chosen for $q_1$."
        ),
        "cause": "A component with a large variance must correspond to one real cause behind the data.",
        "sparse": (
            "Sparse PCA gives up some explained variance to get components that involve only a few features."
        ),
        "dense": "An ordinary principal component usually has a non-zero loading on every feature.",
        "selection": (
            "Keeping two components means that only two of the original features need to be measured."
        ),
    }


def generate(rng: RandomState) -> Record:
    eigenvalues = log_uniform(rng, 8, 90) * np.cumprod(np.r_[1, rng.uniform(0.25, 0.7, 3)])
    percent = rng.choice([75, 80, 85, 90])
    return Record(
        eigenvalues=to_figures(eigenvalues, 3),
        degrees=rng.choice([*range(20, 41), *range(50, 71)]),
        named_percent=percent,
        loadings_claims=draw_claims(rng, _twins(percent), _first_edition(percent)),
    )


exercise = Exercise(
    "Rotated loadings",
    generate,
    [
        Number(
            "first_rotated_variance",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Put w₁ into the quadratic form, and use what S does to each eigenvector. Test your formula "
                "at 0° and at 90°."
            ),
        ),
        Number(
            "second_rotated_variance",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Put w₂ into the quadratic form, and test your formula at 0° and at 90°. Does turning the "
                "pair change the plane that it spans?"
            ),
        ),
        # A function may return percentages, as long as it always does.
        Function(
            "span_variance_share",
            "X, W",
            judge_share,
            conventions={"whole": (1, 100)},
            behaviour=share_behaviour,
            hint=(
                "Try three cases that you can predict: `W = np.eye(d)`, the top components, and any `W` "
                "against the same columns mixed or rescaled."
            ),
        ),
        Statements("loadings_claims"),
    ],
    topics=[topics.COVARIANCE],
)
