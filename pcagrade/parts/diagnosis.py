"""Naming the mistake in a function from its behaviour on the public cases, or saying nothing."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from pcagrade.maths.arrays import Array
from pcagrade.parts.cases import Behaviour, Suite, Trial
from pcagrade.parts.verdicts import Flaw, WrongForm
from pcagrade.sandbox import CallResult

Reduce = Callable[[Trial], Array]
# Ties and null spaces leave a solver free, so the same mistake need not agree on every case.
_AGREEMENT_NEEDED = 0.7


def behaviour_of(reduce: Reduce, trial: Trial) -> Behaviour:
    try:
        with np.errstate(all="ignore"):
            behaviour = np.asarray(reduce(trial), dtype=float).ravel()
    except WrongForm as form:
        return str(form)
    except Flaw:
        return None
    return behaviour if np.isfinite(behaviour).all() else None


def mistake_behind(
    suite: Suite,
    calls: Sequence[CallResult],
    failed: Sequence[bool],
    reductions: Iterable[Reduce],
    tolerance: float,
) -> str | None:
    """The code of the one known mistake that behaves as this function does, under any of the reductions."""
    public = suite.public_half()
    ordinary = np.array([case.kind == suite.cases[0].kind for case in public.cases])
    wrong = np.array(failed[: len(public.cases)])
    scores: dict[str, int] = {}
    for reduce in reductions:
        seen = [
            None if call.ending else behaviour_of(reduce, Trial(case.args, expected, call.value))
            for case, expected, call in zip(public.cases, public.expected, calls, strict=False)
        ]
        comparable = np.array([behaviour is not None for behaviour in seen])
        for code, behaviours in suite.mistaken:
            agrees = np.array([_alike(*pair, tolerance) for pair in zip(seen, behaviours, strict=True)])
            if (
                agrees[ordinary].all()
                and agrees.sum() >= _AGREEMENT_NEEDED * comparable.sum()
                and 2 * (agrees & wrong).sum() >= max((comparable & wrong).sum(), 1)
            ):
                scores[code] = max(scores.get(code, 0), int(agrees.sum()))
    best = [code for code, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _alike(seen: Behaviour, known: Behaviour, tolerance: float) -> bool:
    if not (isinstance(seen, np.ndarray) and isinstance(known, np.ndarray) and seen.shape == known.shape):
        return isinstance(seen, str) and isinstance(known, str) and seen == known
    return bool(np.abs(seen - known).max() <= tolerance * np.abs(known).max())
