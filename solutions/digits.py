"""Model answer, cases, keys and known mistakes for `digits`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pcagrade.authoring import Draw, Key, Misconception, Model, Record, Solution, mistakes_in

from . import misconceptions

NOT_CLIPPED = Misconception(
    "pixels-not-clipped",
    "The rebuilt pixels are not kept within their range",
    "Print the least and the greatest pixel of your result.",
    "A projection knows nothing of the range of a pixel.",
)
FITTED_TO_NOISE = Misconception(
    "fitted-to-noisy-images",
    "The components are fitted to the noisy images",
    "Which images show what a digit looks like without noise?",
    "Components of a few noisy images describe their noise too, and so keep it.",
)
AGAINST_NOISY = Misconception(
    "error-against-noisy-images",
    "The result is compared with the noisy images",
    "Doing nothing would score perfectly by your measure. What should the result be close to?",
    "The distance from the input is what was removed, not what is still wrong.",
)
PER_IMAGE = Misconception(
    "error-per-image",
    "Squared errors are added over an image's pixels instead of averaged",
    "No pixel can be out by more than its range. Check what your mean runs over.",
    "The error per pixel is the squared distance divided by d.",
)
DECODER_FORGOTTEN = Misconception(
    "decoder-not-counted",
    "Something that is needed to rebuild the images is not counted",
    "Try to write the line that rebuilds an image from only what you counted.",
    "Compression stores the scores, the components and the mean.",
)


def fit_images(images: np.ndarray, share: float) -> Any:
    rows = images.reshape(len(images), -1)
    mean = rows.mean(axis=0)
    _, sigma, Vt = np.linalg.svd(rows - mean, full_matrices=False)
    k = np.searchsorted(np.cumsum(sigma**2) / np.sum(sigma**2), share) + 1
    return mean, Vt[:k]


def project_images(images: np.ndarray, mean: Any, components: np.ndarray) -> Any:
    rows = images.reshape(len(images), -1)
    return ((rows - mean) @ components.T @ components + mean).reshape(images.shape)


def denoise_digits(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    mean, components = fit_images(train, share)
    return np.clip(project_images(noisy, mean, components), 0, 16)


@NOT_CLIPPED
def _unclipped(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    return project_images(noisy, *fit_images(train, share))


@misconceptions.MEAN_NOT_RESTORED
def _around_zero(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    return np.clip(_unclipped(train, noisy, share) - train.mean(axis=0), 0, 16)


@misconceptions.ONE_TOO_FEW
def _one_short(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    mean, components = fit_images(train, share)
    return np.clip(project_images(noisy, mean, components[:-1]), 0, 16)


@FITTED_TO_NOISE
def _from_noise(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    return denoise_digits(noisy, noisy, share)


@misconceptions.OWN_MEAN
def _own_mean(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    return denoise_digits(train, noisy - noisy.mean(axis=0) + train.mean(axis=0), share)


@misconceptions.NEW_NOT_CENTRED
def _uncentred(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    return denoise_digits(train, noisy + train.mean(axis=0), share)


@misconceptions.SIGMA_FOR_LAMBDA
def _by_sigma(train: np.ndarray, noisy: np.ndarray, share: float) -> Any:
    rows = train.reshape(len(train), -1)
    _, sigma, Vt = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    k = np.searchsorted(np.cumsum(sigma) / np.sum(sigma), share) + 1
    return np.clip(project_images(noisy, rows.mean(axis=0), Vt[:k]), 0, 16)


def _spectrum(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squares, and directions as rows, of rows that are taken as they come."""
    squares, vectors = np.linalg.eigh(rows.T @ rows)
    return np.abs(squares[::-1]), vectors.T[::-1]


def _running(values: np.ndarray) -> Any:
    return np.cumsum(values) / values.sum()


def _images(fewest: int, most: int, count: int) -> Callable[[Draw], tuple[np.ndarray, np.ndarray, float]]:
    def build(draw: Draw) -> tuple[np.ndarray, np.ndarray, float]:
        n = draw.integer(fewest, most)
        while True:
            rows, share = (
                draw.tables.handwriting.sample(draw.rng, n + count).X,
                draw.rng.randint(60, 91) / 100,
            )
            if np.abs(_running(_spectrum(rows[:n] - rows[:n].mean(axis=0))[0]) - share).min() > 1e-3:
                noisy = np.round(rows[n:] + draw.rng.normal(0, 4, (count, 64)), 1)
                return rows[:n].reshape(-1, 8, 8), noisy.reshape(-1, 8, 8), share

    return build


