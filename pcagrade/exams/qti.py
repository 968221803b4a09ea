"""Pools as a QTI 1.2 package for Canvas. Its questions take one answer, so each gap is a question group."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from pcagrade.course.assignment import Assignment
from pcagrade.exams.elements import document, node
from pcagrade.exams.fitness import refuse
from pcagrade.exams.pools import FOLDER, NUMBER_RULE, Drawn, Pool, decimal, feedback_html
from pcagrade.files import digest_of, zipped
from pcagrade.parts.answering import Filled, Gap

STEPS = (
    'In Canvas, choose Settings, Import Course Content, "QTI .zip file".\n'
    "The quiz arrives unpublished: set its time limit and dates, and preview it."
)
_KINDS = {
    Filled.NUMBER: "numerical_question",
    Filled.ONE_OPTION: "multiple_choice_question",
    Filled.SOME_OPTIONS: "multiple_answers_question",
    Filled.ESSAY: "essay_question",
}
_CANVAS_TICKS = "Tick every true statement. Each false one ticked cancels a true one."
_RESPONSE = "response1"
# Canvas rounds what is entered to four decimal places.
_FINEST_MARGIN = 1e-4


def qti_package(assignment: Assignment, pools: Sequence[Pool]) -> bytes:
    title, groups = (
        assignment.settings.title,
        [group for pool in pools for group in _groups(assignment, pool)],
    )
    # Canvas takes a quiz with a known id for a new version of that one.
    quiz = f"pcagrade_{digest_of(assignment.name, [group.get('ident') for group in groups])}"
    assessment = node("assessment", node("section", *groups, ident="root_section"), ident=quiz, title=title)
    facts = {"title": title, "quiz_type": "assignment", "points_possible": decimal(assignment.max_points)}
    facts |= {"shuffle_answers": "false", "allowed_attempts": "1", "available": "false"}
    facts |= {"show_correct_answers": str(assignment.settings.show_solutions).lower()}
    meta = node("quiz", *(node(*fact) for fact in facts.items()), identifier=quiz)
    meta.set("xmlns", "http://canvas.instructure.com/xsd/cccv1p0")
    pictures = {f"pictures/{name}": data for pool in pools for name, data in pool.pictures.items()}
    questions = node("questestinterop", assessment, xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    paths = f"{quiz}/{quiz}.xml", f"{quiz}/assessment_meta.xml"
    files = {"imsmanifest.xml": _manifest(quiz, *paths, list(pictures)), paths[0]: questions, paths[1]: meta}
    return zipped({path: document(root) for path, root in files.items()} | pictures)


def _manifest(quiz: str, questions: str, meta: str, pictures: Sequence[str]) -> Element:
    def resource(name: str, kind: str, path: str, *more: Element) -> Element:
        return node("resource", node("file", href=path), *more, identifier=name, type=kind, href=path)

    resources = [
        resource(quiz, "imsqti_xmlv1p2", questions, node("dependency", identifierref=f"{quiz}_meta")),
        resource(f"{quiz}_meta", "associatedcontent/imscc_xmlv1p1/learning-application-resource", meta),
        *(resource(f"picture_{digest_of(path)}", "webcontent", path) for path in pictures),
    ]
    return node(
        "manifest",
        node("metadata", node("schema", "IMS Content"), node("schemaversion", "1.1.3")),
        node("organizations"),
        node("resources", *resources),
        identifier=f"{quiz}_manifest",
        xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1",
    )


def _groups(assignment: Assignment, pool: Pool) -> Iterator[Element]:
    for at, first in enumerate(pool.variants[0].parts):
        if any(len(drawn.parts[at].gaps) != len(first.gaps) for drawn in pool.variants):
            refuse(assignment, {first.part.id: "its length varies"}, "in Canvas")
        points = decimal(first.part.points / len(first.gaps))
        for place, gap in enumerate(first.gaps):
            title = f"{first.part.id} {gap.label}".strip()
            pick = node("selection_number", "1"), node("selection_extension", node("points_per_item", points))
            items = [_item(title, points, drawn, at, drawn.parts[at].gaps[place]) for drawn in pool.variants]
            # A proof is the same in every variant.
            distinct = {item.get("ident"): item for item in items}
            ordering = node("selection_ordering", node("selection", *pick))
            yield node(
                "section", ordering, *distinct.values(), ident=f"group_{digest_of(*distinct)}", title=title
            )


def _item(title: str, points: str, drawn: Drawn, at: int, gap: Gap) -> Element:
    asked, text = drawn.parts[at], drawn.introduction
    # Each group draws a variant of its own, so a question that builds on an earlier one has to show it.
    if earlier := "".join(each.text for each in drawn.parts[:at] if not each.is_an_essay):
        text += f"<details><summary>Earlier questions, for reference</summary>{earlier}</details>"
    text += asked.text + (f"<p><strong>Here, give only this: {gap.label}.</strong></p>" if gap.label else "")
    if gap.filled is Filled.SOME_OPTIONS:
        text = text.replace(asked.part.instruction_without_code, _CANVAS_TICKS)
    elif gap.filled is Filled.NUMBER:
        gap, rule = _enlarged(gap)
        text += f"<p><em>{NUMBER_RULE}</em> {rule}</p>"
    feedback = {
        "general_fb": drawn.solution + asked.solution,
        "general_incorrect_fb": _advice(gap, asked.part.hint),
    }
    ident = f"item_{digest_of(title, text, gap)}"
    options = {} if gap.filled is Filled.NUMBER else {str(1001 + n): r for n, r in enumerate(gap.replies)}
    feedback |= {f"{name}_fb": feedback_html(reply.feedback) for name, reply in options.items()}
    feedback = {name: html for name, html in feedback.items() if html}
    facts = (
        node("qtimetadatafield", node("fieldlabel", label), node("fieldentry", entry))
        for label, entry in (("question_type", _KINDS[gap.filled]), ("points_possible", points))
    )
    outcome = node("decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    return node(
        "item",
        node("itemmetadata", node("qtimetadata", *facts)),
        node("presentation", _material(text), _response(gap, list(options))),
        node("resprocessing", node("outcomes", outcome), *_conditions(gap, list(options), list(feedback))),
        *(
            node("itemfeedback", node("flow_mat", _material(html)), ident=name)
            for name, html in feedback.items()
        ),
        ident=ident,
        title=title,
    )


def _enlarged(gap: Gap) -> tuple[Gap, str]:
    """An answer so small that Canvas's rounding could cost it is asked for in larger units."""
    key = gap.replies[0]
    if not key.value or not 0 < key.margin < _FINEST_MARGIN:
        return gap, ""
    factor = 1000 ** math.ceil(math.log(_FINEST_MARGIN / key.margin, 1000))
    replies = tuple(
        replace(each, value=each.value * factor, margin=each.margin * factor) for each in gap.replies
    )
    return replace(gap, replies=replies), f"<strong>Enter {factor} times your answer.</strong>"


