"""Array types, and rounding that every machine agrees on."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def to_figures(values: ArrayLike, figures: int) -> Array:
    """`values` rounded to significant figures, through decimal text so that they print as they are."""
    array = np.asarray(values, dtype=float)
    return np.array([float(f"{value:.{figures}g}") for value in array.flat]).reshape(array.shape)


def to_binary_places(values: Array, places: int) -> Array:
    """`values` on a grid of 2**-places. Products of such arrays are exact, so no BLAS can change them."""
    return np.asarray(np.rint(values * 2.0**places) / 2.0**places)