def _findings(given: Record) -> Record:
    rows = given.train.reshape(-1, 64)
    squares, directions = _spectrum(rows - rows.mean(axis=0))
    k = int(np.searchsorted(_running(squares), given.percent / 100)) + 1
    return Record(
        count=len(rows),
        squares=squares,
        running=_running(squares),
        directions=directions,
        k=k,
        projected=project_images(given.noisy, rows.mean(axis=0), directions[:k]),
        noisy_error=_error(given.noisy, given.clean),
    )


def _error(images: np.ndarray, truth: np.ndarray) -> float:
    return float(np.mean((images - truth) ** 2))


def _stored(given: Record, digit_components_kept: int) -> int:
    return int(digit_components_kept * (given.count + 64) + 64)


def _error_at(given: Record, digit_components_kept: int) -> float:
    images = project_images(
        given.noisy, given.train.mean(axis=0).ravel(), given.directions[:digit_components_kept]
    )
    return _error(images.clip(0, 16), given.clean)


def _top_four(rows: np.ndarray) -> np.ndarray:
    return _spectrum(rows)[1][:4].reshape(4, 8, 8)


def _standardised(given: Record) -> Any:
    rows = given.train.reshape(-1, 64)
    spread = rows.std(axis=0)
    return (rows - rows.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _fair(given: Record) -> bool:
    return bool(
        np.abs(given.running - given.percent / 100).min() > 5e-4
        # An iterative solver must find the same four pictures.
        and (given.squares[:4] > 1.03 * given.squares[1:5]).all()
    )


solution = Solution(
    {
        "eigendigits": Key(
            lambda g: g.directions[:4].reshape(4, 8, 8),
            mistakes={
                misconceptions.NOT_CENTRED: lambda g: _top_four(g.train.reshape(-1, 64)),
                misconceptions.STANDARDISED: lambda g: _top_four(_standardised(g)),
            },
        ),
        "digit_components_kept": Key(
            lambda g: g.k,
            mistakes={
                misconceptions.COUNTS_FROM_ZERO: lambda g: g.k - 1,
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: (
                    np.searchsorted(_running(np.sqrt(g.squares)), g.percent / 100) + 1
                ),
            },
            remark=lambda g, k: "That many do hold enough, but so do fewer." if k > g.k else None,
        ),
        "digit_numbers_stored": Key(
            lambda g: _stored(g, g.k),
            follow=_stored,
            mistakes={
                DECODER_FORGOTTEN: [
                    lambda g: g.k * g.count,
                    lambda g: g.k * (g.count + 64),
                    lambda g: g.k * g.count + 64,
                ]
            },
        ),
        "denoise_digits": Model(
            denoise_digits,
            {
                "ordinary images": _images(66, 80, 4),
                "one noisy image": _images(66, 70, 1),
                "fewer training images than pixels": _images(20, 30, 3),
            },
            mistakes=mistakes_in(globals()),
        ),
        "denoised_pixel_error": Key(
            lambda g: _error_at(g, g.k),
            follow=_error_at,
            mistakes={
                NOT_CLIPPED: lambda g: _error(g.projected, g.clean),
                AGAINST_NOISY: lambda g: _error(g.projected.clip(0, 16), g.noisy),
                PER_IMAGE: lambda g: 64 * _error_at(g, g.k),
            },
            builds_on=["denoise_digits"],
        ),
        "denoised_gallery": Key(
            lambda g: g.projected[:5].clip(0, 16),
            mistakes={
                misconceptions.MEAN_NOT_RESTORED: lambda g: (g.projected[:5] - g.train.mean(axis=0)).clip(
                    0, 16
                ),
                FITTED_TO_NOISE: lambda g: _from_noise(g.train, g.noisy, g.percent / 100)[:5],
            },
        ),
    },
    working=_findings,
    fair=_fair,
    edition=2,
)
