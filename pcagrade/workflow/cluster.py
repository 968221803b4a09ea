"""Running the same jobs on a Dask cluster, which needs no shared file system."""

import atexit
import pickle
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any

from pcagrade import __version__
from pcagrade.course.library import grader_digest
from pcagrade.errors import GraderError, InputError
from pcagrade.grading.parallel import JOBS_AHEAD, Job, OpenTool, Outcome

_thread = threading.local()


def run_on_cluster(address: str, open_tool: OpenTool[Job, Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
    """Dask reruns a lost worker's jobs, and each outcome is handed back here once."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError as error:
        raise InputError("--scheduler needs Dask. Install pcagrade with its `dask` extra.") from error
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} ({error}). Check the address."
        ) from error
    with client:
        # A task rather than scattered data, so that it can be made again if every worker that had it is lost.
        tool = client.submit(bytes, pickle.dumps(open_tool), pure=False)
        run, waiting, running = uuid.uuid4().hex, iter(jobs), as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for job in islice(waiting, count):
                running.add(client.submit(_do, run, grader_digest(), tool, pickle.dumps(job), pure=False))

        submit(JOBS_AHEAD * max(sum(client.nthreads().values()), 4))
        for future in running:
            try:
                yield future.result()
            except KilledWorker as error:
                raise GraderError(f"{error} Run the command again to carry on.") from error
            submit(1)


def _do(run: str, grader: str, open_tool: bytes, job: bytes) -> Any:
    """Each of a worker's threads keeps its own warm sandbox for as long as one run lasts."""
    if grader != grader_digest():
        raise InputError(
            f"A Dask worker has another build of pcagrade ({__version__}). Install the same one."
        )
    if not hasattr(_thread, "stack"):
        _thread.stack, _thread.run = ExitStack(), None
        atexit.register(_thread.stack.close)
    if _thread.run != run:
        _thread.stack.close()
        _thread.tool = _thread.stack.enter_context(pickle.loads(open_tool)())
        _thread.run = run
    return _thread.tool(pickle.loads(job))
