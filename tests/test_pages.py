"""The feedback page, the class report and a self-check, on a phone and at a desk, in real Chromium."""

import base64
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from matplotlib.image import imread
from playwright.sync_api import expect

from pcagrade.course.folder import Course
from pcagrade.course.lateness import Lateness
from pcagrade.feedback.formulas import as_text, mathml
from pcagrade.grading.result import PartResult
from pcagrade.parts.verdicts import ProofLine, Status, Verdict
from pcagrade.records.standings import Standing
from pcagrade.reports.class_report import class_report
from pcagrade.roster.people import Student
from pcagrade.similarity.findings import Findings
from pcagrade.student.display import cell_html
from pcagrade.workflow.opening import open_release
from tests.grading.test_functions import UNCENTRED
from tests.support import model_code, new_course, paper_of, pcagrade, released, rows_of, script, write

PHONE, DESK = {"width": 390, "height": 800}, {"width": 1280, "height": 1000}
NOTEBOOK = (
    '<!doctype html><html lang="en" style="color-scheme: light dark; background: Canvas; color: CanvasText">'
    '<meta charset="utf-8"><title>A cell</title>'
)
ESSAY = "advice_on_components"
COMMENT = (
    "It costs $5 and $10.\nBut $\\lambda_1 \\ge u^\\top S u$, <b>always</b>.\n"
    "$\\text{<img/src=x>} \\href{https://example.org}{y} \\style{position:fixed}{z}$"
)
LONG_STEP = r"\frac{\operatorname{tr}((I - W W^\top) X^\top X (I - W W^\top) (I - W W^\top))}{n}"
PROOF = PartResult(
    "bound",
    4,
    Verdict(
        Status.PARTIAL,
        "Line 4 does not follow.",
        0.25,
        proof=(
            ProofLine("u^\\top S u", "", ok=True, opens=True, number=1),
            ProofLine("m", "the bound", ok=True, opens=False, number=3, relation="\\le"),
            ProofLine(LONG_STEP, "not equal", ok=False, opens=False, number=4),
            ProofLine("Q^\\top Q", "", ok=False, opens=False, number=5, unsure=True),
        ),
    ),
    "u.T @ S @ u\n\n<= m\n= <b>the trace</b>\n= Q.T @ Q",
)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """ada and bob have grades, cy waits for a marker, dee is excused and eve is held."""
    exercises = ["svd", "projector", "rayleigh", "scree", "reflection"]
    settings = 'show_solutions = true\n[late]\nexcused = ["dee"]'
    root = new_course(tmp_path_factory.mktemp("course"), exercises, settings)
    released(root, ["ada", "bob", "cy", "dee", "eve"])
    changes = {
        "ada": {
            "fit_pca": UNCENTRED,
            "pythagoras_proof": 'pythagoras_proof = r"""\nx.T @ x\n= 2 * x.T @ x\n"""',
            ESSAY: f'{ESSAY} = "{"Variance is not information. " * 20}{"x" * 200}"',
        },
        "cy": {"fit_pca": UNCENTRED, "reconstruct": "", "choose_k": "choose_k = '<img src=x onerror=go()>'"},
        "dee": {"fit_pca": "", "reconstruct": "", "choose_k": "", ESSAY: ""},
        "eve": {"factors_at_elbow": "import jax\nfactors_at_elbow = jax.numpy.sum(3)"},
    }
    for student in ("ada", "bob", "cy", "dee", "eve"):
        write(
            root / f"in/{student}.py", script(model_code(paper_of(root, student)) | changes.get(student, {}))
        )
    pcagrade("grade", "pca", "in", cwd=root)
    pcagrade("mark", "pca", "ada", ESSAY, 0.5, "--comment", COMMENT, cwd=root)
    pcagrade("mark", "pca", "bob", ESSAY, 1, cwd=root)
    cell = cell_html([(PROOF, "Partly right")], warnings=["Something."], notes=["A note."])
    write(root / "results/pca/cell.html", f"{NOTEBOOK}<main><h1>A cell</h1>{cell}</main>")
    return root / "results/pca"


@pytest.fixture
def visit(page, results):
    """Opens a file among the results. No page may raise an error or ask for anything else."""
    trouble = []
    page.on("pageerror", trouble.append)
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
    )
    yield lambda name: page.goto((results / name).as_uri())
    assert trouble == []


def brightness(locator):
    return float(np.median(imread(io.BytesIO(locator.screenshot()))[..., :3]))


