"""JUnit XML and Markdown step summaries, for any CI service."""

import re
from collections.abc import Iterable, Sequence
from xml.etree import ElementTree

from pcagrade.feedback.markup import CHECK_WORDS, STATUS_WORDS
from pcagrade.feedback.text import check_summary, explanation
from pcagrade.grading.result import Result
from pcagrade.parts.verdicts import Status
from pcagrade.plain import printable
from pcagrade.records.standings import Standing
from pcagrade.reports.review import Concern

_TAGS = {
    Status.CORRECT: None,
    Status.UNCHECKED: "skipped",
    Status.MANUAL: "skipped",
    Status.GRADER_ERROR: "error",
}
# GitHub drops a step summary over 1 MB.
_MAX_ROWS = 1000


def junit(results: Iterable[Result]) -> bytes:
    """A suite for each student, and a case for each part."""
    suites = []
    for result in results:
        name = printable(".".join(filter(None, (result.assignment, result.student))))
        tags = [_TAGS.get(part.status, "failure") for part in result.parts]
        counts = {"tests": len(tags), "failures": tags.count("failure")}
        counts |= {"errors": tags.count("error"), "skipped": tags.count("skipped")}
        suite = ElementTree.Element(
            "testsuite", {key: str(count) for key, count in counts.items()}, name=name
        )
        for part, tag in zip(result.parts, tags, strict=True):
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=part.id)
            if tag:
                ElementTree.SubElement(case, tag, message=STATUS_WORDS[part.status]).text = explanation(part)
        suites.append(ElementTree.tostring(suite, encoding="utf-8"))
    return b"\n".join(
        [b'<?xml version="1.0" encoding="utf-8"?>', b"<testsuites>", *suites, b"</testsuites>\n"]
    )


def check_markdown(result: Result) -> str:
    rows = [
        (
            part.id,
            CHECK_WORDS[part.status],
            f"{part.verdict.message} {part.verdict.hint}",
        )
        for part in result.parts
    ]
    return f"## Self-check\n\n{check_summary(result.parts)}\n\n{_table(('Part', 'Result', 'Why'), rows)}"


def class_markdown(title: str, class_: Sequence[Standing], concerns: Sequence[Concern]) -> str:
    grades = [(s.student.id, "" if s.grade is None else f"{s.grade:g}", s.state) for s in class_]
    text = f"## {_literal(title)}\n\n{_table(('Student', 'Score', 'State'), grades)}"
    needs = [(concern.kind, concern.subject, concern.text) for concern in concerns]
    return text + (f"\n### Needs a human\n\n{_table(('Kind', 'Who', 'What'), needs)}" if needs else "")


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([_literal(cell) for cell in row] for row in rows[:_MAX_ROWS])]
    more = f"\nAnd {len(rows) - _MAX_ROWS} more.\n" if len(rows) > _MAX_ROWS else ""
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + more


def _literal(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(printable(text).split()))
