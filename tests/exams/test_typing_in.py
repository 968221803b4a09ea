import numpy as np
import pytest

from pcagrade.authoring import Boolean, Choice, Integer, Number, Record, Statements, Subspace, Vector
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.grading.notation import value_in
from pcagrade.grading.writing import grade_writing
from pcagrade.parts.base import Question
from pcagrade.release.solve import simulated_answers
from pcagrade.workflow.examining import print_papers
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.update import Running
from tests.desk.session import Marker, desk_of
from tests.exams.conftest import STUDENTS
from tests.exams.sitting import as_written, graded, paper_called, right_answers, table
from tests.support import (
    append,
    edit,
    new_course,
    pcagrade,
    refusal,
    released,
    result_of,
    rows_of,
    scores,
    script,
    write,
)
from tests.test_guides import follow

FULL, PROOF = "26.5", "projected_variance_proof"
ROOT_5 = 5**0.5


def test_the_same_answers_get_the_same_marks_from_paper_and_from_a_file(root, tmp_path):
    rng, seen = np.random.RandomState(0), set()
    for round_ in range(3):
        rows = {}
        for student in STUDENTS:
            filled = simulated_answers(paper := paper_called(root, student), rng, 0.5)
            code = {part: source for (role, part), source in filled.items() if role == "answer"}
            # The step from a wrong count to a share that follows from it.
            k = paper.keys["factors_at_elbow"].value + 1
            noisy = paper.variants["scree"].stated.noisy
            code["factors_at_elbow"] = f"factors_at_elbow = {k}"
            code["noisy_share_at_elbow"] = f"noisy_share_at_elbow = {noisy[:k].sum() / noisy.sum():.4f}"
            write(tmp_path / f"in{round_}/{student}.py", script(code))
            rows[student] = {part: as_written(source) for part, source in code.items()}
        grade_class(Course(root), "exam", Running(processes=1), tmp_path / f"in{round_}")
        from_files = {student: result_of(root, student, "exam") for student in STUDENTS}
        graded(root, rows)
        for student, expected in from_files.items():
            result = result_of(root, student, "exam")
            assert result["file"] != expected["file"] and result["score"] == expected["score"]
            for part, mark in result["parts"].items():
                facts = ("status", "points", "mistakes", *["message"] * (mark["status"] != "missing"))
                assert [mark[each] for each in facts] == [expected["parts"][part][each] for each in facts]
                seen |= {mark["status"], *mark["mistakes"]}
            assert "follows rightly" in result["parts"]["noisy_share_at_elbow"]["message"]
    assert {"correct", "partial", "wrong", "missing"} < seen and len(seen) > 15
    page = (root / "results/exam/students/ada/feedback.html").read_text("utf-8")
    assert "Tick every true statement" in page and "work.given" not in page and "pcagrade check" not in page


@pytest.mark.parametrize(
    ("part", "value", "texts"),
    [
        (
            Number("x"),
            0.875,
            "0.875|0,875|.875|7/8|87.5%|87,5 %|x = 7/8 ≈ 0.875|8.75e-1|8.75×10^-1|8.75 x 10⁻¹",
        ),
        (Number("x"), 0.875, "7/8 ≈ 0.9|8,75·10⁻¹|0.875 = 87.5%"),
        (Number("x"), -2 * ROOT_5, "−2√5|-2 sqrt(5)|-2*5^0.5|-√20|–10/√5|-√(16+4)"),
        (Number("x"), 1250.5, "1250.5|1,250.5|1.250,5|1 250,5"),
        (Integer("x"), 3, "3|3.0|k=3|3."),
        (Boolean("x"), True, "Yes|yes|y|TRUE|T|1"),
        (Boolean("x"), False, "No|n|FALSE|false.|0"),
        (Choice("x", ("A", "B")), "B", "b|(B)|B."),
        (Statements("x"), "ae", "ae|a, e|(a) (e)|E and A|a;e"),
        (
            Vector("x"),
            [0.6, -0.8],
            "0.6, -0.8|(0.6,-0.8)|[0.6 -0.8]|0,6; -0,8|0,6 −0,8|(0,6, -0,8)|3/5, -4/5",
        ),
        (Vector("x"), [0.6, -0.8], "(3, -4)/5|1/5 (3, -4)|v = (0.6, -0.8)^T|(0.6; -0.8)ᵀ|0.6\n-0.8"),
        (Vector("x"), [1 / ROOT_5, 2 / ROOT_5], "(1, 2)/√5|1/√5, 2/√5|(1/√5)(1,2)|[1,2]/sqrt(5)"),
        (Subspace("x"), [[1, 0], [0, 1], [2, -1]], "(1, 0, 2), (0, 1, -1)|[[1,0,2],[0,1,-1]]|1 0 2; 0 1 -1"),
        (Subspace("x"), [[1, 0], [0, 1], [2, -1]], "(1,0,2) and (0,1,-1)|1,0,2; 0,1,-1|{(1 0 2), (0 1 -1)}"),
    ],
)
def test_an_answer_is_read_as_people_write_it(part, value, texts):
    stated = Record(x=dict.fromkeys("abcde"))
    for text in texts.split("|"):
        read = part.read(value_in(text, Question(part, stated, Record)), stated)
        assert read == value if isinstance(value, str | bool) else np.allclose(read, value), text


