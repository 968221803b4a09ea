"""Drawing a function's test cases, and what the model and each known mistake do on them."""

import copy
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pcagrade.authoring.exercise import seeded
from pcagrade.authoring.parts import Function, Trial
from pcagrade.authoring.solution import Draw, Formula, Model
from pcagrade.authoring.verdicts import Flaw, WrongForm
from pcagrade.errors import AuthorError
from pcagrade.maths.arrays import Array, to_figures
from pcagrade.plain import Rng

# What a result reduces to: a few numbers, the way in which its form is wrong, or nothing usable.
Behaviour = Array | str | None


@dataclass(frozen=True)
class Case:
    kind: str
    public: bool
    args: tuple[Any, ...]

    def fresh_args(self) -> tuple[Any, ...]:
        """A copy that a call may change, with a generator in place of each Rng."""
        return tuple(
            np.random.default_rng(a.seed) if isinstance(a, Rng) else copy.deepcopy(a) for a in self.args
        )


@dataclass(frozen=True)
class Bench:
    """Cases, public ones first, with the model's results and each mistake's behaviour on the public ones."""

    cases: tuple[Case, ...]
    expected: tuple[Any, ...]
    mistaken: tuple[tuple[str, tuple[Behaviour, ...]], ...]

    def public_half(self) -> "Bench":
        count = sum(case.public for case in self.cases)
        return Bench(self.cases[:count], self.expected[:count], self.mistaken)


def draw_cases(part: Function, model: Model, seed_for: Callable[[str], int]) -> tuple[Case, ...]:
    """Public cases, then hidden ones. The ordinary kind gets an extra share of each."""
    from hypothesis.configuration import set_hypothesis_home_dir

    cases: list[Case] = []
    # Otherwise Hypothesis leaves a cache in whichever folder the instructor is in.
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        try:
            for public in (True, False):
                for index, (kind, build) in enumerate(model.cases.items()):
                    count = (1 if public else model.quota) * (1 if index or part.equal_kinds else 2)
                    drawn = _examples(build, count, public, seed_for(f"{kind}/{public}"))
                    cases += [Case(kind, public, args) for args in drawn]
        finally:
            set_hypothesis_home_dir(None)
    return tuple(cases)


def _examples(build: Callable[[Draw], tuple[Any, ...]], count: int, public: bool, seed: int) -> list[Any]:
    import hypothesis
    from hypothesis import strategies

    rng = seeded(seed)
    examples = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    # The unused integer keeps Hypothesis going when a kind has fewer choices than its quota.
    @hypothesis.given(strategies.data(), strategies.integers())
    def collect(data: strategies.DataObject, _: int) -> None:
        examples.append(tuple(build(Draw(data, rng, public))))

    collect()
    return examples[:count]


def _call(function: Formula, case: Case) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return function(*case.fresh_args())


def behaviour_of(part: Function, trial: Trial, convention: dict[str, Any]) -> Behaviour:
    try:
        with np.errstate(all="ignore"):
            behaviour = np.asarray(part.behaviour(trial, **convention), dtype=float).ravel()
    except WrongForm as form:
        return str(form)
    except Flaw:
        return None
    return behaviour if np.isfinite(behaviour).all() else None


def build_bench(part: Function, model: Model, cases: Sequence[Case]) -> Bench:
    # A function that draws random data has no one right result; its judge looks at properties.
    expected = tuple(None if _is_random(case) else _model_result(part, model, case) for case in cases)
    public = [(case, right) for case, right in zip(cases, expected, strict=True) if case.public]
    mistaken = tuple(
        (known.code, tuple(_mistaken_behaviour(part, wrong, case, right) for case, right in public))
        for known, wrong in model.each_mistake()
    )
    return Bench(tuple(cases), expected, mistaken)


def _is_random(case: Case) -> bool:
    return any(isinstance(arg, Rng) for arg in case.args)


def _model_result(part: Function, model: Model, case: Case) -> Any:
    try:
        return _call(model.function, case)
    except Exception as error:
        raise AuthorError(f"The model for {part.id!r} fails on a case ({case.kind}): {error!r}") from error


def _mistaken_behaviour(part: Function, wrong: Formula, case: Case, expected: Any) -> Behaviour:
    try:
        got = _call(wrong, case)
    except Exception:  # A wrong implementation may well fail on some kinds of case.
        return None
    behaviour = behaviour_of(part, Trial(case.args, expected, got), part.each_convention()[0])
    return to_figures(behaviour, 4) if isinstance(behaviour, np.ndarray) else behaviour
