import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import fields, replace
from pathlib import Path

import psutil
import pytest

from pcagrade.plain import Opaque
from pcagrade.sandbox import Ending, Limits, Worker
from pcagrade.sandbox.budgets import BatchBudget, CellBudget
from pcagrade.sandbox.meter import Lost
from tests.sandbox.programs import DEFAULTS, TIGHT, endings, is_gone, run, wait_until

IMPORTS = "import ctypes, itertools, os, threading, time, numpy as np"
# A statement, the limits that it passes, and how it ends.
EXCESSES = {
    "endless loop": ("while True: pass", {"cell_seconds": 0.2, "part_seconds": 0.2}, Ending.timeout),
    "endless loop in C": (
        "sum(itertools.count())",
        {"cell_seconds": 0.2, "part_seconds": 0.2},
        Ending.timeout,
    ),
    "sleep": ("time.sleep(10**6)", {"wall_seconds": 0.3}, Ending.timeout),
    "segfault": ("ctypes.string_at(0)", {}, Ending.died),
    "abort": ("os.abort()", {}, Ending.died),
    "exit": ("os._exit(0)", {}, Ending.died),
    "closed channel": ("os.closerange(0, 64) or time.sleep(10**6)", {}, Ending.died),
    "memory": ("np.ones(2**27)", {"memory_mb": 200}, Ending.limit),
    "output": ("while True: print('x' * 1000)", {"output_mb": 1}, Ending.limit),
    "file": ("open('big', 'wb', 0).writelines([bytes(2**20)] * 2)", {"file_mb": 1}, Ending.limit),
    "scratch": (
        "for n in range(40): open(str(n), 'wb').write(bytes(2**20))",
        {"scratch_mb": 2},
        Ending.limit,
    ),
    "empty files": ("for n in itertools.count(): open(str(n), 'w')", {"scratch_mb": 1}, Ending.limit),
    "threads": (
        "for _ in range(9): threading.Thread(target=time.sleep, args=[99]).start()",
        {"processes": 4},
        Ending.limit,
    ),
}


@pytest.mark.parametrize(("statement", "settings", "ending"), EXCESSES.values(), ids=EXCESSES)
def test_an_excess_costs_one_statement_or_one_call(worker, statement, settings, ending):
    function = f"def f(bad):\n    if bad:\n        {statement}\n    return before"
    source = f"before = 1\nif True:\n    {statement}\n    lost = 1\nafter = 2"
    with run(worker, IMPORTS, source, function, limits=Limits(**settings)) as session:
        assert [(each.label, each.kind, each.names[-1]) for each in session.failures] == [
            ("cell 2", ending, "lost")
        ]
        assert session.read(["before", "lost", "after"]) == {"before": 1, "after": 2}
        assert endings(session.call("f", [(False,), (True,), (False,)])) == [None, ending, None]


def test_spawned_children_are_limited_and_replayed(spawner):
    with run(
        spawner, "while True: pass\ndef f(a): return a or __import__('os')._exit(3)", limits=TIGHT
    ) as session:
        assert [failure.kind for failure in session.failures] == [Ending.timeout]
        died, returned = session.call("f", [(0,), (1,)])
    assert (died.ending, died.message, returned.value) == (Ending.died, "ended Python, with exit status 3", 1)


def test_unconfined_processes_are_counted():
    source = (
        "import os, time\nif True:\n    for _ in range(4): os.fork() or time.sleep(99)\n    time.sleep(99)"
    )
    with Worker(confined=False) as worker, run(worker, source, limits=Limits(processes=3)) as session:
        assert [failure.kind for failure in session.failures] == [Ending.limit]


def test_returned_values_are_bounded_singly_and_together(worker):
    source = "import numpy as np\nbig = np.ones(2**18)\nf = np.ones"
    with run(worker, source, limits=Limits(value_mb=1)) as session:
        assert isinstance(session.read(["big"])["big"], Opaque)
        assert endings(session.call("f", [(2**18,), (2**16,)])) == [Ending.limit, None]
        assert endings(session.call("f", [(120_000,)] * 6)) == [None] * 4 + [Ending.limit] * 2


def test_a_value_that_hangs_when_read_costs_only_itself(worker):
    source = "def forever():\n    while True: pass\n    yield\na, b, c = 1, forever(), 3"
    with run(worker, source, limits=TIGHT) as session:
        found = session.read("abcd")
    assert isinstance(found.pop("b"), Opaque)
    assert found == {"a": 1, "c": 3}


def test_a_hang_on_one_kind_of_case_spares_the_others(worker):
    with run(worker, "def f(kind):\n    while kind == 'hard': pass", limits=TIGHT) as session:
        results = session.call("f", [("easy",)] * 3 + [("hard",)] * 20 + [("easy",)] * 3)
        assert endings(results) == [None] * 3 + [Ending.timeout] * 20 + [None] * 3
        assert endings(session.call("f", [("easy",)])) == [None]


