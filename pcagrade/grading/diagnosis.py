"""Naming the mistake in a function from its behaviour on the public cases, or saying nothing."""

from collections.abc import Sequence

import numpy as np

from pcagrade.authoring.cases import Behaviour, Bench, behaviour_of
from pcagrade.authoring.parts import Function, Trial
from pcagrade.sandbox import CallResult

# Ties and null spaces leave a solver free, so the same mistake need not agree on every case.
_AGREEMENT_NEEDED = 0.7


def mistake_behind(
    part: Function, bench: Bench, calls: Sequence[CallResult], failed: Sequence[bool]
) -> str | None:
    """The code of the one known mistake that behaves as this function does."""
    public = bench.public_half()
    ordinary = np.array([case.kind == bench.cases[0].kind for case in public.cases])
    wrong = np.array(failed[: len(public.cases)])
    scores: dict[str, int] = {}
    for convention in part.each_convention():
        seen = [
            None if call.ending else behaviour_of(part, Trial(case.args, expected, call.value), convention)
            for case, expected, call in zip(public.cases, public.expected, calls, strict=False)
        ]
        comparable = np.array([behaviour is not None for behaviour in seen])
        for code, behaviours in bench.mistaken:
            agrees = np.array([_alike(part, *pair) for pair in zip(seen, behaviours, strict=True)])
            if (
                agrees[ordinary].all()
                and agrees.sum() >= _AGREEMENT_NEEDED * comparable.sum()
                and 2 * (agrees & wrong).sum() >= max((comparable & wrong).sum(), 1)
            ):
                scores[code] = max(scores.get(code, 0), int(agrees.sum()))
    best = [code for code, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _alike(part: Function, seen: Behaviour, known: Behaviour) -> bool:
    if not (isinstance(seen, np.ndarray) and isinstance(known, np.ndarray) and seen.shape == known.shape):
        return isinstance(seen, str) and isinstance(known, str) and seen == known
    return bool(np.abs(seen - known).max() <= part.behaviour_tolerance * np.abs(known).max())
