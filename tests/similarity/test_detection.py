"""What is flagged and what is not, from the stored files and with no code run."""

import json
from dataclasses import replace
from itertools import combinations

import pytest

from pcagrade.course.cache import Cache
from pcagrade.course.folder import Course
from pcagrade.course.lateness import Lateness
from pcagrade.grading.result import PartResult, Result
from pcagrade.intake.submission import Submission
from pcagrade.parts.sources import assignment_source
from pcagrade.parts.verdicts import Status, Verdict
from pcagrade.records.archive import Archive
from pcagrade.records.events import Content, HandIn
from pcagrade.records.standings import Standing
from pcagrade.release.drawing import empty_release, with_variants
from pcagrade.release.handouts import personal_cells
from pcagrade.release.notebooks import as_notebook, as_script
from pcagrade.release.solve import filled_in
from pcagrade.release.stored import Entry
from pcagrade.roster.people import Student
from pcagrade.sandbox import Cell, Program
from pcagrade.similarity.comparing import Comparison
from pcagrade.similarity.features import Layout, Profile, passages_of
from pcagrade.similarity.findings import MODEL, similar_csv
from tests.lms.samples import notebook
from tests.similarity.simulated import ESSAY, corpus, disguised, honest
from tests.similarity.written import outcome, written_class
from tests.support import model_code, new_course, script


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A thousand students, who take turns at three variants."""
    course = Course(new_course(tmp_path_factory.mktemp("course"), None, '[[exercises]]\nname = "reflection"'))
    empty = empty_release(course.assignment("pca"), "id", course.secret())
    people = [Student(f"s{n}", "", {}) for n in range(1000)]
    few = [with_variants(empty.assignment, course.secret(), Entry(student=each)) for each in people[:3]]
    return empty.changed({p.id: few[n % 3].model_copy(update={"student": p}) for n, p in enumerate(people)})


@pytest.fixture
def compare(release, tmp_path):
    """Each work is its answers, or its file's text."""
    archive = Archive(tmp_path / "records")

    def findings(works, results=None):
        class_ = []
        for work, (student, entry) in zip(works, release.entries.items(), strict=False):
            text = (
                script(work) if isinstance(work, dict) else work if isinstance(work, str) else work.decode()
            )
            stored = archive.keep_files({"pca.ipynb" if text.startswith("{") else "pca.py": text.encode()})
            handin = HandIn(student=student, files=stored, code=stored, content=Content.WORK)
            class_.append(Standing(entry.student, handin, (results or {}).get(student), Lateness()))
        return Comparison(release, archive, Cache(tmp_path / "cache", "pca", True)).findings(class_)

    return findings


def groups(findings):
    return sorted(sorted(int(student[1:]) for student in group.students) for group in findings.groups)


def handout(release, number, answers, form):
    cells = personal_cells(release, None, release.entries[f"s{number}"])
    return form(filled_in(cells, {("answer", part): code for part, code in answers.items()}))


@pytest.mark.parametrize(("size", "copies"), [(2, 1), (5, 1), (5, 2), (5, 4), (30, 6), (30, 19)])
def test_disguised_copies_of_the_code_form_one_group_however_much_of_the_class_they_are(
    compare, size, copies
):
    works = [honest(n) for n in range(size - copies)]
    found = compare([*works, *(disguised(works[0], n) for n in range(copies))])
    assert groups(found) == [[0, *range(size - copies, size)]]


def test_in_the_model_written_class_19_of_20_copies_are_flagged_and_no_honest_pair(release, compare):
    class_, forms = written_class(), (as_script, as_notebook, as_notebook)
    found = compare([forms[n % 3](each.cells(release, f"s{n}")) for n, each in enumerate(class_)])
    assert all(pair.other != MODEL for pair in found.pairs)
    flagged = [[class_[int(each[1:])].id for each in (pair.student, pair.other)] for pair in found.pairs]
    assert outcome(class_, flagged) == (19, [])


def test_other_spellings_helpers_and_loops_leave_the_structure_as_it_was():
    plain = "def f(X, k):\n    return [(X - X.mean(0)) @ X[:i].T / len(X) ** 0.5 for i in range(k)]"
    other = """
def g(a, b):
    return np.dot(b, np.transpose(a))
def f(data, many):
    rows, out = data.shape[0], []
    for j in range(many):
        out.append(g(data[0:j], data - np.mean(data, axis=0)) / rows ** (1 / 2))
    return np.array(out)"""
    layout = Layout(("f",), ())
    first, second, changed = (
        {*Profile.of(passages_of(Submission("", Program((Cell("", code),))), layout), layout).hashes}
        for code in (plain, other, plain.replace("X - X", "X + X"))
    )
    assert len(first) > 20 and first <= second and not first <= changed


def test_seven_of_thirty_with_one_file_are_21_rows_and_a_pair_can_be_left_out(compare):
    found = compare([honest(max(n, 6)) for n in range(30)])
    header, *rows = (line.split(",") for line in similar_csv(found).splitlines())
    assert header[:2] == ["student", "other"] and {row[header.index("identical")] for row in rows} == {"yes"}
    assert sorted(tuple(row[:2]) for row in rows) == list(combinations([f"s{n}" for n in range(7)], 2))
    assert groups(found.only(lambda pair: "s0" not in (pair.student, pair.other))) == [[1, 2, 3, 4, 5, 6]]


