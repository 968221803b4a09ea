"""Makes unseeded randomness repeatable."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import numpy.random

_SEED = 20_240_229
_plain_seed = random.Random.seed


@cache
def _entropy() -> random.Random:
    return random.Random(_SEED + 1)


def _random_bits(count: int) -> int:
    return _entropy().getrandbits(count)


def reseed() -> None:
    """Restart the global generators, and the entropy that new generators draw on."""
    _entropy.cache_clear()
    random.seed(_SEED)
    np.random.seed(_SEED)


def _seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
    _plain_seed(self, _random_bits(128) if a is None else a, version)


@contextmanager
def repeatable() -> Iterator[None]:
    """Inside, a generator made without a seed gets a fixed one. Afterwards all is as it was."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    swaps: list[tuple[object, str, object]] = [
        # Every unseeded NumPy generator gets its entropy here, whatever name it was imported under.
        (np.random.bit_generator, "randbits", _random_bits),
        (random.Random, "seed", _seed_from_entropy),
        (random, "seed", _seed_from_entropy.__get__(vars(random)["_inst"])),
    ]
    originals = [(owner, name, getattr(owner, name)) for owner, name, _ in swaps]
    for swap in swaps:
        setattr(*swap)
    try:
        reseed()
        yield
    finally:
        for original in originals:
            setattr(*original)
        random.setstate(python_state)
        np.random.set_state(numpy_state)
