import os
from contextlib import ExitStack
from unittest.mock import patch

import pytest

from pcagrade.sandbox import Worker
from tests.containers import PODMAN


@pytest.fixture(scope="package")
def worker():
    with Worker() as worker:
        yield worker


@pytest.fixture(scope="package")
def spawner():
    with Worker(launcher="spawn", confined=False) as worker:
        yield worker


@pytest.fixture(scope="package")
def contained():
    with ExitStack() as stack:
        with patch.dict(os.environ, PODMAN):
            worker = stack.enter_context(Worker(confined="container"))
        yield worker


@pytest.fixture(params=["worker", "spawner", "contained"])
def either_launcher(request):
    return request.getfixturevalue(request.param)
