"""Whitening: do it, prove it, and see what it costs."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Exercise,
    Flaw,
    Function,
    Number,
    Plot,
    Proof,
    Record,
    Statements,
    Trial,
    as_array,
    series,
)
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths.arrays import Array, to_figures
from pcagrade.maths.sampling import log_uniform
from pcagrade.proofs.theorems import OWN_WHITENING_FAMILIES, WHITENING, own_whitening

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3


def _scores(trial: Trial, ddof: int) -> Array:
    """The returned scores, rescaled to the divisor n."""
    n = len(trial.expected)
    return np.asarray(as_array(trial.got, trial.expected.shape) * np.sqrt(n / (n - ddof)))


def judge_whiten(trial: Trial, ddof: int) -> None:
    scores, right = _scores(trial, ddof), trial.expected
    n, k = right.shape
    size = np.abs(scores).max(axis=0)
    if not size.all():
        raise Flaw("A column of the scores is all zeros.")
    # A direction with no variance holds only rounding, whose mean says nothing of centring.
    has_spread = size > 1e-4 * size.max()
    if (np.abs(scores.mean(axis=0)) > TOLERANCE * size)[has_spread].any():
        raise Flaw("The scores do not have mean zero.")
    # Any rotation of the right scores is as white as they are, so only the span is compared.
    mixing = right.T @ scores / n
    if (np.abs(scores - right @ mixing) > 5 * TOLERANCE * size).any():
        raise Flaw(f"The scores are not combinations of the data's top {k} component(s).")
    if np.abs(scores.T @ scores / n - np.eye(k)).max() > TOLERANCE:
        spans = bool(np.linalg.matrix_rank(mixing / size, TOLERANCE) == k)
        earned = "They do span the top components, which earns 25% of the points."
        raise Flaw("The covariance of the scores is not the identity.", 0.25 * spans, earned)


def whiten_behaviour(trial: Trial, ddof: int) -> Array:
    """Inner products of the first rows, which no rotation of the scores changes."""
    (n, k), scores = trial.expected.shape, as_array(trial.got)
    if scores.ndim != 2:
        scores = as_array(scores, (n, k))
    products = scores[:3] @ scores[:3].T * n / (n - ddof)
    # A wrong shape is marked by a further entry, of the same size as the rest.
    return np.append(products, [products.max(initial=0)] * (scores.shape != (n, k)))


def whitened_cloud(trial: Trial) -> Plot:
    scores = as_array(trial.got, trial.expected.shape)
    turn = np.linspace(0, 2 * np.pi, 49)
    return Plot(
        "Your first two scores on a public case",
        "score 1",
        "score 2",
        (
            series("your scores", "points", scores[:, 1], scores[:, 0]),
            series("2 standard deviations, if white", "dashed", 2 * np.sin(turn), 2 * np.cos(turn)),
        ),
        equal_axes=True,
    )


def _twins(floor: float, factor: int, kept: int) -> Twins:
    own = {
        "floor-half": (
            rf"Dividing by $\sqrt{{\lambda + {floor:g}}}$ instead of $\sqrt{{\lambda}}$ leaves your weakest "
            "direction with variance <<below|above>> 0.5."
        ),
        "kept-gain": (
            f"Whitening only your top {kept} components stretches the last of them <<more|less>> than "
            f"{factor} times as much as the first."
        ),
        "own-step": (
            "Whitening turns a step of length 1 along your strongest direction into one that is "
            "<<longer|shorter>> than 0.26."
        ),
        "own-stretched": (
            "Whitening with every component kept lengthens <<at least|fewer than>> 5 of your principal "
            "directions."
        ),
    }
    general = {
        "rotation": (
            "Multiplying whitened scores by any <<invertible|orthogonal>> matrix leaves their covariance "
            "the identity."
        ),
        "independence": (
            "Whitening makes the coordinates of the data <<independent|uncorrelated>>, whatever its "
            "distribution."
        ),
        "some-kept": (
            f"With <<all|the top {kept}>> of your components kept, distance between whitened points is "
            "their Mahalanobis distance in the original space."
        ),
        "conditioning": (
            "Whitened with every component, your data has a covariance with <<condition number|trace>> 1."
        ),
        "per-feature": (
            "Dividing each centred feature by its standard deviation whitens the data if the features "
            "<<share one unit|are uncorrelated>>."
        ),
        "floor-exact": rf"Dividing by $\sqrt{{\lambda + {floor:g}}}$ gives variances <<below|of exactly>> 1.",
        "weak-noise": (
            "Whitening makes a direction that holds only faint noise <<larger|smaller>> beside the signal."
        ),
    }
    return own, general


def _first_edition(floor: float, factor: int, kept: int) -> dict[str, str]:
    return {
        "rotation": (
            "Multiplying whitened scores by an orthogonal matrix leaves their covariance the identity."
        ),
        "independence": "The coordinates of whitened data are statistically independent, whatever the data.",
        "all-kept": "With all components kept, distance between whitened points is Mahalanobis distance.",
        "some-kept": (
            f"With only your top {kept} components kept, distance between whitened points is always their "
            "Mahalanobis distance in the original space."
        ),
        "conditioning": "The covariance of whitened data has condition number 1.",
        "shares": "After whitening, the first component still has more variance than the second.",
        "per-feature": "Dividing each centred feature by its standard deviation always whitens the data.",
        "floor-half": (
            f"Dividing by $\\sqrt{{\\lambda + {floor:g}}}$ instead of $\\sqrt{{\\lambda}}$ leaves "
            "your weakest "
            "direction with variance below 0.5."
        ),
        "floor-exact": (
            f"Dividing by $\\sqrt{{\\lambda + {floor:g}}}$ still gives exactly identity covariance."
        ),
        "kept-gain": (
            f"Whitening only your top {kept} components stretches the last of them more than {factor} times "
            "as much as the first."
        ),
        "weak-noise": "Whitening can raise a direction that holds only noise to the size of the signal.",
    }


def generate(rng: RandomState) -> Record:
    d = rng.randint(6, 9)
    steps = np.cumsum(np.r_[0, rng.uniform(0.5, 1.5, d - 1)])
    eigenvalues = to_figures(log_uniform(rng, 3, 90) / log_uniform(rng, 40, 40000) ** (steps / steps[-1]), 3)
    floor = float(to_figures(eigenvalues[-1] * rng.choice([0.2, 5.0]), 1))
    factor, kept = rng.randint(2, 7), rng.randint(3, 5)
    return Record(
        eigenvalues=rng.permutation(eigenvalues),
        family=OWN_WHITENING_FAMILIES[rng.randint(len(OWN_WHITENING_FAMILIES))],
        scale=rng.randint(2, 10),
        floor=floor,
        factor=factor,
        kept=kept,
        whitening_claims=draw_claims(rng, _twins(floor, factor, kept), _first_edition(floor, factor, kept)),
    )


exercise = Exercise(
    "Whitening",
    generate,
    [
        Function(
            "whiten",
            "X, k",
            judge_whiten,
            conventions={"ddof": (0, 1)},
            behaviour=whiten_behaviour,
            forbidden=LIBRARY_PCA,
            may_call=("fit_pca",),
            plot=whitened_cloud,
            hint="Print the column means and the covariance of your scores on the example. Then check that "
            "the directions you keep are those of the largest variances.",
        ),
        Proof(
            "whitening_proof",
            WHITENING,
            hint="Put in what Z stands for, then work outwards from the middle of the product.",
        ),
        Proof(
            "own_whitening_proof",
            lambda given: own_whitening(given.family, given.scale),
            hint="Work outwards from the middle of the product. Which factors are diagonal?",
        ),
        Number(
            "noise_gain",
            bounds=[bounds.GAIN],
            hint=(
                "Find the largest and the smallest eigenvalue. By what must the scores along each be "
                "multiplied to end with variance 1?"
            ),
        ),
        Statements("whitening_claims"),
    ],
    topics=[topics.WHITENING],
)
