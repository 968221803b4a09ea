import pytest

from tests.desk.classroom import ESSAY, SETTINGS, exported
from tests.desk.session import Marker, desk_of
from tests.support import append, pcagrade


@pytest.fixture
def root(root):
    pcagrade("mark", "pca", "birch", ESSAY, 2, cwd=root)
    return root


def preview(marker, part, title, typed=None):
    marker.follow("Corrections").choose("One part", part)
    form = marker.page.get_by_role("form", name=title)
    if typed:
        form.get_by_role("textbox").fill(typed)
    elif "mistake" in title:
        form.get_by_role("radio").first.check()
    marker.click("See who would move", form)
    return [row.split("\t")[0] for row in marker.page.locator("main tr").all_inner_texts()[1:]]


@pytest.mark.parametrize(
    ("part", "title", "typed", "birch"),
    [
        ("k_needed", "Accept a known mistake", None, 7),
        ("k_needed", "Accept a second key", "key - 1", 7),
        (ESSAY, "Give everyone its points", None, 8),
        (ESSAY, "Void the part", None, 7.2),
        ("k_needed", "Add a bonus", "0,5", 6.5),
    ],
)
def test_a_correction_shows_who_would_move_and_then_reaches_the_sheet(page, root, part, title, typed, birch):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address, "First")
        moving = preview(marker, part, title, typed)
        assert moving == ["birch", "cedar"] if "Accept" in title else "amber" in moving
        assert (root / "assignments/pca.toml").read_text() == SETTINGS
        page.get_by_label("A note for the students").fill("Our <b>fault</b>.")
        assert "In force" in marker.click("Apply").text
    grades, pages = exported(root)
    assert grades["birch"] == birch and "Our &lt;b&gt;fault&lt;/b&gt;." in pages["birch"]
    assert (root / "assignments/pca.toml").read_text().startswith(f"{SETTINGS}\n[[corrections]]\n")


def test_a_bad_or_outdated_correction_is_refused_and_one_can_be_removed(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address)
        preview(marker, "k_needed", "Accept a second key", "kye + 1")
        assert "'kye' is undefined" in marker.text
        preview(marker, "total_variance", "Widen the tolerance", "0.5")
        assert "times: Input should be greater than 1" in marker.text
        preview(marker, "k_needed", "Void the part")
        append(root / "assignments/pca.toml", '\n[[corrections]]\nkind = "bonus"\npoints = 1\n')
        assert "settings have changed meanwhile" in marker.click("Apply").news
        assert "7 / 9\t6 / 9" in marker.follow("Corrections", "Remove…").text
        marker.click("Apply")
    assert (root / "assignments/pca.toml").read_text() == SETTINGS and exported(root)[0]["birch"] == 6
