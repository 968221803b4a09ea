import gc
import os
import shutil

# Before NumPy loads: BLAS threads would fight the other test process.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from tests import suites
from tests.containers import NO_ENGINE
from tests.support import BIN, new_course, released, run

STUDENTS = ("ada", "bob", "cy", "dee")
# Each file runs in one process. The longest start first, so that none is left running alone at the end.
LONGEST = ("whole_loop", "guides", "mishaps", "gradescope", "many_students", "given_to_students", "regrading")


def pytest_configure():
    os.environ.update(NO_ENGINE)


def pytest_collection_modifyitems(items):
    places = {f"test_{name}": place for place, name in enumerate(LONGEST)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


def pytest_collection():
    gc.disable()


def pytest_collection_finish():
    # Otherwise every full collection goes through all the libraries that any test imports.
    gc.freeze()
    gc.enable()


@pytest.fixture(scope="session", autouse=True)
def _shared_suites(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    os.environ[suites.FOLDER] = str((own if worker_id == "master" else own.parent) / "suites")


@pytest.fixture(scope="session")
def shared_course(tmp_path_factory):
    """The whole of `pca`, released. Tests that change it take `course` instead."""
    root = new_course(tmp_path_factory.mktemp("course"))
    released(root, STUDENTS)
    return root


@pytest.fixture
def course(shared_course, tmp_path):
    return shutil.copytree(shared_course, tmp_path / "course")


@pytest.fixture
def small_course(tmp_path):
    """`pca` cut down to the five one-point values of `spectrum`."""
    root = new_course(tmp_path / "course", ["spectrum"])
    released(root, STUDENTS)
    return root


@pytest.fixture(scope="module")
def browser():
    """Real Chromium. While Playwright is open, nothing else in this thread can run an event loop."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # The shell is the same engine, and opens a page in a quarter of the time.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """With no cookie, storage or cache from any other."""
    yield browser.new_page(viewport={"width": 1280, "height": 1000})
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """No environment is left from an earlier run. uv keeps its own cache, and uses .ci/tools's Pythons."""
    folder = tmp_path_factory.mktemp("cache")
    downloads = run("uv", "cache", "dir", cwd=folder).stdout.strip()
    path = os.pathsep.join(map(str, [BIN, *BIN.parent.glob("pythons/*/bin"), os.environ["PATH"]]))
    return {
        "XDG_CACHE_HOME": str(folder),
        "UV_CACHE_DIR": downloads,
        "UV_PYTHON_DOWNLOADS": "never",
        "PATH": path,
    }
