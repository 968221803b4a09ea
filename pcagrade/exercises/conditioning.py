"""Forming the covariance squares the condition number."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Integer, Number, Record, Statements
from pcagrade.exercises import topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling
from pcagrade.maths.arrays import to_binary_places

_CONDITION = Bound("The largest singular value over the smallest is at least 1.", least=1)


def _twins() -> Twins:
    own = {
        "own-single": (
            r"In float32, forming $S$ loses a direction whose true eigenvalue is below $10^{-7} \lambda_1$. "
            "Your third direction would be <<kept|lost>>."
        ),
        "own-rescaled": (
            r"After all of your data is multiplied by 1000, $\kappa(X_c)$ is <<above|below>> "
            r"$2.6 \times 10^{10}$."
        ),
        "own-top-two": (
            "The covariance of the scores on your top two components alone has a condition number "
            "<<above|below>> 5400."
        ),
        "own-strongest": (
            "On your data, the covariance route puts the largest eigenvalue of $S$ <<above|below>> 0.5."
        ),
    }
    general = {
        "exact": "In exact arithmetic, the <<right|left>> singular vectors of $X_c$ are eigenvectors of $S$.",
        "negative": (
            "In floating point, a computed <<singular value|eigenvalue>> of a covariance matrix can come "
            "out negative."
        ),
        "better-solver": "To recover the lost directions, take the SVD of the stored <<$X_c$|$S$>>.",
        "strongest": (
            "Relative to its size, the covariance route gets your <<smallest|largest>> eigenvalue the most "
            "accurately."
        ),
        "divisor": "Dividing by $n - 1$ instead of $n$ <<preserves|raises>> the condition number of $S$.",
        "squaring": r"If $\kappa(X_c) = 10^5$, then $\kappa(S) = <<2 \times 10^5|10^{10}>>$.",
        "tall": (
            "With far more rows $n$ than features $d$, a thin SVD of $X_c$ costs on the order of "
            "$<<n^2 d|n d^2>>$ operations."
        ),
        "warning": (
            "When the covariance route loses a direction, `np.linalg.eigvalsh` gives <<no|a>> warning."
        ),
    }
    return own, general


def _first_edition(exponent: int, factor: int) -> dict[str, str]:
    return {
        "exact": (
            "In exact arithmetic, the SVD of $X_c$ and the eigenvectors of $S$ give the same components."
        ),
        "negative": (
            "In floating point, an eigensolver can return a negative eigenvalue for a covariance matrix."
        ),
        "better-solver": (
            "Once $S$ is stored in float64, taking its SVD instead of its eigenvalues recovers the lost "
            "directions."
        ),
        "strongest": (
            "On your data, the covariance route also gets the largest eigenvalue wrong by more than 1%."
        ),
        "rescaling": f"Multiplying all of your data by {factor} lowers its condition number.",
        "divisor": "The condition number of $S$ is the same whether it divides by $n$ or by $n - 1$.",
        "squaring": (
            f"If $\\kappa(X_c) = 10^{{{exponent}}}$, then $\\kappa(S) = 2 \\times 10^{{{exponent}}}$."
        ),
        "tall": (
            "With far more rows than features, forming $S$ and taking a thin SVD of $X_c$ both cost on the "
            "order of $n d^2$ operations."
        ),
        "benign": (
            "When $\\kappa(X_c)$ is about 100, both routes give every eigenvalue to more than six digits in "
            "float64."
        ),
        "warning": "When the covariance route loses a direction, NumPy raises an error.",
    }


def generate(rng: RandomState) -> Record:
    n, d, faint = rng.randint(30, 41), 7, rng.randint(1, 6)
    halvings = np.r_[
        0,
        rng.choice(np.arange(2, 23), d - 1 - faint, replace=False),
        rng.choice(np.arange(29, 34), faint - 1, replace=False),
        rng.randint(34, 36),
    ]
    # Short binary fractions keep the product exact. Rounding it afterwards would bury the faint directions.
    scores = to_binary_places(rng.standard_normal((n, d)) * rng.uniform(0.5, 1, d), 6) * 0.5**halvings
    rotation = to_binary_places(sampling.orthonormal(rng, d, d), 6)
    claims = _first_edition(rng.randint(3, 8), rng.choice([100, 1000, 10000]))
    return Record(
        X=scores @ rotation + rng.randint(1, 5, d), conditioning_claims=draw_claims(rng, _twins(), claims)
    )


exercise = Exercise(
    "The squared condition number",
    generate,
    [
        Number(
            "data_condition_number",
            bounds=[_CONDITION],
            hint=(
                "Print the smallest values that each of the two routes gives for the centred data. Which "
                "route could rounding have spoilt?"
            ),
        ),
        Number(
            "covariance_condition_number",
            bounds=[_CONDITION],
            hint=(
                "Floating point cannot give you this from S itself. How are the eigenvalues of S related to "
                "the singular values of the centred data?"
            ),
        ),
        Integer(
            "directions_lost",
            bounds=[
                Bound(
                    "The count lies between 0 and the number of features.",
                    least=0,
                    most=lambda given: given.X.shape[1],
                )
            ],
            hint=(
                "The true eigenvalues have to come from a route that never forms S. Print each one divided "
                "by the largest."
            ),
        ),
        Statements("conditioning_claims"),
    ],
    topics=[topics.SVD],
)
