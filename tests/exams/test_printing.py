import re

import pytest
from pypdf import PdfReader

from pcagrade.course.folder import Course
from pcagrade.course.library import Library
from pcagrade.errors import AuthorError
from pcagrade.exams import papers
from pcagrade.exams.engine import compiled
from pcagrade.exams.typesetting import content
from pcagrade.workflow.examining import print_papers
from tests.exams.sitting import paper_called
from tests.support import append, pcagrade, refusal, released, rows_of, write


def pages_of(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_each_paper_is_its_students_own_and_starts_on_a_new_sheet(root, monkeypatch):
    write(root / "names.csv", 'id,name\nada,"Zoë #let $x *y* <b> \\ "" ]"\n')
    pcagrade("release", "exam", "--roster", "names.csv", cwd=root)
    # So that papers meet both inside a batch and between two.
    monkeypatch.setattr(papers, "_BATCH_CHARACTERS", 15_000)
    done = print_papers(Course(root), "exam", root / "out", 1, "letter")
    pages, ids = pages_of(done.papers), ["ada", "bob", "cy", "dee", "spare-1"]
    firsts = [at for at, text in enumerate(pages) if "Page 1 of" in text]
    assert len(firsts) == len(ids) and all(at % 2 == 0 for at in firsts)
    assert 'Zoë #let $x *y* <b> \\ " ] (ada)' in pages[0] and "Test #1: <b>$PCA$ / *all*" in pages[0]
    for id_, first, end in zip(ids, firsts, [*firsts[1:], len(pages)], strict=True):
        own = [text for text in pages[first:end] if text]
        assert all(id_ in text and f"Page {n} of {len(own)}" in text for n, text in enumerate(own, start=1))
        spectrum = paper_called(root, id_).variants["spectrum"].stated.eigenvalues
        assert ", ".join(f"{value:g}" for value in spectrum) in own[0]
        assert "Quiet recording" in " ".join(own)
        assert not re.search(r"work\.given|\\[a-z]{2}|Type it as|as in \"ac\"", " ".join(own[1:]))
    assert PdfReader(done.papers).pages[0].mediabox.width == 612
    keys = " ".join(pages_of(done.keys))
    for id_ in ids:
        assert f"k_needed {paper_called(root, id_).keys['k_needed'].value} " in keys[keys.index(id_) :][:900]
    assert keys.count("Model 1") == len(ids) + 1
    rows = rows_of(done.table)
    assert [row["id"] for row in rows] == ids
    assert list(rows[0]) == ["id", *paper_called(root, "ada").questions]


def test_printing_again_keeps_the_spares_and_what_was_typed(root):
    assert "4 students and 2 spares" in pcagrade("print", "exam", "--out", "out", cwd=root).stdout
    before = paper_called(root, "spare-2").variants["spectrum"].digest
    append(root / "out/answers.csv", "typed\n")
    released(root, ["ada", "bob", "cy", "dee", "eve"], "exam")
    said = pcagrade("print", "exam", "--out", "out", "--spares", "3", cwd=root).stdout
    assert "5 students and 3 spares" in said and "left as it is" in said
    assert (root / "out/answers.csv").read_text("utf-8").endswith("typed\n")
    assert paper_called(root, "spare-2").variants["spectrum"].digest == before
    assert not list((root / "handouts").rglob("spare*"))
    assert "among the handouts" in refusal("print", "exam", "--out", "handouts/exam", cwd=root)


def test_a_part_that_needs_a_computer_is_refused_by_name(course):
    said = refusal("print", "pca", "--out", "out", cwd=course)
    assert re.search(r"fit_pca.*lda_direction \(it asks for code\)", said)
    assert re.search(r"signal_component.*signal_claims \(it needs data", said)
    assert "k_needed" not in said and "whitening_proof" not in said and not (course / "out").exists()


def test_every_bundled_formula_is_typeset():
    library = Library()
    texts = [library.text(f"assignments/prompts/{name}.md.j2") for name in library.solved_names()]
    found = (match[2].strip() for text in texts for match in re.finditer(r"(\$\$?)([^$]+)\1", text))
    formulas = {each for each in found if not re.search(r"\{[{%]", each)}
    source = content("\n\n".join(f"${each}$" for each in formulas))
    assert len(formulas) > 150 and "raw(" not in source
    assert compiled(f"#{source}").startswith(b"%PDF")


def test_a_picture_from_elsewhere_is_refused():
    with pytest.raises(AuthorError, match="cannot be printed"):
        content("![plot](https://example.edu/plot.png)")