def test_among_1000_a_pair_and_forty_with_one_essay_are_found_and_nobody_else(compare):
    works = [honest(n) for n in range(1000)]
    works[999] = disguised(works[1], 0) | {ESSAY: works[1][ESSAY]}
    for n in range(0, 1000, 25):
        works[n][ESSAY] = works[0][ESSAY]
    found = compare(works)
    assert groups(found) == [list(range(0, 1000, 25)), [1, 999]] and len(found.pairs) <= 401


def test_the_handout_is_no_evidence_and_a_notebook_saved_as_a_script_is_found(release, compare):
    def exported(cells):
        """As Jupyter does it, with no marks between the cells."""
        return "\n".join(line for line in as_script(cells).splitlines() if not line.startswith("# %%"))

    def from_colab(cells):
        return "\n\n".join(
            f'r"""{each.source}\n"""' if each.role == "text" else each.source for each in cells
        )

    # Those with one form have one variant, and so the same questions, which nobody else has.
    forms = [as_notebook, exported, from_colab] * 2 + [as_script] * 3
    works = [handout(release, n, honest(n), form) for n, form in enumerate(forms)]
    untouched = [handout(release, n + 9, {}, form) for n, form in enumerate(forms)]
    assert groups(compare([*works, *untouched])) == []
    assert groups(compare([*works, handout(release, 9, honest(0), exported)])) == [[0, 9]]


def test_short_answers_and_typed_values_are_no_evidence(release, compare):
    model = model_code(release.scheme.paper(release.entries["s0"]))
    short = {"choose_k": honest(1)["choose_k"]}
    short["whitening_proof"] = assignment_source("whitening_proof", corpus("proofs", "proof")[2]["text"])
    typed = {part: code for part, code in model.items() if "\n" not in code}
    typed["noise_gain"] = (
        f"# Typed in from the paper.\nnoise_gain = np.array({[[n / 7, -n] for n in range(400)]})"
    )
    assert groups(compare([short, short, typed, typed, *map(honest, range(10, 30))])) == []


def test_a_leaked_model_solution_is_named_as_that_even_in_disguise(release, compare):
    models = [model_code(release.scheme.paper(release.entries[f"s{n}"])) for n in range(2)]
    found = compare([models[0], disguised(models[1], 0), *map(honest, range(20))])
    assert [(pair.student, pair.other) for pair in found.pairs] == [("s0", MODEL), ("s1", MODEL)]
    assert len(similar_csv(found).splitlines()) == 1


def test_the_same_wrong_behaviour_adds_to_other_evidence_and_is_none_alone(compare):
    wrong = Verdict(Status.WRONG, mistake="not-centred")
    parts = ("fit_pca", "reconstruct", "choose_k", "whiten", "lda_direction", "accuracy_curve", "k_needed")
    result = Result("pca", "", tuple(PartResult(part, 1, wrong) for part in parts))
    works = [honest(0), disguised(honest(0), 0), *map(honest, range(1, 20))]
    (plain,) = compare(works).pairs
    (slipped,) = compare(works, {s: replace(result, student=s) for s in ("s0", "s1", "s2", "s3")}).pairs
    assert slipped.evidence > plain.evidence
    assert sorted(slipped.slips) == sorted(f"{part}: not-centred" for part in parts[:-1])


def test_broken_and_huge_files_stop_nothing_and_hide_no_copy(compare):
    odd = [
        "x = " + "(" * 5000 + "1" + ")" * 5000,
        "def f(a):\n    return a" + " + a" * 900,
        "def f(a):\n    return a" + ".T" * 20_000,
        "def f(a):\n    return 0x" + "f" * 20_000,
        "a = b;" * 5000,
        "".join(f"def h{n}(a):\n    return h{n + 1}(a) + h{n + 1}(a) + h0(a)\n" for n in range(60)),
        "def f(:\n\t'''\n" + "'\\" * 20_000,
        "@np.vectorize(a + b)\nclass A:\n\x0c    async def f(*a, **k): return f'{a!r:{k}}', {**k}, [*a]",
        "%matplotlib inline\n!ls\nx = 1\ry = x + z\n# é",
        "# " + "word " * 1_000_000,
    ]
    works = [notebook(cell) for cell in odd]
    source = honest(0)
    broken = {part: code.replace("):\n", ")\n", 1) for part, code in honest(1).items() if part != ESSAY}
    renamed = {part: code.replace("X", "data") for part, code in broken.items()}
    copies = [source, notebook(*odd, *disguised(source, 0).values()), broken, renamed]
    assert groups(compare([*copies, *works, json.dumps({"cells": 3}), ""])) == [[0, 1], [2, 3]]


def test_only_new_work_is_read_and_a_damaged_cache_is_made_again(compare, tmp_path, monkeypatch):
    works, read, passages = [honest(0), honest(1), honest(0)], [], Comparison.passages
    monkeypatch.setattr(Comparison, "passages", lambda *given: read.append(given[1]) or passages(*given))
    first = compare(works)
    assert compare(works) == first and groups(compare([*works, honest(1)])) == [[0, 2], [1, 3]]
    assert read == ["s0", "s1", "s2", "s3"]
    for file in (tmp_path / "cache/assignments/pca").iterdir():
        file.write_bytes(file.read_bytes()[:50])
    assert compare(works) == first
