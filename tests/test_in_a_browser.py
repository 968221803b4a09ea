"""JupyterLab and formgrader, in real Chromium. Screenshots are left in the temporary folder."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest
from playwright.sync_api import expect

from tests.grading.test_functions import UNCENTRED
from tests.support import (
    BIN,
    fill_notebook,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    released,
    rows_of,
    run,
    write,
)

expect.set_options(timeout=60_000)
TOKEN = "for-this-test"


@contextmanager
def jupyter(folder, home):
    """The address of a JupyterLab that serves `folder` on loopback."""
    environment = os.environ | {
        "HOME": str(home),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "PATH": f"{BIN}:{os.environ['PATH']}",
    }
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
        f"--IdentityProvider.token={TOKEN}",
    ]
    options += [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    server = subprocess.Popen(
        [BIN / "jupyter-lab", *options], cwd=folder, env=environment, stderr=subprocess.DEVNULL
    )
    try:
        while not (address := _address_once_open(home)):
            assert server.poll() is None
            time.sleep(0.1)
        yield address
    finally:
        server.terminate()
        server.wait()


def _address_once_open(home):
    """The server writes its file a moment before it listens."""
    for file in home.glob("runtime/jpserver-*.json"):
        with suppress(json.JSONDecodeError, ConnectionRefusedError):
            about = json.loads(file.read_text())
            socket.create_connection(("127.0.0.1", about["port"])).close()
            return about["url"]
    return None


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def open_and_run(page, address, name):
    page.goto(f"{address}doc/tree/{name}?token={TOKEN}")
    expect(page.get_by_text("| Idle")).to_be_visible()
    run_all(page)


def cell_with(page, text):
    return page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=text)).first


def retype(page, containing, source):
    cell_with(page, containing).locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(source)


@pytest.fixture
def lab(tmp_path):
    """In the dark theme, and with every cell drawn whether or not it is in view."""
    root = new_course(tmp_path / "course", ["svd", "spectrum"], 'practice = ["spectrum", "scree", "svd"]')
    released(root, ["ada"])
    fill_notebook(
        root / "handouts/pca/pca.ipynb", root / "handouts/pca/pca.ipynb", "ada", {"fit_pca": UNCENTRED}
    )
    settings = tmp_path / ".jupyter/lab/user-settings/@jupyterlab"
    write(settings / "notebook-extension/tracker.jupyterlab-settings", '{"windowingMode": "none"}')
    write(settings / "apputils-extension/themes.jupyterlab-settings", '{"theme": "JupyterLab Dark"}')
    with jupyter(root / "handouts/pca", tmp_path) as address:
        yield root, address


def test_a_student_in_jupyterlab(page, lab, tmp_path):
    root, address = lab
    open_and_run(page, address, "pca.ipynb")
    check = cell_with(page, 'work.check("svd")').locator(".part").first
    expect(check).to_contain_text("not centred")
    expect(page.locator(".jp-OutputArea mjx-container").first).to_be_visible()
    check.screenshot(path=tmp_path / "wrong.png")
    retype(page, "def fit_pca", model_code(paper_of(root, "ada"))["fit_pca"])
    run_all(page)
    expect(check).to_contain_text("Passed")

    open_and_run(page, address, "practice.ipynb")
    expect(cell_with(page, "svd_work.check").locator(".part").first).to_contain_text("No answer")
    for name in ("sweep_direction", "raise_noise", "move_signal"):
        cell = cell_with(page, name)
        caption = cell.locator(".widget-html-content p")
        before = caption.inner_text()
        cell.locator(".widget-readout").first.fill("13" if name != "raise_noise" else "3")
        page.keyboard.press("Enter")
        expect(caption).not_to_have_text(before)
        cell.screenshot(path=tmp_path / f"{name}.png")
    picture = page.get_by_alt_text("Quiet recording")
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    picture.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "question.png")

    # A typed answer is still right after another Run All, and each check is of its own section.
    numbers = page.locator(".jp-OutputArea blockquote").first.inner_text().split(",")
    retype(page, "total_variance = ...", f"total_variance = {sum(map(float, numbers)):.4g}")
    retype(page, "def fit_pca", UNCENTRED)
    retype(page, "def choose_k", "import numbpy")
    run_all(page)
    expect(cell_with(page, "spectrum_work.check").locator(".part").first).to_contain_text("Passed")
    error = cell_with(page, "numbpy").locator(".jp-OutputArea")
    expect(error).to_have_text(
        "This needs the library numbpy, which is not installed: check its spelling, or install it."
    )
    retype(page, "numbpy", "pass")
    run_all(page)
    check = cell_with(page, "svd_work.check").locator(".part").first
    expect(check).to_contain_text('*svd_work.cases("fit_pca")')
    cell_with(page, "spectrum_work.check").scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "practice.png")


def test_free_text_is_marked_in_formgrader_and_the_mark_survives_autograde(page, tmp_path):
    root, school = new_course(tmp_path / "course", ["spectrum", "reflection"]), tmp_path / "school"
    *_, essay = released(root, ["ada"]).assignment.parts
    pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=root)
    run("nbgrader", "generate_assignment", "pca", cwd=school)
    handed_in = school / "submitted/ada/pca/pca.ipynb"
    answers = model_code(paper_of(root, "ada")) | {essay: f'{essay} = "Variance is not information."'}
    fill_notebook(school / "release/pca/pca.ipynb", handed_in, "ada", answers)
    run("nbgrader", "autograde", "pca", cwd=school)

    def exported_score():
        run("nbgrader", "export", cwd=school)
        return rows_of(school / "grades.csv")[0]["score"]

    assert exported_score() == ""
    with jupyter(school, tmp_path) as address:
        page.set_extra_http_headers({"Authorization": f"token {TOKEN}"})
        page.goto(f"{address}formgrader/gradebook/pca/pca")
        page.goto(address.rstrip("/") + page.get_by_role("link", name="Submission #1").get_attribute("href"))
        expect(page.locator("body")).to_contain_text("Variance is not information.")
        expect(page.locator("input#total_variance")).to_have_attribute("placeholder", "1")
        page.locator(f"input#{essay}").fill("0.5")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.keyboard.press("Tab")
        page.screenshot(path=tmp_path / "formgrader.png")
    run("nbgrader", "autograde", "pca", "--force", cwd=school)
    assert exported_score() == "5.5"
