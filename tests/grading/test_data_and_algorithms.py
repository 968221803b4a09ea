"""Figures, functions and classes that were written from the handouts alone, in the real sandbox."""

import tomllib

import pytest

from pcagrade.course.folder import SECRET_FILE, Course
from pcagrade.release.drawing import with_variants
from pcagrade.release.stored import Entry
from tests.support import ROOT, new_course, released, write

CORPUS = tomllib.loads((ROOT / "tests/corpus/data_and_algorithms.toml").read_text("utf-8"))


def first_edition_paper(root, name):
    """The answers have numbers from those handouts written into them."""
    release = released(root, ["s1"], name)
    blank, editions = Entry(student=release.entry("s1").student), dict.fromkeys(release.editions, 1)
    return release.scheme.paper(with_variants(release.assignment, Course(root).secret(), blank, editions))


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    root = new_course(tmp_path_factory.mktemp("corpus"))
    write(root / SECRET_FILE, CORPUS["secret"])
    names = {answer["assignment"] for answer in CORPUS["answer"]}
    return {name: first_edition_paper(root, name) for name in names}


@pytest.mark.parametrize(
    "answer", CORPUS["answer"], ids=lambda each: f"{each['part']}: {each.get('fault', '')[:40]}"
)
def test_an_answer_earns_full_marks_if_and_only_if_it_is_right(marks, papers, answer):
    result = marks(
        "import pcagrade\nwork = pcagrade.start()", answer["code"], paper=papers[answer["assignment"]]
    )
    part = result.part(answer["part"])
    assert part.is_final and (part.points == part.max_points) == ("fault" not in answer), part.message
    assert part.hint or "fault" not in answer
