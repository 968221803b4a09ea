"""`choose_k`: the model answer, the cases and the known mistakes."""

import numpy as np

from pcagrade.authoring import Cases, Draw, Misconception, mistakes_in

from . import misconceptions, spectra


def choose_k(eigenvalues: np.ndarray, threshold: float) -> int:
    running = np.cumsum(np.sort(eigenvalues)[::-1])
    return int(np.argmax(running / running[-1] >= threshold)) + 1


def _spectrum(draw: Draw, needed: int | None = None) -> tuple[np.ndarray, float]:
    """A shuffled spectrum, and a threshold well between two running shares."""
    d = draw.integer(6, 14)
    eigenvalues = np.round(40 * np.cumprod(draw.rng.uniform(0.65, 0.9, d)) + 0.5, 2)
    shares = np.r_[0, spectra.cumulative_shares(eigenvalues)]
    k = draw.rng.randint(3, d - 1) if needed is None else needed % (d + 1)
    return draw.rng.permutation(eigenvalues), round(float(shares[k - 1] + shares[k]) / 2, 4)


def _with_repeats(draw: Draw) -> tuple[np.ndarray, float]:
    eigenvalues = np.repeat(_spectrum(draw)[0][:4], 2)
    return draw.rng.permutation(eigenvalues), round(
        float(spectra.cumulative_shares(eigenvalues)[3:5].mean()), 4
    )


def _small(draw: Draw) -> tuple[np.ndarray, float]:
    eigenvalues, threshold = _spectrum(draw)
    return np.round(eigenvalues / 100, 4), threshold


def _on_the_threshold(draw: Draw) -> tuple[np.ndarray, float]:
    """Whole numbers that add up to 64, and a threshold in eighths, so that every share is an exact float."""
    size = draw.integer(4, 8)
    while True:
        eigenvalues = np.diff(np.r_[0.0, np.sort(draw.rng.permutation(63)[:size] + 1), 64])
        if eighths := [share for share in spectra.cumulative_shares(eigenvalues)[1:-1] if share * 8 % 1 == 0]:
            return eigenvalues, float(eighths[0])


def _in_order(draw: Draw, step: int) -> tuple[np.ndarray, float]:
    eigenvalues, threshold = _spectrum(draw)
    return np.sort(eigenvalues)[::step].copy(), threshold


def _beside_the_threshold(draw: Draw, offset: float) -> tuple[np.ndarray, float]:
    eigenvalues = _spectrum(draw)[0]
    return eigenvalues, round(float(spectra.cumulative_shares(eigenvalues)[draw.integer(2, 4)]) + offset, 5)


CHOOSE_K_CASES: Cases = {
    "eigenvalues in any order": _spectrum,
    "eigenvalues in descending order": lambda draw: _in_order(draw, -1),
    "eigenvalues in ascending order": lambda draw: _in_order(draw, 1),
    "one component is enough": lambda draw: _spectrum(draw, 1),
    "every component is needed": lambda draw: _spectrum(draw, -1),
    "repeated eigenvalues": _with_repeats,
    "eigenvalues below 1": _small,
    "a share just short of the threshold": lambda draw: _beside_the_threshold(draw, 2e-4),
    "a share just past the threshold": lambda draw: _beside_the_threshold(draw, -2e-4),
    "a share exactly at the threshold": _on_the_threshold,
}


@misconceptions.COUNTS_FROM_ZERO
def _k_from_zero(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold) - 1


@misconceptions.UNSORTED
def _k_unsorted(eigenvalues: np.ndarray, threshold: float) -> int:
    return int(np.argmax(np.cumsum(eigenvalues) / np.sum(eigenvalues) >= threshold)) + 1


@misconceptions.UNSORTED
def _k_reversed(eigenvalues: np.ndarray, threshold: float) -> int:
    return _k_unsorted(eigenvalues[::-1], threshold)


@misconceptions.ROOTED_EIGENVALUES
def _k_rooted(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(np.sqrt(eigenvalues), threshold)


@misconceptions.KEPT_FOR_LOST
def _k_of_discarded(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, 1 - threshold)


@misconceptions.ONE_TOO_MANY
def _k_one_more(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold) + 1


THRESHOLD_FIXED = Misconception(
    "threshold-ignored",
    "A fixed threshold is used instead of the argument",
    "Your result does not change with `threshold`.",
    "A function is called with other arguments than those it was tried on.",
)


@THRESHOLD_FIXED
def _k_at_95(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, 0.95)


@THRESHOLD_FIXED
def _k_at_90(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, 0.9)


@misconceptions.SMALLEST_FIRST
def _k_ascending(eigenvalues: np.ndarray, threshold: float) -> int:
    return _k_unsorted(np.sort(eigenvalues), threshold)


@Misconception(
    "strictly-above-threshold",
    "A share equal to the threshold is not counted as enough",
    "Read the condition again for the case where a share is exactly the threshold.",
    '"At least" is ≥.',
)
def _k_strict(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold + 1e-12)


@misconceptions.SQUARED_EIGENVALUES
def _k_squared(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues**2, threshold)


@Misconception(
    "threshold-on-raw-variance",
    "The threshold is compared with a variance or a percentage, not a share",
    "The threshold is a fraction of the total. Print what you compare it with.",
    "Divide the running sum by the total first.",
)
def _k_raw(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold / np.sum(eigenvalues))


@misconceptions.ONE_TOO_FEW
def _k_never_all(eigenvalues: np.ndarray, threshold: float) -> int | None:
    k = choose_k(eigenvalues, threshold)
    return k if k < len(eigenvalues) else None


CHOOSE_K_MISTAKES = mistakes_in(globals())
