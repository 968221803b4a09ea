"""A submission's *features*: small pieces of its structure and of its wording, each as a hash."""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import accumulate, product

import numpy as np
from numpy.typing import NDArray

from pcagrade.files import digest_of
from pcagrade.intake.programs import code_digest, defined_names
from pcagrade.intake.submission import Submission
from pcagrade.sandbox import split_statements
from pcagrade.sandbox.statements import UNPARSABLE
from pcagrade.similarity.runs import Run, Span, token_runs, word_runs, written_runs
from pcagrade.similarity.structure import Definition, Flow

ELSEWHERE = "other code and notes"
# Ten times a long submission. The shortest cells are read first, so pasted data crowds out no answer.
_MOST_CHARACTERS = 150_000
# With more runs of words than this outside the answers, a file may hold its own variant's questions.
_FEW_LOOSE_RUNS = 150
_EVERYONES_NUMBERS, MOST_NUMBERS = {0, 0.5, 1, 2}, 3
_COMMENT_OR_STRING = re.compile(r"""(#.*)|'''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'[^'\n]*'|"[^"\n]*\"""")
_QUESTION = re.compile(r"^# %% \[markdown\]\n# #.*(?:\n#(?! %%).*)*", re.MULTILINE)
_START = re.compile(r"^.*\bstart\(.*", re.MULTILINE)


class Aspect(StrEnum):
    STRUCTURE = "structure"
    WORDING = "wording"
    NUMBERS = "numbers"


@dataclass(frozen=True)
class Layout:
    """What an assignment asks for: the `answers` that are code, those that are `written`, and the `values`.

    `given` holds the cells and statements of the handout, which need not be read.
    """

    answers: tuple[str, ...]
    written: tuple[str, ...]
    values: tuple[str, ...] = ()
    given: Collection[str] = ()

    @property
    def places(self) -> tuple[str, ...]:
        return (*self.answers, *self.written, ELSEWHERE)

    @property
    def slots(self) -> list[tuple[str, Aspect]]:
        return list(product(self.places, Aspect))


@dataclass
class Passage:
    """A statement or a piece of prose. `place` is the answer that it belongs to."""

    place: str
    text: str
    structure: list[Run] = field(default_factory=list)
    wording: list[Run] = field(default_factory=list)
    numbers: list[Run] = field(default_factory=list)


@dataclass(frozen=True)
class Profile:
    """Each feature once, in order. `slots` holds where each is among those of the Layout.

    `digest` is that of the code and the written answers as they were typed, but for the student's id.
    """

    hashes: NDArray[np.int64]
    slots: NDArray[np.int16]
    digest: str

    @classmethod
    def of(cls, passages: Sequence[Passage], layout: Layout) -> "Profile":
        slots: dict[int, int] = {}
        numbers = {place: len(Aspect) * number for number, place in enumerate(layout.places)}
        # A feature that is in several places goes to the first, whatever the order of the file.
        for passage in sorted(passages, key=lambda each: -numbers[each.place]):
            for slot, runs in enumerate(
                (passage.structure, passage.wording, passage.numbers), numbers[passage.place]
            ):
                slots |= dict.fromkeys([run[0] for run in runs], slot)
        hashes = np.fromiter(slots, np.int64, len(slots))
        order = hashes.argsort()
        texts = (each.text for each in passages if not ("start(" in each.text and _START.search(each.text)))
        digest = digest_of(sorted(code_digest([text]) for text in texts if not text.startswith("#")))
        return cls(hashes[order], np.fromiter(slots.values(), np.int16, len(slots))[order], digest)


@dataclass(frozen=True)
class _Statement:
    """`node` is None if it does not parse. Its lines are numbered from `first_line`."""

    text: str
    node: ast.stmt | None = None
    first_line: int = 1


def passages_of(work: Submission, layout: Layout, questions: Callable[[], str] = str) -> list[Passage]:
    """No code is run. `questions` gives the text of the student's own handout, and is seldom called."""
    program = work.program
    # Each of the handout's own Markdown cells starts with a heading.
    notes = [each for each in work.notes if each.answers or not each.text.startswith("#")]
    cells = [_QUESTION.sub("", cell.source).removesuffix("# %%").rstrip() for cell in program.cells]
    cells = [each for each in (*cells, *program.helpers.values()) if each not in layout.given]
    longest = _longest_read([*cells, *(note.text for note in notes)])
    with warnings.catch_warnings(action="ignore"):
        statements = [each for cell in cells if len(cell) <= longest for each in _statements(cell)]
    passages = _code([each for each in statements if each.text not in layout.given], layout)
    for note in notes:
        place = note.answers if note.answers in layout.written else ELSEWHERE
        passages.append(_prose(place, note.text[:longest]))
    if not any(each.structure or each.place != ELSEWHERE for each in passages):
        return []
    loose = [each for each in passages if each.place == ELSEWHERE]
    if sum(len(each.wording) for each in loose) > _FEW_LOOSE_RUNS:
        asked = {run[0] for runs in written_runs(questions()) for run in runs}
        for each in loose:
            each.structure, each.wording = _clear_of(asked, each.structure), _clear_of(asked, each.wording)
    return passages