def _advice(gap: Gap, hint: str) -> str:
    """Canvas counts every listed number as right, so the known mistakes can only be told to all who miss."""
    wrong = [reply for reply in gap.replies if gap.filled is Filled.NUMBER and reply.credit < 1]
    # A percentage follows its fraction, with the same words.
    firsts = {reply.feedback: reply for reply in reversed(wrong)}.values()
    known = [f"If you got {reply.value:.3g}: {reply.feedback}" for reply in reversed(firsts)]
    return "".join(f"<p>{feedback_html(line)}</p>" for line in [hint, *known] if line)


def _material(html: str) -> Element:
    text = f"<div>{html.replace(FOLDER, '%24IMS-CC-FILEBASE%24/pictures/')}</div>"
    return node("material", node("mattext", text, texttype="text/html"))


def _response(gap: Gap, options: Sequence[str]) -> Element:
    if options:
        labels = (
            node("response_label", _material(feedback_html(reply.value)), ident=name)
            for name, reply in zip(options, gap.replies, strict=True)
        )
        many = "Multiple" if gap.filled is Filled.SOME_OPTIONS else "Single"
        return node("response_lid", node("render_choice", *labels), ident=_RESPONSE, rcardinality=many)
    kind = {"fibtype": "Decimal"} if gap.filled is Filled.NUMBER else {}
    box = node("render_fib", node("response_label", ident="answer1"), **kind)
    return node("response_str", box, ident=_RESPONSE, rcardinality="Single")


def _conditions(gap: Gap, options: Sequence[str], feedback: Sequence[str]) -> Iterator[Element]:
    def compared(test: str, value: str) -> Element:
        return node(test, value, respident=_RESPONSE)

    def shown(name: str, test: Element) -> Iterator[Element]:
        if name in feedback:
            display = node("displayfeedback", feedbacktype="Response", linkrefid=name)
            yield node("respcondition", node("conditionvar", test), display, continue_="Yes")

    yield from shown("general_fb", node("other"))
    for name in options:
        yield from shown(f"{name}_fb", compared("varequal", name))
    ticks = [
        (compared("varequal", name), reply.credit) for name, reply in zip(options, gap.replies, strict=False)
    ]
    if gap.filled is Filled.SOME_OPTIONS:
        right = [node("and", *(tick if credit > 0 else node("not", tick) for tick, credit in ticks))]
    elif gap.filled is Filled.ONE_OPTION:
        right = [tick for tick, credit in ticks if credit == 1]
    else:
        right = [
            node(
                "or",
                compared("varequal", decimal(reply.value)),
                node(
                    "and",
                    compared("vargte", decimal(reply.value - reply.margin)),
                    compared("varlte", decimal(reply.value + reply.margin)),
                ),
            )
            for reply in gap.replies
            if reply.credit == 1
        ]
    for test in right:
        score = node("setvar", "100", action="Set", varname="SCORE")
        yield node("respcondition", node("conditionvar", test), score, continue_="No")
    if gap.filled is Filled.ESSAY:
        yield node("respcondition", node("conditionvar", node("other")), continue_="No")
    yield from shown("general_incorrect_fb", node("other"))
