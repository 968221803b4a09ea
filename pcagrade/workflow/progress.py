"""How a front end hears of a long job."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

# Given a label and a number of steps, yields the function to call after each.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]


@contextmanager
def unseen(label: str, total: int) -> Iterator[Callable[[], None]]:
    yield lambda: None
