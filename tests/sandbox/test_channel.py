"""A submission can write anything on the reply channel. It harms only itself."""

import pickle

import numpy as np
import pytest

from pcagrade.sandbox import Ending, Limits, wire
from tests.sandbox.programs import endings, run

IMPATIENT = Limits(cell_seconds=0.2, part_seconds=0.2, wall_seconds=0.5)
FORGER = """
import gc, os
channel = next(o for o in gc.get_objects() if type(o).__name__ == "Channel")
def write(data):
    channel._outgoing.write(data)
    channel._outgoing.flush()
def flood(data):
    while True: write(data)
def fine(): return 1
"""


def framed(payload):
    return wire.FRAME_HEADER.pack(len(payload)) + payload


NONSENSE = {
    "noise": bytes(range(256)),
    "huge length": b"\xff\xff\xff\xff",
    "empty": framed(b""),
    "pickle": framed(pickle.dumps(("result", 1))),
    "not a message": framed(wire.encode(7)),
    "unknown": wire.frame("full marks"),
    "our fault": wire.frame("broken", "blame the grader"),
    "second greeting": wire.frame("ready", 1, 0.0),
    "step backwards": wire.frame("step", -1, 0),
    "step out of range": wire.frame("step", 99, 0),
    "failure out of range": wire.frame("failed", 99, 1, "error", "", ()),
    "unknown ending": wire.frame("failed", 0, 1, "grader_error", "", ()),
    "overwrite of a name not asked for": wire.frame("overwrote", 0, 1, "x"),
    "unknown limit": wire.frame("over", "budget"),
    "unhashable name": wire.frame("given", []),
    "text as the forbidden name": wire.frame("result", 1, "hidden case", None),
    "array as the ending": wire.frame("result", 1, None, (np.ones(2), None, "", None)),
    "array as the subject": wire.frame(np.ones(2)),
    "short result": wire.frame("result", 1),
}


@pytest.mark.parametrize("data", NONSENSE.values(), ids=NONSENSE)
def test_nonsense_costs_the_step_that_wrote_it(worker, data):
    with run(worker, FORGER, f"write({data!r})\nx = 1") as session:
        assert [(failure.label, failure.kind) for failure in session.failures] == [("cell 2", Ending.died)]
        assert session.read("x") == {"x": 1}
        assert endings(session.call("write", [(data,)])) == [Ending.died]
        assert session.call("fine", [()])[0].value == 1


@pytest.mark.parametrize(
    "data",
    [wire.frame("id", "ada"), wire.frame("given", "data"), wire.frame("failed", 0, 1, "error", "", ())],
    ids=["ids", "questions whose answers are never read", "failures"],
)
def test_a_flood_of_valid_messages_runs_out_of_time(worker, data):
    with run(worker, FORGER, f"flood({data * 100!r})\nx = 1", limits=IMPATIENT) as session:
        assert [failure.kind for failure in session.failures] == [Ending.timeout]
        assert session.read("x") == {"x": 1}


def test_a_flood_of_noise_is_cut_short(either_launcher):
    with run(either_launcher, FORGER, "flood(bytes(2**16))\nx = 1") as session:
        assert [failure.kind for failure in session.failures] == [Ending.died]
        assert session.read("x") == {"x": 1}


def test_a_message_that_never_ends_runs_out_of_time(worker):
    with run(worker, FORGER, limits=IMPATIENT) as session:
        assert endings(session.call("write", [(wire.FRAME_HEADER.pack(10**6),)])) == [Ending.timeout]


def test_finishing_early_earns_nothing(worker):
    with run(worker, FORGER, f"write({wire.frame('done')!r})\nos._exit(0)\nx = 1") as session:
        assert session.read("x").get("x") != 1


@pytest.mark.parametrize("where", [("hidden case", 1), ("<0>", 314159), ("<0>", "text"), "text"])
def test_checked_fields_cannot_carry_a_hidden_case(worker, where):
    forged = wire.frame("result", None, None, ("error", "hidden case", "", where))
    with run(worker, FORGER) as session:
        (result,) = session.call("write", [(forged,)])
    assert (result.ending, result.error_type, result.where) == (Ending.error, None, None)