def test_what_is_not_clear_is_held_and_not_a_zero(shared_exam):
    paper = paper_called(shared_exam, "ada")
    unclear = (
        "1,250|?|2027-10-12|02-Jan|1/2/2027|46606|3 or 4|1 1/2|28-5/9|(2.5)|9·6|100/2√58|<=6|2 = 5|exit()"
    )
    for part, text in [*(("total_variance", each) for each in unclear.split("|")), ("scree_claims", "a-c")]:
        result = grade_writing(paper, {part: text}).part(part)
        assert result.is_held and ("a date" in result.message) == (text[:2] in ("20", "02", "1/", "46")), text


def test_a_table_with_decimal_commas_settles_what_a_comma_means(root):
    blank = dict.fromkeys(right_answers(root, "ada"), "")
    graded(root, {"ada": blank | {"total_variance": "1,250", "explained_fraction": "0,5"}}, delimiter=";")
    assert result_of(root, "ada", "exam")["parts"]["total_variance"]["value"] == 1.25
    graded(root, {"ada": blank | {"total_variance": "1.250", "explained_fraction": "0,5"}}, delimiter=";")
    assert result_of(root, "ada", "exam")["parts"]["total_variance"]["status"] == "held"


def test_a_table_can_be_mended_back_and_forth_and_outlasts_changes_of_the_assignment(root):
    rows = {each: right_answers(root, each) | {PROOF: "4"} for each in ("ada", "bob")}
    for points, score in (("4", FULL), ("1", "23.5"), ("4", FULL)):
        graded(root, rows | {"ada": rows["ada"] | {PROOF: points}})
        assert scores(root, "exam")["ada"] == score
    settings = root / "assignments/exam.toml"
    edit(settings, f"{PROOF} = 4", f"{PROOF} = 2")
    edit(settings, '{ name = "scree" }', '{ name = "scree", omit = ["scree_claims"] }')
    graded(root, rows | {"cy": right_answers(root, "cy") | {PROOF: "2", "scree_claims": ""}})
    assert scores(root, "exam")["ada"] == scores(root, "exam")["cy"] == "23.5"
    edit(settings, ', omit = ["scree_claims"]', "")
    assert "scree_claims: This part was not asked for" in pcagrade("grade", "exam", cwd=root).stdout
    assert scores(root, "exam") == {"ada": "24.5", "bob": "24.5", "cy": "", "dee": ""}
    # Bob's answers were somebody else's.
    emptied = table(root, rows | {"bob": dict.fromkeys(rows["bob"], "")})
    assert "Passed over: bob: This row is empty" in pcagrade("grade", "exam", emptied, cwd=root).stdout
    assert "bob: 24.5 → no score" in pcagrade("grade", "exam", emptied, "--student", "bob", cwd=root).stdout
    assert scores(root, "exam")["bob"] == "" and not (root / "results/exam/students/bob").exists()
    graded(root, rows | {"bob": rows["bob"] | {PROOF: "2"}})
    assert scores(root, "exam")["bob"] == "24.5"


def test_a_proof_takes_its_text_or_a_markers_points_or_waits(root):
    rows = {each: right_answers(root, each) for each in STUDENTS}
    rows["bob"][PROOF], rows["cy"][PROOF] = "2,5", "?"
    rows["dee"] = dict.fromkeys(rows["dee"], "") | {PROOF: "-"}
    graded(root, rows)
    assert scores(root, "exam") == {"ada": FULL, "bob": "25.0", "cy": "", "dee": "0.0"}
    pcagrade("mark", "exam", "cy", PROOF, "4", cwd=root)
    assert scores(root, "exam")["cy"] == FULL
    rows["bob"][PROOF] = "5"
    with pytest.raises(InputError, match=rf"line \d+: '5' is not a mark for {PROOF}"):
        graded(root, rows)


def test_a_student_cannot_hand_in_a_markers_points(root):
    write(root / "in/ada/typed-in.py", f"# Typed in from the paper 'ada'.\n{PROOF} = '4 of 4 points'\n")
    grade_class(Course(root), "exam", Running(processes=1), root / "in")
    assert result_of(root, "ada", "exam")["parts"][PROOF]["status"] != "correct"


