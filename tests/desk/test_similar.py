"""Similar work, from `grade` to the desk."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe

from pcagrade.course.folder import Course
from pcagrade.similarity.comparing import Comparison
from pcagrade.workflow.marking.live import LiveBooks
from pcagrade.workflow.update import publish
from tests.desk.classroom import ESSAY, MARKUP
from tests.desk.session import Marker, desk_of
from tests.similarity.simulated import disguised, honest
from tests.support import new_course, pcagrade, released, rows_of, script, write

SIGNED = "\n# This is the work of amber, who wrote it late at night."


def _work(seed):
    answers = {part: honest(seed)[part] for part in ("fit_pca", "reconstruct", "choose_k", ESSAY)}
    return answers | {ESSAY: answers[ESSAY].replace("\n", f"\n{MARKUP * (seed == 0)}\n", 1)}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """-birch has amber's work, in disguise but for the essay and a comment."""
    root = new_course(tmp_path_factory.mktemp("similar"), ["svd", "reflection"])
    released(root, ["amber", "-birch", "cedar"])
    copy = disguised(_work(0), 0) | {ESSAY: _work(0)[ESSAY]}
    for student, answers in (("amber", _work(0)), ("-birch", copy), ("cedar", _work(1))):
        write(root / f"in/{student}.py", script(answers) + SIGNED * (student != "cedar"))
    return root, pcagrade("grade", "pca", "in", cwd=root).stdout


def test_the_instructor_is_told_and_no_student_is(compared):
    root, output = compared
    results = root / "results/pca"
    assert "Similar work: -birch: This work and that of amber" in output and "changes no mark" in output
    assert "<strong>Similar work</strong>" in (results / "report.html").read_text("utf-8")
    assert [(row["student"], row["other"]) for row in rows_of(results / "similar.csv")] == [
        ("amber", "'-birch")
    ]
    own = [
        path.read_text("utf-8") for path in results.glob("students/*/*") if path.suffix in (".html", ".json")
    ]
    assert len(own) == 6 and not any("Similar work" in each or "in common" in each for each in own)


def test_a_mark_compares_nothing_again_and_a_fresh_clone_finds_the_same(compared, tmp_path, monkeypatch):
    root = shutil.copytree(compared[0], tmp_path / "course")
    before = LiveBooks(root, "pca").similar()
    shutil.rmtree(Course(root).cache)
    assert LiveBooks(root, "pca").similar() == before
    monkeypatch.delattr(Comparison, "profiles")
    books = LiveBooks(root, "pca")
    books.decide([books.event("amber", "fit_pca", books.new_mark("amber", "fit_pca", "0", None))])
    publish(Course(root), "pca")
    assert books.refreshed().similar() == before


def test_the_desk_shows_both_sides_as_text_without_names_until_it_is_dismissed(page, compared, tmp_path):
    root = shutil.copytree(compared[0], tmp_path / "course")
    with desk_of(root, "pca") as address:
        marker = Marker(page, address).follow("Compare side by side")
        assert "amber" not in marker.text and "birch" not in marker.text
        assert marker.text.count("work of [name], who") == marker.text.count("<script>alert(1)</script>") == 2
        assert page.locator("main :is(script, svg, b, [onerror])").count() == 0
        left, right = (marker.card("reconstruct").locator("pre").nth(n).locator("mark") for n in (0, 1))
        assert "np.diag" in "".join(left.all_inner_texts())
        assert right.count() and "unused" not in "".join(right.all_inner_texts())
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert Axe().run(page).response["violations"] == []
        assert "work of amber" in marker.press("n").text
        assert "2 hand-ins alike" in marker.follow("Students", "amber").text
        assert "not in the queue" in marker.follow("Compare side by side").click("Dismiss").text
    assert "Similar work" not in pcagrade("grade", "pca", cwd=root).stdout
    shutil.copy(root / "in/amber.py", root / "in/cedar.py")
    assert (
        "that of amber, cedar"
        in pcagrade("grade", "pca", "in/cedar.py", "--student", "cedar", cwd=root).stdout
    )
