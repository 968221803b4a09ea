"""Pages, JupyterLab and formgrader, in real Chromium. Screenshots are left in the temporary folder."""

import json
import os
import re
import subprocess
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from pcagrade.course.folder import Course
from pcagrade.course.lateness import Lateness
from pcagrade.intake.programs import ANSWER_PLACEHOLDER
from pcagrade.records.standings import Standing
from pcagrade.reports.class_report import class_report
from pcagrade.roster.people import Student
from pcagrade.workflow.opening import open_release
from tests.grading.test_functions import UNCENTRED
from tests.support import (
    BIN,
    edit,
    fill_notebook,
    model_code,
    new_course,
    paper_of,
    pcagrade,
    released,
    rows_of,
    run,
    script,
    write,
)

expect.set_options(timeout=60_000)
TOKEN = "for-this-test"


def open_offline(page, file):
    """Returns the list that gathers script errors and requests for anything else."""
    trouble = []
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
    )
    page.goto(file.as_uri())
    return trouble


def test_the_feedback_page_and_the_report(page, course):
    right = model_code(paper_of(course, "ada"))
    write(course / "in/ada.py", script(right | {"fit_pca": UNCENTRED, "reconstruct": "", "choose_k": ""}))
    write(course / "in/bob.py", script(model_code(paper_of(course, "bob"))))
    write(course / "in/cy.py", "k_needed = '<img src=x onerror=alert(1)>'\nimport numpy as np" + UNCENTRED)
    pcagrade("grade", "pca", "in", cwd=course)
    trouble = open_offline(page, course / "results/pca/report.html")

    def ids():
        return page.locator("#students tbody td:first-child").all_inner_texts()

    expect(page.locator("#reteach tr").nth(1)).to_contain_text("The data is not centred")
    page.get_by_role("button", name="Score").click()
    assert ids() == ["dee", "cy", "ada", "bob"]
    page.get_by_role("button", name="Score").click()
    assert ids() == ["bob", "ada", "cy", "dee"]
    page.get_by_label("Search").fill("NOT-CENTRED")
    assert ids() == ["ada", "cy"]
    page.get_by_role("link", name="work").last.click()
    expect(page.locator("body")).to_contain_text("onerror")
    page.go_back()
    page.locator("#students tr", has_text="ada").get_by_role("link", name="feedback").click()
    expect(page.locator(".score")).to_contain_text("76")
    expect(page.locator("#fit_pca")).to_contain_text("Try: The result changes")
    assert page.locator("svg").count() == 3
    assert page.locator("#whitening_proof .chain math").first.bounding_box()["height"] > 15
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert trouble == []


def test_the_feedback_page_of_a_held_result_shows_the_cause_and_no_score(page, small_course, tmp_path):
    answers = model_code(paper_of(small_course, "ada"))
    write(
        small_course / "in/ada.py", script(answers | {"k_needed": "import jax\nk_needed = jax.numpy.sum(3)"})
    )
    pcagrade("grade", "pca", "in", cwd=small_course, expect=None)
    trouble = open_offline(page, small_course / "results/pca/students/ada/feedback.html")
    page.screenshot(path=tmp_path / "held.png", full_page=True)
    expect(page.locator(".score")).to_have_text("– / 5")
    expect(page.locator("header")).to_contain_text("Your mark is not final.")
    expect(page.locator("#k_needed .points")).to_have_text("– / 1")
    expect(page.locator("#k_needed")).to_contain_text("Try: Do without jax")
    expect(page.locator("#total_variance .points")).to_have_text("1 / 1")
    assert trouble == []


def test_a_report_on_5000_students_draws_one_page_of_rows_and_keeps_names_as_text(
    page, shared_course, tmp_path
):
    class_ = [Standing(Student(f"s{n}", f"</script><b>{n}", {}), None, None, Lateness()) for n in range(5000)]
    report = write(
        tmp_path / "report.html", class_report(open_release(Course(shared_course), "pca"), class_, [])
    )
    trouble = open_offline(page, report)
    expect(page.locator("#count")).to_have_text("200 of 5000 shown.")
    page.get_by_label("Search").fill("s4999")
    expect(page.locator("#students tbody td").nth(1)).to_have_text("</script><b>4999")
    assert trouble == []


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
        while not (
            found := [file for file in home.glob("runtime/jpserver-*.json") if file.read_text().endswith("}")]
        ):
            assert server.poll() is None
            time.sleep(0.1)
        yield json.loads(found[0].read_text())["url"]
    finally:
        server.terminate()
        server.wait()