def test_nothing_survives_a_replay(worker):
    source = "import os\ndef f(die):\n    if die: open('case', 'w'); os._exit(1)\n    return os.listdir()"
    with run(worker, source) as session:
        assert session.call("f", [(True,), (False,)])[1].value == []


def test_a_call_cannot_pass_its_arguments_out_as_an_id(worker):
    with run(worker, "import os, pcagrade\ndef f(a): pcagrade.start('', a); os._exit(1)") as session:
        session.call("f", [("hidden",), ("hidden",)])
    assert session.typed_ids == ()


def test_functions_outlast_the_total_budget(worker):
    loops = ["while True: pass"] * 30
    source = "import numpy as np\nEPS = np.finfo(float).eps\ndef f(): return EPS > 0\nlate = f()"
    with run(worker, "early = 1", *loops, source, limits=replace(TIGHT, total_seconds=0.3)) as session:
        assert session.read(["early", "late"]) == {"early": 1}
        assert session.call("f", [()])[0].value is True
    assert {failure.kind for failure in session.failures} == {Ending.timeout}
    assert session.failures[-1].names == ("late",)


def test_a_program_that_keeps_dying_is_given_up(worker):
    with run(worker, "import os\n" + "x = os._exit(1)\n" * 60) as session:
        assert session.failures[-1].kind is Ending.limit
        assert session.read("x") == {}
        assert endings(session.call("f", [()])) == [Ending.died]


def test_a_child_killed_from_outside_gets_another_try(worker):
    with run(worker, "import os\ndef f(): return os.getpid()") as session:
        child = psutil.Process(session.call("f", [()])[0].value)
        assert psutil.Process() in child.parents()
        child.kill()
        wait_until(lambda: is_gone(child))
        assert endings(session.call("f", [()])) == [None]


def test_a_busy_machine_causes_no_timeout(worker):
    """The work gets a sixth of one processor, so by the clock it takes twice any limit."""
    source = "import os, time\npid = os.getpid()\ndef f():\n    end = time.process_time() + 0.15\n"
    source += "    while time.process_time() < end: pass"
    limits = Limits(part_seconds=0.45, wall_seconds=0.45)
    with run(worker, source, limits=limits) as session, ExitStack() as stack:
        hog = [sys.executable, "-S", "-c", "while True: pass"]
        hogs = [stack.enter_context(subprocess.Popen(hog, start_new_session=True)) for _ in range(5)]
        for process in hogs:
            stack.callback(process.kill)
        for pid in (session.read(["pid"])["pid"], *(process.pid for process in hogs)):
            os.sched_setaffinity(pid, {min(os.sched_getaffinity(0))})
        assert endings(session.call("f", [()])) == [None]


def test_one_slow_call_may_use_the_whole_part():
    assert BatchBudget(DEFAULTS).allowance(calls_left=30) == DEFAULTS.part_seconds


def test_a_function_that_always_hangs_costs_half_a_part_more_at_most():
    budget, total = BatchBudget(DEFAULTS), 0.0
    for calls_left in range(40, 0, -1):
        seconds = budget.allowance(calls_left)
        budget.lost(seconds, timed_out=True)
        total += seconds
    assert total == pytest.approx(1.5 * DEFAULTS.part_seconds)


def test_statements_share_their_cell_and_replays_are_not_charged_to_the_total():
    budget = CellBudget(Limits(cell_seconds=30, total_seconds=65))
    assert [budget.advance((0, 1), 0), budget.advance((0, 2), 20), budget.advance((1, 1), 25)] == [30, 10, 30]
    budget.lose(Lost(Ending.timeout, ""), 55)
    budget.start_run()
    assert [budget.advance((0, 1), 0), budget.advance((2, 1), 25), budget.advance((3, 1), 36)] == [60, 10, 3]


def test_replays_drop_slow_steps_and_then_stop():
    budget = CellBudget(DEFAULTS)

    def replay(*readings):
        budget.start_run()
        allowances = [budget.advance((cell, 1), spent) for cell, spent in enumerate(readings)]
        budget.finish(readings[-1])
        return allowances

    for _ in range(13):
        replay(0, 25, 25)
    assert budget.skipped == {}
    replay(0, 25, 25)
    replay(0)
    assert list(budget.skipped) == [(0, 1)]
    assert replay(0, 300)[-1] is None
    assert budget.is_exhausted


@pytest.mark.parametrize("value", [0, -1, float("nan"), float("inf")])
def test_a_limit_must_be_a_positive_number(value):
    with pytest.raises(ValueError, match="wall_seconds"):
        Limits(wall_seconds=value)


def test_every_limit_is_documented_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "security.md").read_text(encoding="utf-8")
    assert [
        field.name for field in fields(Limits) if f"| `{field.name}` | {field.default:g} |" not in page
    ] == []
