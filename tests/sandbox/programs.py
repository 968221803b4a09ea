"""Short ways to write a program and run it."""

import time

import numpy as np
import psutil

from pcagrade.plain import Record
from pcagrade.sandbox import Cell, Limits, Program

DEFAULTS = Limits()
# Limits for tests that run into them. The steps that must pass take microseconds.
TIGHT = Limits(cell_seconds=0.2, part_seconds=0.3)
GIVEN = {"data": Record(x=np.arange(3.0), k=2, name="A", split=Record(labels=[0, 1]))}


def program(*sources, **options):
    return Program(
        tuple(Cell(f"cell {number}", source) for number, source in enumerate(sources, 1)), **options
    )


def run(worker, *sources, limits=DEFAULTS, given=GIVEN.__getitem__, **options):
    return worker.session(program(*sources, **options), limits, given)


def endings(results):
    return [result.ending for result in results]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