@pytest.mark.parametrize("name", ["students/ada/feedback.html", "report.html", "cell.html"])
def test_a_page_fits_the_screen_follows_the_theme_and_passes_axe(page, visit, name):
    for size, theme in ((PHONE, "dark"), (DESK, "light")):
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=theme)
        visit(name)
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        found = Axe().run(page).response["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
        for element in [page.locator("h1"), *page.locator("img").all()[:2]]:
            assert (brightness(element) < 0.2) == (theme == "dark")


def test_on_a_phone_marks_share_a_line_and_labels_can_be_read(page, visit):
    page.set_viewport_size(PHONE)
    visit("students/ada/feedback.html")
    marks = page.locator("nav .marks").nth(2).locator("a").all()
    assert len(marks) == 6 and len({mark.bounding_box()["y"] for mark in marks}) == 1
    figures = page.locator("img").all()
    assert len(figures) > 2
    for figure in figures:
        svg = base64.b64decode(figure.get_attribute("src").partition(",")[2]).decode()
        scale = figure.bounding_box()["width"] / int(re.search(r'viewBox="0 0 (\d+)', svg)[1])
        assert min(map(int, re.findall(r'font-size="(\d+)"', svg))) * scale >= 11.5


def test_a_markers_comment_keeps_its_lines_and_its_maths_and_stays_text(page, visit):
    visit("students/ada/feedback.html")
    comment = page.locator(f"#{ESSAY} p", has_text="Marked by hand")
    assert comment.inner_text().splitlines()[0] == "Marked by hand. It costs $5 and $10."
    expect(comment.locator("math").first).to_contain_text("λ1≥")
    expect(comment).to_contain_text("<b>always</b>")
    expect(comment).to_contain_text("<img/src=x>")
    assert comment.locator("b, img, [href], [style]").count() == 0


def test_a_proof_shows_the_lines_that_its_message_cites_with_every_tick_on_screen(page, visit):
    page.set_viewport_size(PHONE)
    visit("cell.html")
    assert page.locator("ol.lines li").nth(3).inner_text() == "= <b>the trace</b>"
    expect(page.locator(".faulty")).to_have_text(["= <b>the trace</b>"])
    expect(page.locator(".chain .line")).to_have_text(["Line 1", "Line 3", "Line 4", "Line 5"])
    expect(page.locator(".chain .tick")).to_have_text(["", "✓", "✗", "?"])
    assert all(tick.bounding_box()["x"] < 50 for tick in page.locator(".tick").all())
    steps = [step.locator("math").first.text_content() for step in page.locator(".step").all()]
    assert (steps[0], steps[1], steps[3]) == ("u⊤Su", "≤m", "=Q⊤Q")
    visit("students/ada/feedback.html")
    expect(page.locator("#pythagoras_proof")).to_contain_text("Line 2")
    expect(page.locator("#pythagoras_proof li").last).to_have_text("= 2 * x.T @ x")


def test_a_held_result_shows_the_cause_and_no_score(page, visit):
    visit("students/eve/feedback.html")
    expect(page.locator(".score")).to_contain_text("– /")
    expect(page.locator("header")).to_contain_text("Your mark is not final.")
    expect(page.locator("#factors_at_elbow .points")).to_have_text("– / 1")
    expect(page.locator("#factors_at_elbow")).to_contain_text("Try: Do without jax")
    expect(page.locator("#fit_pca .points")).to_have_text("1 / 1")


def test_the_median_is_of_finished_grades(page, visit, results):
    rows = rows_of(results / "grades.csv")
    assert [row["state"] for row in rows] == ["graded", "graded", "needs a marker", "excused", "held"]
    visit("report.html")
    median = round(np.mean([float(row["score"]) for row in rows[:2]]), 1)
    expect(page.locator(".score")).to_contain_text(f"median {median:g} /")
    expect(page.locator("header")).to_contain_text("Of 2 finished grades.")


def test_the_report_finds_a_mistake_by_its_words_and_back_keeps_the_search(page, visit):
    visit("report.html")
    ids = page.locator("#students tbody td:first-child")
    for words in ("not centred", "NOT-CENTRED", "the data is not centred"):
        page.get_by_label("Search").fill(words)
        expect(ids).to_have_text(["ada", "cy"])
    page.get_by_role("button", name="Score").click()
    expect(ids).to_have_text(["cy", "ada"])
    page.get_by_role("link", name="work").first.click()
    expect(page.locator("body")).to_contain_text("onerror")
    page.go_back()
    expect(ids).to_have_text(["cy", "ada"])
    expect(page.get_by_label("Search")).to_have_value("the data is not centred")
    page.get_by_label("Search").fill("")
    expect(ids).to_have_count(5)
    page.locator("#reteach tr", has_text="not-centred").get_by_role("link").click()
    expect(ids).to_have_text(["ada", "cy"])
    page.get_by_role("link", name="feedback").first.click()
    expect(page.locator("#fit_pca")).to_contain_text("Try:")


def test_a_report_on_5000_students_draws_one_page_of_rows_and_keeps_names_as_text(page, visit, results):
    class_ = [
        Standing(Student(f"s{n}", f"</script><b>Zoë {n}", {}), None, None, Lateness()) for n in range(5000)
    ]
    release, nothing = open_release(Course(results.parents[1]), "pca"), Findings(key="", works={}, pairs=())
    write(results / "large.html", class_report(release, class_, [], nothing))
    visit("large.html")
    expect(page.locator("#count")).to_have_text("200 of 5000 shown.")
    page.get_by_label("Search").fill("zoe 4999")
    expect(page.locator("#students tbody td").nth(1)).to_have_text("</script><b>Zoë 4999")


def test_a_result_stored_without_line_numbers_shows_none():
    lines = tuple(replace(line, number=0) for line in PROOF.verdict.proof)
    html = cell_html([(replace(PROOF, verdict=replace(PROOF.verdict, proof=lines)), "Partly right")])
    assert 'class="line"' not in html and html.count('class="step"') == 4


def test_a_long_formula_is_cut_into_pieces_that_can_wrap_but_never_inside_a_matrix():
    latex = r"S = \begin{bmatrix} 10 & 2 \\ 2 & 30 \end{bmatrix} + a_1 b_1 c_1 - a_2 b_2 c_2"
    pieces = [re.sub("<.*?>", "", piece) for piece in mathml(latex).split("<wbr>")]
    assert pieces == ["S", "=[102230]", "+a1b1c1", "−a2b2c2"]
    assert as_text(r"\frac{X^\top X}{n} \le \lambda_1") == "XᵀX/n ≤ λ_1"
