"""Pools as Moodle XML: a category for each exercise, and in it a cloze question for each variant."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from xml.etree.ElementTree import Element

from pcagrade.course.assignment import Assignment
from pcagrade.course.prompts import points_in_words
from pcagrade.exams.elements import document, node
from pcagrade.exams.pools import FOLDER, NUMBER_RULE, Asked, Drawn, Pool, decimal, feedback_html
from pcagrade.parts.answering import Filled, Gap, Reply

STEPS = (
    "Import it into the question bank as Moodle XML, once: a second import makes duplicates.\n"
    "In the quiz, add one random question from each category,\n"
    "and set its maximum mark to the points in the category's name."
)
_KINDS = {
    Filled.NUMBER: "NUMERICAL",
    Filled.ONE_OPTION: "MULTICHOICE_V",
    Filled.SOME_OPTIONS: "MULTIRESPONSE",
}


def moodle_xml(assignment: Assignment, pools: Sequence[Pool]) -> bytes:
    return document(node("quiz", *(each for pool in pools for each in _categories(assignment, pool))))


def _categories(assignment: Assignment, pool: Pool) -> Iterator[Element]:
    """A cloze question cannot hold an essay, so each of those has a category of its own."""
    place, first = list(assignment.exercises).index(pool.name) + 1, pool.variants[0].parts

    def category(name: str, points: float) -> Element:
        names = (assignment.settings.title, f"{place}. {name} ({points_in_words(points)})")
        path = "/".join(["$course$/top", *(each.replace("/", "//") for each in names)])
        return node("question", node("category", node("text", path)), type="category")

    if values := [each.part for each in first if not each.is_an_essay]:
        yield category(pool.title, sum(part.points for part in values))
        yield from (_cloze(pool, drawn, number) for number, drawn in enumerate(pool.variants, start=1))
    for at in (at for at, each in enumerate(first) if each.is_an_essay):
        yield category(f"{pool.title}: {first[at].part.id}", first[at].part.points)
        texts = {drawn.introduction + drawn.parts[at].text: drawn.parts[at] for drawn in pool.variants}
        for number, (text, asked) in enumerate(texts.items(), start=1):
            essay = _question(pool, "essay", f"{asked.part.id} {number}", text, asked.solution)
            essay.extend([node("defaultgrade", decimal(asked.part.points)), node("responseformat", "editor")])
            yield essay


def _cloze(pool: Pool, drawn: Drawn, number: int) -> Element:
    parts = [each for each in drawn.parts if not each.is_an_essay]
    shares = [Fraction(each.part.points).limit_denominator(1000) / len(each.gaps) for each in parts]
    # Weights have to be whole. They set only the shares of what the quiz gives the question.
    scale = math.lcm(*(share.denominator for share in shares))
    text = _inert(drawn.introduction)
    for asked, share in zip(parts, shares, strict=True):
        text += f"<h5>{asked.part.id} ({points_in_words(asked.part.points)})</h5>{_inert(asked.text)}"
        text += "".join(f"<p>{gap.label} {_gap(asked, gap, int(share * scale))}</p>" for gap in asked.gaps)
    if any(gap.filled is Filled.NUMBER for each in parts for gap in each.gaps):
        text += f"<p><em>{NUMBER_RULE}</em></p>"
    solution = drawn.solution + "".join(each.solution for each in parts)
    return _question(pool, "cloze", f"{pool.name} {number}", text, solution)


def _question(pool: Pool, kind: str, name: str, text: str, solution: str) -> Element:
    def html(tag: str, markup: str) -> Element:
        files = (
            node("file", base64.b64encode(data).decode(), name=file, path="/", encoding="base64")
            for file, data in pool.pictures_in(markup).items()
        )
        return node(tag, node("text", markup.replace(FOLDER, "@@PLUGINFILE@@/")), *files, format="html")

    inside = (node("name", node("text", name)), html("questiontext", text), html("generalfeedback", solution))
    return node("question", *inside, type=kind)


def _inert(html: str) -> str:
    """So that none of it is taken for a gap."""
    return re.sub(r"\{(?=#|\d*:)", "&#123;", html)


def _gap(asked: Asked, gap: Gap, weight: int) -> str:
    replies = [_reply(gap, reply) for reply in gap.replies]
    if gap.filled is Filled.NUMBER and asked.part.hint:
        replies.append(f"%0%*#{_encoded(feedback_html(asked.part.hint))}")
    return f"{{{weight}:{_KINDS[gap.filled]}:{'~'.join(replies)}}}"


def _reply(gap: Gap, reply: Reply) -> str:
    is_a_number = gap.filled is Filled.NUMBER
    value = (
        f"{decimal(reply.value)}:{decimal(reply.margin)}"
        if is_a_number
        else _encoded(feedback_html(reply.value))
    )
    feedback = f"#{_encoded(feedback_html(reply.feedback))}" if reply.feedback else ""
    return f"%{round(100 * reply.credit, 5):.8g}%{value}{feedback}"


def _encoded(html: str) -> str:
    """Moodle decodes entities once inside a gap, after it has split it at these signs."""
    return re.sub(r"[&<>~#{}\\%=*]", lambda sign: f"&#{ord(sign[0])};", html)
