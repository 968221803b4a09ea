import os
import shutil

# Before NumPy loads: BLAS threads would fight the other test process.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from tests.support import new_course, released

STUDENTS = ("ada", "bob", "cy", "dee")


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


@pytest.fixture
def page():
    """A page in real Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1280, "height": 1000})
        browser.close()
