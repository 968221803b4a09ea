"""Choosing k by cross-validation, without letting the held-out rows shape the components."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Exercise,
    Flaw,
    Function,
    Integer,
    Number,
    Plot,
    Record,
    Statements,
    Trial,
    as_array,
    series,
)
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling

TOLERANCE = 1e-3


def judge_errors(trial: Trial) -> None:
    off = np.abs(as_array(trial.got, trial.expected.shape) / trial.expected - 1) > TOLERANCE
    if off.any():
        raise Flaw(f"The error at k = {off.argmax() + 1} is off by more than {TOLERANCE:.1%}.")


def errors_plot(trial: Trial) -> Plot:
    errors = as_array(trial.got, trial.expected.shape)
    lines = (series("yours", "line", errors), series("expected", "dashed", trial.expected))
    return Plot("Your curve on a public case", "components kept", "held-out error", lines)


def _twins(percent: int, count: int) -> Twins:
    own = {
        "own-rule": (
            "On your data, cross-validation keeps <<more|no more>> components than the fewest that hold "
            f"{percent}% of the variance of all the rows."
        ),
        "own-curve": (
            f"On your data, the cross-validated error at $k = {count}$ is <<more|less>> than twice the "
            "lowest one."
        ),
        "own-all-kept": (
            "On your data and folds, least squares on all 9 original features has a cross-validated error "
            "<<more|less>> than 29% above the lowest $E_k$."
        ),
        "own-step": "On your data, $E_k$ <<rises|falls>> from $k = 6$ to $k = 7$.",
    }
    general = {
        "fit-once": "For an honest held-out error, PCA is fitted once for <<all the folds|each fold>>.",
        "held-out": (
            "Adding a component cannot raise the least-squares error on the <<training|held-out>> rows."
        ),
        "fold-mean": (
            "A held-out fold should be centred on <<the training|its own>> mean before it is projected."
        ),
        "all-kept": (
            "With all components kept, the predictions <<agree with|differ from>> those of least squares "
            "on the original features."
        ),
        "optimism": (
            "The lowest of many cross-validated errors tends to <<overstate|understate>> the error of the "
            "chosen model on fresh rows."
        ),
        "other-target": (
            "With the same $X$ and another target $y$, <<a variance threshold|cross-validation>> may "
            "choose another $k$."
        ),
    }
    return own, general


def _first_edition(percent: int, count: int) -> dict[str, str]:
    return {
        "fit-once": "PCA never sees $y$, so fitting it once on all the rows keeps the held-out rows unseen.",
        "training": "The least-squares error on the training rows never rises when a component is added.",
        "held-out": "The error on held-out rows never rises when a component is added.",
        "fold-mean": "A held-out fold should be centred on its own mean before it is projected.",
        "all-kept": (
            "With all components kept, the predictions equal those of least squares on the original features."
        ),
        "optimism": (
            "The lowest of many cross-validated errors tends to flatter the chosen $k$, so a final score "
            "needs fresh rows."
        ),
        "other-target": "With the same $X$ and another target $y$, cross-validation may choose another $k$.",
        "rule-target": (
            "With the same $X$ and another target $y$, a variance threshold may choose another $k$."
        ),
        "own-rule": (
            f"On your data, cross-validation keeps more components than the fewest that hold {percent}% of "
            "the variance of all the rows."
        ),
        "own-curve": (
            f"On your data, the cross-validated error at $k = {count}$ is more than twice the lowest one."
        ),
    }


def generate(rng: RandomState) -> Record:
    fold_count, d = 5, 9
    n, useful = fold_count * rng.randint(6, 9), rng.randint(2, 7)
    scores = rng.standard_normal((n, d))
    weights = rng.uniform(0.6, 1.2, useful) * rng.choice([-1, 1], useful)
    X = (scores * np.geomspace(6, rng.uniform(0.8, 1.2), d)) @ sampling.orthonormal(rng, d, d)
    y = scores[:, :useful] @ weights + rng.uniform(0.7, 1.1) * rng.standard_normal(n)
    percent, count = rng.choice([80, 90, 95]), rng.randint(2, 7)
    return Record(
        X=np.round(X + rng.uniform(-9, 9, d), 2),
        y=np.round(rng.uniform(1, 4) * y + rng.uniform(10, 30), 2),
        folds=rng.permutation(np.arange(n) % fold_count),
        named_percent=percent,
        named_count=count,
        validation_claims=draw_claims(rng, _twins(percent, count), _first_edition(percent, count)),
    )


exercise = Exercise(
    "Choosing k by cross-validation",
    generate,
    [
        Function(
            "cross_validated_errors",
            "X, y, folds",
            judge_errors,
            plot=errors_plot,
            hint="Follow one fold through your code. Its held-out rows should play no part in the mean, the "
            "components or the regression, and only they should be scored.",
        ),
        Integer(
            "k_by_validation",
            bounds=[bounds.components(lambda given: given.X.shape[1])],
            hint=(
                "Print your errors beside k = 1, 2, 3, …, using your own `X`, `y` and `folds`, and find the "
                "lowest."
            ),
        ),
        Number(
            "error_at_validated_k",
            bounds=[bounds.SQUARES],
            hint=(
                "Read it from the same list of errors, for your own `X`, `y` and `folds`. The list's first "
                "entry is for k = 1."
            ),
        ),
        Statements("validation_claims"),
    ],
    topics=[topics.EXPLAINED_VARIANCE],
)
