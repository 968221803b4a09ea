"""Bundled functions' cases take seconds to draw, so a test run draws each set once.

That goes for `support.released` and for warm commands. A course with code of its own always draws anew.
"""

import os
import pickle
from pathlib import Path
from unittest.mock import patch

from filelock import FileLock

from pcagrade.course.assignment import Assignment
from pcagrade.files import digest_of, write_whole

_draw_suite = Assignment.draw_suite
# While pytest runs, this variable names a folder that all its processes share.
FOLDER = "DRAWN_SUITES"


def drawn_once():
    return patch.object(Assignment, "draw_suite", _remembered)


def _remembered(assignment, part, seed_for):
    if FOLDER not in os.environ or any(path.endswith(".py") for path in assignment.library.own):
        return _draw_suite(assignment, part, seed_for)
    name = assignment.exercise_of(part)
    data = assignment.library.frozen_data([name], with_held_out=True)
    asked = (name, assignment.exercises[name].settings, assignment.settings.divisor, data)
    file = Path(os.environ[FOLDER], digest_of(seed_for(assignment.name, part), asked))
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            write_whole(file, pickle.dumps(_draw_suite(assignment, part, seed_for)))
    return pickle.loads(file.read_bytes())
