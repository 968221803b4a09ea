import pytest

from pcagrade.sandbox import Worker


@pytest.fixture(scope="package")
def worker():
    with Worker() as worker:
        yield worker


@pytest.fixture(scope="package")
def spawner():
    with Worker(launcher="spawn", confined=False) as worker:
        yield worker


@pytest.fixture(params=["worker", "spawner"])
def either_launcher(request):
    return request.getfixturevalue(request.param)