def test_spares_and_a_classmates_paper(root):
    print_papers(Course(root), "exam", root / "out", 2, "a4")
    sat = {"ada on Spare 1": "spare-1", "bob on cy": "cy", "spare-2": "spare-2", "eve on spare-2": "spare-2"}
    rows = {who: right_answers(root, paper) | {PROOF: "4"} for who, paper in sat.items()}
    said = pcagrade("grade", "exam", table(root, rows), cwd=root).stdout
    assert scores(root, "exam") == {"ada": FULL, "bob": FULL, "cy": "", "dee": ""}
    assert "line 4: Not graded: nobody is named for this spare" in said
    assert "line 5: Not graded: 'eve' is not on the roster" in said and "copying" not in said
    released(root, [*STUDENTS, "eve"], "exam")
    graded(root, rows)
    assert scores(root, "exam")["eve"] == FULL
    pcagrade("sheet", "exam", "k_needed", "--out", "sheet.csv", cwd=root)
    pcagrade("solve", "exam", "eve", "--out", "eve.html", cwd=root)
    spectrum = ", ".join(
        f"{v:g}" for v in paper_called(root, "spare-2").variants["spectrum"].stated.eigenvalues
    )
    assert spectrum in rows_of(root / "sheet.csv")[-1]["question"]
    assert spectrum in (root / "eve.html").read_text("utf-8")
    graded(root, {"bob": rows["bob on cy"]})
    assert float(scores(root, "exam")["bob"]) < 15
    pcagrade("reassign", "exam", "bob", "cy", cwd=root)
    graded(root, {"bob": rows["bob on cy"] | {PROOF: "3"}})
    assert scores(root, "exam")["bob"] == "25.5"


def test_a_table_that_would_give_wrong_marks_is_refused_whole(root):
    right = right_answers(root, "ada") | {PROOF: "4"}

    def why(rows):
        return refusal("grade", "exam", table(root, rows), cwd=root)

    assert "no column for k_needed" in why({"ada": {p: a for p, a in right.items() if p != "k_needed"}})
    assert "lines 2 and 3 both hold answers of ada" in why({"ada": right, "ADA": right | {"k_needed": "0"}})
    assert "line 3: this row has answers, but no id" in why({"ada": right, "": right})
    assert "no answers of anyone" in why({"ada": dict.fromkeys(right, "")})
    assert not (root / "results").exists()
    graded(root, {"ada": right})
    assert "holds grades" in refusal("grade", "exam", "results/exam/grades.csv", cwd=root)
    append(root / "assignments/exam.toml", "show_solutions = true\n")
    assert "Marked 0" in pcagrade("grade", "exam", cwd=root).stdout


def test_typing_in_on_the_desk_by_keyboard_alone(root, page):
    right = right_answers(root, "bob") | {PROOF: "4"}
    graded(root, {"bob": right | {"k_needed": "0"}})
    with desk_of(root, "exam") as address:
        marker = Marker(page, address, "Typist").follow("Papers")
        page.keyboard.type("ad")
        marker.press("Enter")
        for text in (right_answers(root, "ada") | {PROOF: "3", "total_variance": "1,250"}).values():
            page.keyboard.type(text)
            page.keyboard.press("Tab")
        assert "held. total_variance" in marker.press("Enter").news and "decimals or thousands" in marker.news
        page.get_by_label("1.1").fill(right_answers(root, "ada")["total_variance"])
        assert marker.press("Enter").news == "Saved ada's answers: 25.5 / 26.5."
        marker.follow("bob")
        assert page.get_by_label("1.3").input_value() == "0"
        page.get_by_label("1.3").fill(right["k_needed"])
        assert "26.5 / 26.5" in marker.press("Enter").news
    # The table is older than what was typed on the desk.
    said = pcagrade("grade", "exam", "answers.csv", cwd=root).stdout
    assert (
        scores(root, "exam") == {"ada": "25.5", "bob": FULL, "cy": "", "dee": ""}
        and "Passed over: bob" in said
    )


def test_the_guide(tmp_path):
    root = new_course(tmp_path)
    write(root / "roster.csv", "id\nada\nbob\nzoe\n")

    def sit(commands):
        if "pcagrade grade" in commands:
            rows = {each: right_answers(root, each, "pca-quiz") for each in ("ada", "bob")}
            rows["bob"]["quiz_share"] = str(
                paper_called(root, "bob", "pca-quiz").keys["quiz_share"].mistaken[0][1]
            )
            table(root, rows, file="quiz/answers.csv")

    follow("exams.md", root, sit)
    assert scores(root, "pca-quiz") == {"ada": "30.0", "bob": "26.0", "zoe": ""}
