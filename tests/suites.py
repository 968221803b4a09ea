"""Bundled functions' cases take seconds to draw, so `support.released` draws each set once in a test run."""

import pickle
from unittest.mock import patch

from filelock import FileLock

from pcagrade.course.assignment import Assignment
from pcagrade.files import digest_of, write_whole

_draw_suite = Assignment.draw_suite
# While pytest runs, a folder that all its processes share.
folder = None


def drawn_once():
    return patch.object(Assignment, "draw_suite", _remembered if folder else _draw_suite)


def _remembered(assignment, part, seed_for):
    if any(path.endswith(".py") for path in assignment.library.own):
        return _draw_suite(assignment, part, seed_for)
    name = assignment.exercise_of(part)
    data = assignment.library.frozen_data([name], with_held_out=True)
    asked = (name, assignment.exercises[name].settings, assignment.settings.divisor, data)
    file = folder / digest_of(seed_for(assignment.name, part), asked)
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            write_whole(file, pickle.dumps(_draw_suite(assignment, part, seed_for)))
    return pickle.loads(file.read_bytes())
