"""Many jobs on many cores. Each process builds its own tool once, then takes jobs until none are left."""

import gc
import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain, islice
from multiprocessing.util import Finalize
from typing import Any, TypeVar

from pcagrade.errors import GraderError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
OpenTool = Callable[[], AbstractContextManager[Callable[[Job], Outcome]]]

# Enough that one slow job leaves no core idle, and few enough that a class is never all in memory.
JOBS_AHEAD = 4

_process = threading.local()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def map_jobs(function: Callable[[Job], Outcome], jobs: Iterable[Job], processes: int) -> Iterator[Outcome]:
    """`function` of each job, in the order that they finish."""
    open_tool: Callable[[], Any] = partial(nullcontext, function)
    return run_jobs(open_tool, jobs, processes)


def run_jobs(open_tool: OpenTool[Job, Outcome], jobs: Iterable[Job], processes: int) -> Iterator[Outcome]:
    """Like `map_jobs`, for a function that each process has to open and close."""
    waiting = iter(jobs)
    first = list(islice(waiting, processes))
    waiting = chain(first, waiting)
    if len(first) == 1:
        with open_tool() as tool:
            yield from map(tool, waiting)
    elif first:
        # A forked process has the libraries loaded already, but only on Linux is forking safe.
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(len(first), context, _start_process, (open_tool,))
        try:
            running = {pool.submit(_run, job) for job in islice(waiting, JOBS_AHEAD * processes)}
            while running:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                running |= {pool.submit(_run, job) for job in islice(waiting, len(done))}
                yield from (future.result() for future in done)
        except BrokenProcessPool as error:
            raise GraderError("A process of ours was killed. Run the command again to carry on.") from error
        finally:
            pool.shutdown(cancel_futures=True)


def in_a_fresh_process(function: Callable[[], Outcome]) -> Outcome:
    with fresh_processes(1) as pool:
        return pool.submit(function).result()


@contextmanager
def fresh_processes(count: int) -> Iterator[Executor]:
    """For a program or a library with threads, which must not fork."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _watch_parent)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise GraderError("A process of ours was killed. Try again to carry on.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_process(open_tool: OpenTool[Any, Any]) -> None:
    # With the parent's objects counted, the collector would seldom come round to a job's cycles.
    gc.freeze()
    gc.set_threshold(2_000)
    if sys.platform == "linux":
        # Otherwise a sandbox would be pushed off its core after each short reply, for that to be read.
        with suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    _process.open_tool, _process.tool = open_tool, None
    _watch_parent()


def _watch_parent() -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Otherwise a killed grader would leave its processes waiting for ever, holding the course's lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(job: Any) -> Any:
    # Opened here rather than at start-up, so that an error in opening reaches the caller as itself.
    if _process.tool is None:
        stack = ExitStack()
        _process.tool = stack.enter_context(_process.open_tool())
        Finalize(None, stack.close, exitpriority=0)
    return _process.tool(job)
