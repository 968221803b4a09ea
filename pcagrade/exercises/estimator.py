"""PCA as an object that learns once, and then applies what it learnt."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Class,
    Data,
    Exercise,
    Flaw,
    Number,
    Record,
    Table,
    Trial,
    WrongForm,
    as_array,
    outcomes,
)
from pcagrade.exercises import bounds, topics
from pcagrade.maths.arrays import Array

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3
# Of about the same spread, so that they need no standardising.
MEASUREMENTS = ("alcohol", "malic_acid", "total_phenols", "flavanoids", "proanthocyanins", "color_intensity")
_SHARES = {
    "mean_": 0.1,
    "components_": 0.25,
    "explained_variance_": 0.15,
    "transform": 0.25,
    "inverse_transform": 0.25,
}
_COMPONENT_AXIS = {"components_": 0, "transform": 1}


def _steps(trial: Trial, ddof: int) -> Iterator[tuple[str, int, str, Any, Any]]:
    """Each judged step's name, the fit that it rests on, its line, the right value and the student's."""
    steps, results = trial.args[0].steps, outcomes(trial)
    fits: dict[int, int] = {}
    for at, step in enumerate(steps):
        if step.name == "fit":
            fits[step.instance] = at
        elif step.instance is not None:
            (line, expected, got), fit = next(results), fits[step.instance]
            n = len(steps[fit].arguments[0])
            factor = n / (n - ddof) if step.name == "explained_variance_" else 1
            yield step.name, fit, line, expected * factor, got


def _check(name: str, line: str, expected: Array, got: Any, signs: Array | None) -> Array | None:
    """Returns the signs of the fit's components, once a step has shown them."""
    found = as_array(got, expected.shape, f"`{line}`")
    size = expected if name == "explained_variance_" else np.abs(expected).max()
    if name not in _COMPONENT_AXIS:
        if (np.abs(found - expected) > TOLERANCE * size).any():
            raise Flaw(f"`{line}` does not give the right values.")
        return signs
    found, expected = (np.moveaxis(each, _COMPONENT_AXIS[name], -1) for each in (found, expected))
    own = np.where((found * expected).sum(axis=0) < 0, -1.0, 1.0)
    if np.abs(found * own - expected).max() > TOLERANCE * size:
        raise Flaw(f"`{line}` does not give the right values, with any signs.")
    if signs is not None and np.abs(found * signs - expected).max() > TOLERANCE * size:
        raise Flaw(f"`{line}` gives a component another sign than an earlier result of the same fit did.")
    return own if signs is None else signs


def judge_estimator(trial: Trial, ddof: int) -> None:
    signs: dict[int, Array | None] = {}
    flaws: dict[str, Flaw] = {}
    for name, fit, line, expected, got in _steps(trial, ddof):
        try:
            signs[fit] = _check(name, line, expected, got, signs.get(fit))
        except Flaw as flaw:
            flaws.setdefault(name, flaw)
    if flaws:
        right = [name for name in _SHARES if name not in flaws]
        credit, first = sum(_SHARES[name] for name in right), next(iter(flaws.values()))
        earned = (
            f"What is right ({', '.join(f'`{name}`' for name in right)}) earns {credit:.0%} of the points."
        )
        raise (WrongForm if isinstance(first, WrongForm) else Flaw)(str(first), credit, earned)


def estimator_behaviour(trial: Trial, ddof: int) -> Array:
    """Free of signs and of the divisor. Logarithms keep one wild step from drowning the rest."""
    return np.concatenate(
        [
            np.log1p(np.abs(as_array(got, right.shape, f"`{line}`")).ravel()[:3] / np.abs(right).max())
            for _, _, line, right, got in _steps(trial, ddof)
        ]
    )


def generate(rng: RandomState, wine: Table) -> Record:
    rows = wine.sample(rng, 45).X
    return Record(train=rows[:40], new=rows[40:], k=rng.randint(2, 4))


exercise = Exercise(
    "Your own estimator",
    generate,
    [
        # Not `PCA`: that name would collide with scikit-learn's, which other answers may import.
        Class(
            "OwnPCA",
            "n_components",
            judge_estimator,
            methods={"fit": "X", "transform": "X", "inverse_transform": "scores"},
            conventions={"ddof": (0, 1)},
            behaviour=estimator_behaviour,
            forbidden=LIBRARY_PCA,
            hint="Only `fit` should store anything, and only on `self`. With every component kept, a new row "
            "should come back from a round trip as it is, even when it is transformed alone.",
        ),
        Number(
            "round_trip_error",
            bounds=[bounds.SQUARES],
            hint="Fit to the training wines only. With all six components, the same code should give 0.",
        ),
    ],
    data={"wine": Data("sklearn:wine", columns=MEASUREMENTS)},
    topics=[topics.SVD],
)