def _clear_of(asked: Set[int], runs: Sequence[Run]) -> list[Run]:
    """Those that touch no run of the questions, since one may reach from a question into the next."""
    covered = {at for number, start, end in runs if number in asked for at in range(start, end)}
    return [run for run in runs if run[1] not in covered and run[2] - 1 not in covered]


def _longest_read(texts: Sequence[str]) -> int:
    lengths = sorted(map(len, texts))
    fitting = (n for n, total in zip(lengths, accumulate(lengths), strict=True) if total <= _MOST_CHARACTERS)
    return max(fitting, default=0)


def _statements(cell: str, may_split: bool = True) -> Iterator[_Statement]:
    """With the comments between them, each run of which stands as a statement that does nothing."""
    try:
        nodes = ast.parse(cell).body
    except UNPARSABLE:
        if not may_split:
            yield _Statement(cell)
        for _, text in split_statements(cell) if may_split else ():
            yield from _statements(text, may_split=False)
        return
    lines, free = re.split(r"\r\n?|\n", cell), 0
    for node in nodes:
        start, end = node.lineno - 1, node.end_lineno or node.lineno
        # Statements that share a line would each repeat it.
        if start >= free:
            if before := "\n".join(lines[free:start]).strip():
                yield _Statement(before, ast.Pass())
            yield _Statement("\n".join(lines[start:end]), node, node.lineno)
        else:
            yield _Statement("", node, node.lineno)
        free = end
    if after := "\n".join(lines[free:]).strip():
        yield _Statement(after, ast.Pass())


def _prose(place: str, text: str) -> Passage:
    return Passage(place, text, *written_runs(text))


def _code(statements: Sequence[_Statement], layout: Layout) -> list[Passage]:
    functions = ((each.node, len(each.text)) for each in statements if isinstance(each.node, ast.FunctionDef))
    helpers = {node.name: (node, length) for node, length in functions if node.name not in layout.answers}
    flow, passages = Flow((*layout.answers, *layout.values), helpers), []
    definitions: dict[str, list[tuple[Passage, set[str]]]] = {}
    # A function sees the imports and constants that follow it too.
    for each in sorted(statements, key=lambda each: isinstance(each.node, Definition)):
        match each.node:
            case None:
                place = min(defined_names(each.text) & {*layout.places}, default=ELSEWHERE)
                is_typed = place == ELSEWHERE and defined_names(each.text) & {*layout.values}
                structure = [] if is_typed else token_runs(each.text)
                passages.append(Passage(place, each.text, structure, word_runs(each.text, _comments(each))))
            case ast.Assign([ast.Name(name)], ast.Constant(str(text))) if name in layout.written:
                passages.append(_prose(name, text.strip()))
            case ast.Expr(ast.Constant(str(text))):
                passages.append(_prose(ELSEWHERE, text.strip()))
            case node:
                passages.append(passage := _followed(flow, each, node, layout))
                if isinstance(node, Definition):
                    definitions.setdefault(node.name, []).append((passage, flow.used))
    # A helper belongs to the first answer that calls it. The list grows, so helpers' helpers are found too.
    owned = [(name, name) for name in layout.answers]
    for name, answer in owned:
        for passage, used in definitions.pop(name, ()):
            passage.place = answer
            owned += [(helper, answer) for helper in sorted(used) if helper in definitions]
    return passages


def _followed(flow: Flow, statement: _Statement, node: ast.stmt, layout: Layout) -> Passage:
    flow.found, flow.texts, flow.numbers, flow.used = [], [], set(), set()
    flow.run(node)
    text, first = statement.text, statement.first_line
    if not text:
        return Passage(ELSEWHERE, text, [(number, 0, 0) for number, _, _ in flow.found])
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    # A decorator lies above its statement's first line.
    found = (each for each in flow.found if each[1] >= first)
    structure = [(number, starts[start - first], starts[end - first + 1] - 1) for number, start, end in found]
    name = getattr(node.targets[0], "id", "") if isinstance(node, ast.Assign) else ""
    has_text = bool(flow.texts) and name not in layout.values
    wording = word_runs(text, _comments(statement, has_text)) if has_text or "#" in text else []
    # All that a function has chosen, as one feature. It counts once for each number, up to a few.
    chosen = sorted(flow.numbers - _EVERYONES_NUMBERS) if getattr(node, "name", "") in layout.answers else []
    numbers = [(hash((count, *chosen)), 0, 0) for count in range(min(len(chosen), MOST_NUMBERS))]
    return Passage(name if name in layout.places else ELSEWHERE, text, structure, wording, numbers)


def _comments(statement: _Statement, with_strings: bool = False) -> list[Span]:
    return [each.span() for each in _COMMENT_OR_STRING.finditer(statement.text) if with_strings or each[1]]
