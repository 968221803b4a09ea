"""Each export is read back and marked by its LMS's rules, and the marks are compared with ours."""

import base64
import html
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

from pcagrade.course.folder import Course
from pcagrade.exams.qti import _enlarged
from pcagrade.grading.writing import grade_writing
from pcagrade.parts.answering import Filled, Gap, Reply
from pcagrade.release.drawing import empty_release, with_variants
from pcagrade.release.stored import Entry
from pcagrade.roster.people import Student
from pcagrade.workflow.examining import export_quiz
from tests.exams.conftest import EXAM
from tests.support import new_course, pcagrade, refusal, write

VARIANTS, QTI = 3, {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = new_course(tmp_path_factory.mktemp("quiz"))
    write(
        root / "assignments/quiz.toml",
        EXAM.replace('["ky_fan_proof"]', '["ky_fan_proof", "best_plane_basis"]'),
    )
    return Course(root)


@pytest.fixture(scope="module")
def papers(course):
    assignment, secret = course.assignment("quiz"), course.secret()
    takers = (Entry(student=Student(f"quiz variant {n}", "", {})) for n in range(1, VARIANTS + 1))
    scheme = empty_release(assignment, "id", secret).scheme
    return [scheme.paper(with_variants(assignment, secret, taker)) for taker in takers]


def tries(question):
    """Answers to a part that has one gap: right, at the edges, mistaken and neither."""
    kind, key = type(question.part).__name__, question.key
    if kind == "Statements":
        return [key.value, key.value[1:], "abc", "b", "".join(question.stated[question.part.id])]
    if kind == "Boolean":
        return ["Yes", "No"]
    factors = (1, 1.0049, 0.9951, 1.0052, 0.9948, 100, 100.6, 1.7) if kind == "Number" else (1, 2)
    return [f"{value * factor:.9g}" for value in key.known for factor in factors]


def as_moodle(gap, answer):
    """The credit and the feedback."""
    kind, _, body = gap.partition(":")
    found = [re.fullmatch(r"%(.*?)%([^#]*)(?:#(.*))?", each, re.DOTALL).groups() for each in body.split("~")]
    if kind == "MULTIRESPONSE":
        return max(sum(float(share) for share, option, _ in found if option[1] in answer), 0) / 100, None
    for share, option, feedback in found:
        value, _, margin = option.partition(":")
        if option in (answer, "*") or (margin and abs(float(answer) - float(value)) <= float(margin)):
            return float(share) / 100, html.unescape(html.unescape(feedback or ""))
    raise AssertionError(f"{gap} has nothing to say to {answer}")


def test_moodle_gives_our_marks_and_names_our_mistakes(course, papers):
    said = pcagrade(
        "export", "quiz", "--to", "moodle-xml", "--variants", VARIANTS, "--out", "q.xml", cwd=course.root
    )
    assert "random question from each category" in said.stdout
    quiz, named = ElementTree.parse(course.root / "q.xml").getroot(), set()
    categories = [each.text for each in quiz.iterfind("question/category/text")]
    assert categories[0] == "$course$/top/Test #1: <b>$PCA$ // *all*/1. Reading a spectrum (6.5 points)"
    assert categories[3].endswith("projected_variance_proof (4 points)") and len(categories) == 6
    assert quiz.find("question[@type='essay']/defaultgrade").text == "4"
    clozes = quiz.findall("question[@type='cloze']")
    assert len(clozes) == 5 * VARIANTS and not any(each.find("generalfeedback/text").text for each in clozes)
    for cloze in clozes:
        name, number = cloze.find("name/text").text.split()
        paper, text, weights = papers[int(number) - 1], cloze.find("questiontext/text").text, []
        files = {
            each.get("name"): base64.b64decode(each.text)[:4] for each in cloze.iterfind("questiontext/file")
        }
        assert files == dict.fromkeys(re.findall(r'@@PLUGINFILE@@/([^"]+)', text), b"\x89PNG")
        assert len(files) == 2 * (name == "scree") and "work.given" not in text
        for part, section in re.findall(r"<h5>(\w+) (.*?)(?=<h5>|$)", text, re.DOTALL):
            question, gaps = paper.questions[part], re.findall(r"\{(\d+):([NM][^}]*)\}", section)
            weights.append(sum(int(weight) for weight, _ in gaps) / question.part.points)
            if len(gaps) > 1:
                right = [re.match(r"NUMERICAL:%100%([^:]+)", gap)[1] for _, gap in gaps]
                assert grade_writing(paper, {part: ", ".join(right)}).part(part).status == "correct"
                place = re.search(r"entry (\d) positive", section)
                assert bool(place) == bool(question.part.up_to) and (
                    not place or float(right[int(place[1]) - 1]) > 0
                )
                continue
            for answer in tries(question):
                ours = grade_writing(paper, {part: answer}).part(part).verdict
                credit, feedback = as_moodle(gaps[0][1], answer)
                assert credit == pytest.approx(ours.credit, abs=1e-4), (part, answer)
                if ours.mistake and feedback is not None:
                    assert paper.misconceptions[ours.mistake].title in feedback
                    named.add(ours.mistake)
        assert len(set(weights)) == 1
    assert len(named) > 15


def test_canvas_gets_only_right_answers_as_right(course, papers):
    export_quiz(course, "quiz", "qti", course.root / "q.zip", VARIANTS)
    package = zipfile.ZipFile(course.root / "q.zip")
    listed = re.findall(r'<file href="([^"]+)"', package.read("imsmanifest.xml").decode())
    assert sorted(listed) == sorted(set(package.namelist()) - {"imsmanifest.xml"})
    text = package.read(listed[0]).decode()
    assert set(re.findall(r"FILEBASE%24/([\w/.]+)", text)) == set(listed[2:]) != set()
    groups = ElementTree.fromstring(text).findall("assessment/section/section", QTI)
    points = [float(group.find(".//points_per_item", QTI).text) for group in groups]
    assert sum(points) == pytest.approx(course.assignment("quiz").max_points)
    assert "If you got" in text
    for group in (each for each in groups if each.get("title") in papers[0].keys):
        part = group.get("title")
        for paper, item in zip(papers, group.findall("item", QTI), strict=True):
            # Canvas's importer takes every condition on a number for a right answer.
            edges = [
                [float(each.text) for each in item.iterfind(f".//{t}", QTI)] for t in ("vargte", "varlte")
            ]
            labels = {
                e.get("ident"): re.sub("<.*?>|[()]", "", "".join(e.itertext())).strip()
                for e in item.iter()
                if e.tag.endswith("response_label")
            }
            if "numerical" in item.find(".//fieldentry", QTI).text:
                scale = re.search(r"Enter (\d+) times", item.find(".//mattext", QTI).text)
                for answer in tries(paper.questions[part]):
                    entered = float(answer) * (int(scale[1]) if scale else 1)
                    is_right = any(low <= entered <= high for low, high in zip(*edges, strict=True))
                    assert is_right == (grade_writing(paper, {part: answer}).part(part).status == "correct")
            else:
                (scored,) = item.findall(".//respcondition[setvar]/conditionvar", QTI)
                ticked = [*scored.findall("varequal", QTI), *scored.findall("and/varequal", QTI)]
                answer = "".join(labels[each.text] for each in ticked)
                assert grade_writing(paper, {part: answer}).part(part).status == "correct"


@pytest.mark.parametrize("key", [3.1e-7, 0.00312, 0.0199, 0.5])
def test_canvas_rounding_to_four_places_costs_no_right_answer(key):
    gap, rule = _enlarged(Gap(Filled.NUMBER, (Reply(key, 1, margin=0.005 * key),)))
    (reply,) = gap.replies
    assert abs(np.round(reply.value, 4) - reply.value) <= reply.margin / 2
    assert bool(rule) == (key < 0.02) and (not rule or f"Enter {reply.value / key:.0f} times" in rule)


def test_what_a_quiz_cannot_ask_is_refused_by_name(root):
    assert "best_plane_basis (it has many right answers" in refusal(
        "export", "exam", "--to", "qti", "--out", "q.zip", cwd=root
    )
    assert "fit_pca" in refusal("export", "pca", "--to", "moodle-xml", "--out", "q.xml", cwd=root)
    assert "no quiz" in refusal(
        "export", "exam", "--to", "csv", "--variants", "3", "--out", "g.csv", cwd=root
    )
    assert not list(root.glob("q.*"))
