"""A curve has one dimension, and PCA cannot tell."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Integer, Number, Record, Statements
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling

ROWS, COILS = 60, 4


def _twins(named_percent: int) -> Twins:
    own = {
        "own-plane": (
            f"The top two components of your data hold <<more|less>> than {named_percent}% of its variance."
        ),
        "own-plane-error": (
            "The flat plane that fits your rows best leaves a mean squared distance <<above|below>> 11."
        ),
        "own-ends": (
            "The first scores of your first and last rows differ by <<more|less>> than 37% of the whole "
            "range of first scores."
        ),
        "own-autoencoder": (
            "At its best, an autoencoder with 3 code units and only linear layers, with biases, loses "
            "<<more|less>> than 15% of the variance of your data."
        ),
    }
    general = {
        "dimension": (
            "For rows along a winding curve, a variance threshold tends to <<match|overstate>> the number "
            "of parameters behind the data."
        ),
        "more-rows": (
            "With ever more rows from your curve, the mean squared error of one component tends to "
            "<<zero|a positive number>>."
        ),
        "flat": (
            "The reconstructions of your rows from two components lie in a flat plane through the "
            "<<mean|origin>>."
        ),
        "kernel": (
            "Kernel PCA can follow curved structure, because it runs PCA on <<standardised|nonlinear>> "
            "features of the data."
        ),
        "autoencoder": (
            "With one code unit and <<nonlinear|linear>> layers, an autoencoder can reconstruct your curve "
            "with less squared error than PCA with $k = 1$."
        ),
        "embedding": "t-SNE and UMAP aim above all to preserve <<near neighbours|long distances>>.",
        "standardising": "Standardising the features would leave your curve <<straight|bent>>.",
        "dependence": "The scores on two different components are bound to be <<uncorrelated|independent>>.",
    }
    return own, general


def _first_edition(percent: int) -> dict[str, str]:
    return {
        "dimension": (
            "The number of components that a variance threshold keeps is the number of parameters behind "
            "the data."
        ),
        "more-rows": "With enough rows from the same curve, one component would reconstruct it exactly.",
        "flat": (
            "The reconstructions from $k$ components always lie in a flat subspace of dimension $k$ through "
            "the mean."
        ),
        "kernel": (
            "Kernel PCA can follow curved structure, because it runs PCA on nonlinear features of the data."
        ),
        "autoencoder": (
            "An autoencoder with one code unit and only linear layers can reconstruct your curve with "
            "less squared error than PCA with $k = 1$."
        ),
        "embedding": (
            "t-SNE and UMAP aim to keep near neighbours together, rather than to keep as much variance as "
            "possible."
        ),
        "collisions": "Rows that are far apart along a curve can have almost the same first score.",
        "standardising": "Standardising the features would straighten your curve into a line.",
        "dependence": "Scores on two components can be uncorrelated although one is a function of the other.",
        "own-plane": f"The top two components of your data hold more than {percent}% of its variance.",
    }


def generate(rng: RandomState) -> Record:
    # Ellipses run at different speeds in perpendicular planes make a curve that no flat subspace holds.
    turns = rng.permutation(np.arange(1, 7))[:COILS] + rng.uniform(0, 0.6, COILS)
    radii = sampling.log_uniform(rng, 3, 12) * np.cumprod(np.r_[1, rng.uniform(0.3, 0.75, COILS - 1)])
    angles = 2 * np.pi * (np.outer(np.linspace(0, 1, ROWS), turns) + rng.rand(COILS))
    curve = np.hstack([radii * np.cos(angles), rng.uniform(0.65, 0.85) * radii * np.sin(angles)])
    X = curve @ sampling.orthonormal(rng, 2 * COILS, 2 * COILS) + rng.uniform(-10, 10, 2 * COILS)
    named_percent = rng.choice([70, 75, 80, 85])
    return Record(
        X=np.round(X, 3),
        percent=rng.choice([90, 95, 99]),
        named_percent=named_percent,
        manifold_claims=draw_claims(rng, _twins(named_percent), _first_edition(named_percent)),
    )


exercise = Exercise(
    "A curved manifold",
    generate,
    [
        Integer(
            "components_for_curve",
            bounds=[bounds.components(lambda given: given.X.shape[1])],
            hint=(
                "Print the running share of the variance of the centred data. Your count has to reach the "
                "threshold, and one fewer must not."
            ),
        ),
        Number(
            "best_line_error",
            bounds=[bounds.SQUARES],
            hint=(
                "Get it in two ways and compare: from the reconstructed rows themselves, and from the "
                "eigenvalues."
            ),
        ),
        Integer(
            "first_score_reversals",
            bounds=[
                Bound(
                    "A count is not negative, and the first and last rows do not count.",
                    least=0,
                    most=ROWS - 2,
                )
            ],
            hint=(
                "Plot the first score against the row number, and count the peaks and troughs by eye. Does "
                "your code agree?"
            ),
        ),
        Statements("manifold_claims"),
    ],
    topics=[topics.LIMITS],
)
