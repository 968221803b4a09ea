"""A class's papers and their keys, as PDFs."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pikepdf import Array, Dictionary, Name, Object, Pdf

from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import points_in_words, text_in
from pcagrade.exams.answers import numbers
from pcagrade.exams.engine import compiled
from pcagrade.exams.typesetting import array, content, string
from pcagrade.grading.paper import Paper
from pcagrade.grading.parallel import available_cores, fresh_processes
from pcagrade.parts.base import Question
from pcagrade.release.stored import Entry, MarkScheme

_LAYOUT = Path(__file__).with_name("templates") / "papers.typ"
_BATCH_CHARACTERS = 25_000
# More would only wait for the pages to be joined, each holding some 250 MB.
_MOST_PROCESSES = 4
_SIZES = {"a4": "a4", "letter": "us-letter"}


def papers_and_keys(scheme: MarkScheme, entries: Sequence[Entry], size: str) -> tuple[bytes, bytes]:
    title = scheme.assignment.settings.title
    setup = f"#set page({string(_SIZES[size])}, margin: 20mm)\n{_LAYOUT.read_text('utf-8')}\n"
    with fresh_processes(min(available_cores(), _MOST_PROCESSES)) as pool:

        def typeset(pieces: Iterable[str], between: str, characters: int) -> Iterator[bytes]:
            sources = (setup + between.join(batch) for batch in _batches(pieces, characters))
            return pool.map(partial(compiled, pdf_tags=False), sources)

        written = (_paper(scheme, entry, number) for number, entry in enumerate(entries))
        papers = typeset(written, "\n#next-sheet\n", _BATCH_CHARACTERS)
        keys = typeset(_keys(scheme, entries, f"Keys to {title}"), "\n", _BATCH_CHARACTERS // 2)
        return _joined(title, papers, on_new_sheets=True), _joined(
            f"Keys to {title}", keys, on_new_sheets=False
        )


def _paper(scheme: MarkScheme, entry: Entry, number: int) -> str:
    assignment, exercises, called = scheme.assignment, [], numbers(scheme.assignment)
    for place, variant in enumerate(scheme.variants(entry).values(), start=1):
        question, parts = assignment.prompts.question(variant, no_code=True), []
        for part in variant.exercise.parts:
            space, head = part.space(variant.stated), (called[part.id], part.id, points_in_words(part.points))
            body = (content(question.parts[part.id]), str(space.lines), array(map(string, space.ticks)))
            parts.append(f"part{array([*map(string, head), *body])}")
        title = string(f"{place}  {variant.exercise.title}")
        exercises.append(f"exercise({title}, {content(question.introduction)}, {array(parts)})")
    cover = assignment.settings.title, points_in_words(assignment.max_points), entry.student.label
    return f"#paper{array([str(number), *map(string, cover), str(entry.is_spare).lower(), array(exercises)])}"


def _keys(scheme: MarkScheme, entries: Sequence[Entry], title: str) -> Iterator[str]:
    """A table for each paper. A model proof or essay is printed once, at the end."""
    assignment, models = scheme.assignment, dict[tuple[str, str], int]()
    yield f'#text(size: 17pt, weight: "bold", {string(title)})'
    for entry in entries:
        rows = _rows(assignment, scheme.paper(entry), models)
        yield f"#key({string(entry.student.label)}, {array(rows)})"
    for (part, text), number in models.items():
        body = content(text) if assignment.parts[part].by_hand else f"raw({string(text)}, block: true)"
        yield f"#model({number}, {string(part)}, {body})"


def _rows(assignment: Assignment, paper: Paper, models: dict[tuple[str, str], int]) -> Iterator[str]:
    for part, number in numbers(assignment).items():
        question = paper.questions[part]
        if question.key is None:
            text = text_in(question.part.model_source(question))
            right, wrong = f"Model {models.setdefault((part, text), len(models) + 1)}", ""
        else:
            right, wrong = _values(question)
        yield array([string(number), f"raw({string(part)})", f"strong({string(right)})", string(wrong)])


def _values(question: Question) -> tuple[str, str]:
    assert question.key is not None
    part, key = question.part, question.key
    right = " or ".join(part.printed_key(value, is_right=True) for value in key.right)
    return right, "; ".join(
        f"{part.printed_key(value, is_right=False)} ({code})" for code, value in key.mistaken
    )


def _joined(title: str, batches: Iterable[bytes], on_new_sheets: bool) -> bytes:
    whole, stream, pages = Pdf.new(), io.BytesIO(), list[Object]()
    for data in batches:
        if on_new_sheets and len(pages) % 2:
            blank = Dictionary(Type=Name.Page, MediaBox=pages[-1].MediaBox, Resources=Dictionary())
            pages.append(whole.make_indirect(blank))
        with Pdf.open(io.BytesIO(data)) as read:
            pages += [whole.copy_foreign(page.obj) for page in read.pages]
    # `whole.pages.append` would go through all the earlier pages each time.
    tree = whole.Root.Pages
    tree.Kids, tree.Count = Array(pages), len(pages)
    for page in pages:
        page.Parent = tree
    whole.docinfo.Title = title
    whole.save(stream, min_version="1.7", deterministic_id=True)
    return stream.getvalue()


def _batches(pieces: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Typst holds a megabyte or more for each page of its last ten documents, and most for tables."""
    batch: list[str] = []
    for piece in pieces:
        if sum(map(len, batch)) > characters:
            yield batch
            batch = []
        batch.append(piece)
    yield batch
