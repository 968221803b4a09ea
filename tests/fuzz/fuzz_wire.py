"""Fuzzes what the grader does with a child's bytes: `python tests/fuzz/fuzz_wire.py -max_total_time=180`.

Needs atheris. Any bytes must give plain data or a refusal, and so must the checks on a decoded message.
"""

import sys
import tempfile
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["pcagrade"]):
    from pcagrade.plain import Opaque
    from pcagrade.sandbox import Cell, Program, wire
    from pcagrade.sandbox.claims import Claims
    from pcagrade.sandbox.meter import Lost

BUDGET = 1 << 16
SCALARS = (type(None), type(...), bool, int, float, complex, str, Fraction, Opaque)
CLAIMS = Claims(Program((Cell("cell 1", "import absent\nx = 1"),), {"helper.py": b"y = 2"}), [])
SEEDS = [
    ("failed", 0, 1, "error", "message", ("x",)),
    ("result", None, "a.B", ("error", "KeyError", "message", ("<0>", 2))),
    ("result", [np.eye(2), np.zeros((0, 2), bool), np.array(1j)], None, None),
    ("result", 1, None, (np.ones(2), None, "", (np.ones(2), 1))),
    (np.ones(2), 0, 1, np.ones(2)),
    ("value", {1: {2.5, "é"}, (...,): [Fraction(1, 3), 2j, Opaque("Model", True)]}),
]


def assert_plain(value):
    if type(value) is dict:
        value = list(value.items())
    if type(value) in (list, tuple, set):
        for item in value:
            assert_plain(item)
    elif type(value) is np.ndarray:
        assert value.dtype.kind in "biufc" and value.flags.writeable and value.nbytes <= BUDGET
    else:
        assert type(value) in SCALARS


def try_bytes(data):
    try:
        value = wire.Decoder(data, BUDGET).value()
    except wire.WireError:
        return
    assert_plain(value)
    assert_plain(wire.Decoder(wire.encode(value), wire.UNLIMITED).value())
    with suppress(Lost):
        assert CLAIMS.failure(value).line in (1, 2)
    with suppress(Lost):
        result = CLAIMS.result(value, ["a.B"])
        assert str(result.where) in ("None", "cell 1, line 1", "cell 1, line 2", "helper.py, line 1")
        assert result.message.isprintable()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS):
            Path(corpus, str(number)).write_bytes(wire.encode(seed))
        atheris.Setup([*sys.argv, corpus], try_bytes)
        atheris.Fuzz()