def open_notebook(page, address, name):
    page.goto(f"{address}doc/tree/{name}?token={TOKEN}")
    expect(page.get_by_text("| Idle")).to_be_visible()


def run_cell(page, containing, new_source=None):
    """Scroll to the first code cell with this text, retype it if asked to, and run it."""
    cell = page.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text=containing)).first
    for _ in range(300):
        if cell.is_visible():
            break
        page.mouse.move(700, 500)
        page.mouse.wheel(0, 300)
        page.wait_for_timeout(100)
    cell = page.locator(
        f".jp-CodeCell[data-windowed-list-index='{cell.get_attribute('data-windowed-list-index')}']"
    )
    cell.locator(".cm-content").click()
    if new_source is not None:
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(new_source)
    before = cell.locator(".jp-InputPrompt").inner_text()
    page.keyboard.press("Control+Enter")
    expect(cell.locator(".jp-InputPrompt")).to_have_text(re.compile(rf"(?!{re.escape(before)})\[\d+\]"))
    return cell


@pytest.fixture
def lab(tmp_path):
    root = new_course(tmp_path / "course", ["svd", "spectrum"], 'practice = ["scree"]\nshow_solutions = true')
    released(root, ["ada"])
    with jupyter(root / "handouts/pca", tmp_path) as address:
        yield root, address


def test_a_student_in_jupyterlab(page, lab, tmp_path):
    root, address = lab
    open_notebook(page, address, "pca.ipynb")
    run_cell(page, "pcagrade.require")
    run_cell(page, "pcagrade.start", 'import numpy as np\nwork = pcagrade.start("pca", student="ada")')
    question = run_cell(page, 'work.show("svd")')
    expect(question.locator("mjx-container").first).to_be_visible()
    page.screenshot(path=tmp_path / "question.png")
    for name, answer, result in (
        ("wrong", UNCENTRED, "The data is not centred"),
        ("right", model_code(paper_of(root, "ada"))["fit_pca"], "Right on all 7 public cases"),
    ):
        run_cell(page, "def fit_pca", answer)
        check = run_cell(page, 'work.check("svd")')
        expect(check.locator(".part").first).to_contain_text(result)
        check.locator(".part").last.scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / f"{name}.png")

    open_notebook(page, address, "practice.ipynb")
    run_cell(page, "import experiments")
    for name in ("sweep_direction", "raise_noise", "move_signal"):
        cell = run_cell(page, name)
        caption = cell.locator(".widget-html-content p")
        before = caption.inner_text()
        cell.locator(".widget-readout").first.fill("13" if name != "raise_noise" else "3")
        page.keyboard.press("Enter")
        expect(caption).not_to_have_text(before)
        caption.scroll_into_view_if_needed()
        page.screenshot(path=tmp_path / f"{name}.png")
    picture = run_cell(page, "practice.draw").locator("img").first
    expect(picture).to_have_js_property("naturalWidth", 520)


def test_free_text_is_marked_in_formgrader_and_the_mark_survives_autograde(page, tmp_path):
    root, school = new_course(tmp_path / "course", ["spectrum", "reflection"]), tmp_path / "school"
    *_, essay = released(root, ["ada"]).assignment.parts
    pcagrade("export", "pca", "--to", "nbgrader", "--out", school, cwd=root)
    run("nbgrader", "generate_assignment", "pca", cwd=school)
    handed_in = school / "submitted/ada/pca/pca.ipynb"
    fill_notebook(school / "release/pca/pca.ipynb", handed_in, "ada", model_code(paper_of(root, "ada")))
    edit(handed_in, json.dumps(ANSWER_PLACEHOLDER)[1:-1], "Variance is not information.")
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
