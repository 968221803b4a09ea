"""Metres against millimetres, and when not to standardise."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Record, Statements
from pcagrade.exercises import topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling

MILLIMETRES_PER_METRE = 1000


def _twins(named_column: int) -> Twins:
    own = {
        "own-entry": (
            f"On your data as recorded, the first component's entry for `X[:, {named_column}]` is "
            "<<above|below>> 0.99 in absolute value."
        ),
        "own-factor": (
            f"With your table in metres, multiplying `X[:, {named_column}]` by 10 gives that column a "
            "variance <<above|below>> 7."
        ),
        "own-correlation": (
            "After standardising, the covariance of `X[:, 0]` and `X[:, 1]` is <<above|below>> 0.43 in "
            "absolute value."
        ),
        "own-all": (
            "With your table in metres, and every column then multiplied by 100, the top two components "
            "hold <<more|less>> than 93% of the variance."
        ),
    }
    general = {
        "factor": "Multiplying a column by 10 multiplies its <<standard deviation|variance>> by 10.",
        "own-trace": (
            "After standardising, with the same divisor in the standard deviations as in the covariance, "
            "the eigenvalues of your data add up to <<1|4>>."
        ),
        "either-unit": (
            "Converting to metres first makes no difference to the components of your "
            "<<standardised|unstandardised>> table."
        ),
        "all-columns": (
            "Multiplying <<each|one>> column of your table by 10 leaves the components' shares of the "
            "variance unchanged."
        ),
        "pixels": (
            "Standardising the pixels of images gives an almost constant, noise-only corner pixel "
            "<<less|more>> weight in PCA than it had."
        ),
        "correlation": (
            "PCA of standardised data finds the eigenvectors of the original features' "
            "<<covariance|correlation>> matrix."
        ),
        "equal-shares": "Standardising gives all the <<features|components>> the same variance.",
    }
    return own, general


def _first_edition(column: int, factor: int, trace: int) -> dict[str, str]:
    return {
        "factor": f"Multiplying a column by {factor} multiplies its variance by {factor}.",
        "own-entry": (
            f"On your data as recorded, the first component's entry for `X[:, {column}]` is above 0.99 in "
            "absolute value."
        ),
        "own-trace": (
            "After standardising, with the same divisor in the standard deviations as in the covariance, the "
            f"eigenvalues of your data add up to {trace}."
        ),
        "either-unit": "Standardising gives the same components whether or not you first convert to metres.",
        "unit-vectors": "Components have length 1, so the units of the features cannot affect them.",
        "all-columns": (
            f"Multiplying every column by {factor} leaves each component's share of the variance unchanged."
        ),
        "pixels": (
            "Standardising the pixels of images gives an almost constant, noise-only corner pixel as much "
            "variance as any other."
        ),
        "always": "Standardising never removes anything useful, even when all the features share one unit.",
        "correlation": "PCA of standardised data finds the eigenvectors of the correlation matrix.",
        "equal-shares": "After standardising, all the components have the same variance, whatever the data.",
    }


def generate(rng: RandomState) -> Record:
    n, d = rng.randint(51, 71), 4
    centred = sampling.data_with_spectrum(rng, n, d, sampling.separated_spectrum(rng, d) ** 2, mean_size=0)
    spreads = rng.permutation(np.geomspace(0.15, rng.uniform(0.3, 0.7), d))
    metres = (centred / centred.std(axis=0) + rng.uniform(3.5, 4.5, d)) * spreads
    column = rng.randint(d)
    X = np.round(metres, 3)
    X[:, column] = np.round(metres[:, column] * MILLIMETRES_PER_METRE)
    named_column, named_trace = rng.choice([column, rng.randint(d)]), rng.choice([1, d])
    claims = draw_claims(
        rng, _twins(named_column), _first_edition(named_column, rng.choice([10, 100, 1000]), named_trace)
    )
    return Record(
        X=X, column=column, named_column=named_column, named_trace=named_trace, scaling_claims=claims
    )


exercise = Exercise(
    "Units and standardising",
    generate,
    [
        Number(
            "mixed_units_leftover",
            share=True,
            hint=(
                "Start from a fresh copy of the table, and print all four eigenvalues in full. A share that "
                "is rounded before it is taken from 1 loses its digits."
            ),
        ),
        Number(
            "share_in_metres",
            share=True,
            hint=(
                "Print each column's standard deviation after you convert. They should be of similar size, "
                "and only one should have changed."
            ),
        ),
        Number(
            "share_when_standardised",
            share=True,
            hint=(
                "Check your standardised table before the PCA: every column should have mean 0 and standard "
                "deviation 1."
            ),
        ),
        Statements("scaling_claims"),
    ],
    topics=[topics.LIMITS],
)
