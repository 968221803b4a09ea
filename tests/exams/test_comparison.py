import numpy as np

from pcagrade.course.folder import Course
from pcagrade.exams.comparison import FALSE_LISTINGS, Earned, compare
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.update import Running
from tests.exams.sitting import graded, right_answers
from tests.support import append, hand_in, new_course, pcagrade, refusal, released, write


def simulated_marks(rng, size, outsourcing, room_parts=7):
    """Abilities and parts differ, and the room is harder. The first few have full marks and know little."""
    abilities, marks = rng.normal(0, 1, size), []
    for is_supervised, count, ease in ((False, 20, 1.8), (True, room_parts, 0.9)):
        for part, difficulty in enumerate(rng.normal(0, 0.6, count)):
            chances = 1 / (1 + np.exp(difficulty - ease - abilities))
            chances[:outsourcing] = 0.15 if is_supervised else 1
            marks += [
                Earned(
                    str(student), str(is_supervised), str(part), ["ABCD"[part % 4]], is_supervised, 2, credit
                )
                for student, credit in enumerate(1.0 * (rng.rand(size) < chances))
            ]
    return marks


def test_honest_students_are_seldom_listed_and_those_who_know_little_mostly_are():
    rng = np.random.RandomState(1)
    listed = [int(each) for _ in range(10) for each in compare(simulated_marks(rng, 100, 5, 12)).listed]
    assert sum(each >= 5 for each in listed) <= FALSE_LISTINGS * 950
    assert sum(each < 5 for each in listed) >= 40


def test_a_test_that_everyone_fails_lists_nobody():
    marks = [
        Earned(s, str(room), p, ["A"], room, 1, 1 - room)
        for s in "abcdefgh"
        for p in "123456"
        for room in (0, 1)
    ]
    assert compare(marks).listed == set()


def test_the_page_has_two_questions_on_the_students_own_work(tmp_path, page):
    root, students = new_course(tmp_path, ["spectrum", "svd"]), [f"s{letter}" for letter in "abcdefgh"]
    for name in ("pca", "pca-quiz"):
        released(root, students, name)
    assert "No marks are supervised" in refusal("compare", cwd=root)
    rows = {student: right_answers(root, student, "pca-quiz") for student in students}
    rows["sa"] = dict.fromkeys(rows["sa"], "0.001") | {"quiz_claims": "-"}
    rows["sb"]["quiz_share"] = "0.001"
    rows["sc"] = dict.fromkeys(rows["sc"], "?")
    graded(root, rows, "pca-quiz")
    assert "Grade the homework first" in refusal("compare", cwd=root)
    for student in students:
        hand_in(root, student)
    append(
        root / "in/sa.py", "def fit_pca(X, k, old=fit_pca):\n    '<script>'\n    return old(np.array(X), k)\n"
    )
    grade_class(Course(root), "pca", Running(), root / "in")
    grades = (root / "results/pca-quiz/grades.csv").read_bytes()
    said = pcagrade("compare", cwd=root).stdout
    assert "1 of 7 students" in said and said.count(" sa ") == 3 and " sb " not in said
    assert (root / "results/pca-quiz/grades.csv").read_bytes() == grades
    page.goto((root / "results/compare.html").as_uri())
    talk = page.locator("section", has_text="Explained variance and reconstruction").locator(".student")
    talk.locator("summary").first.click()
    numbers, code = talk.locator("ol > li").all_inner_texts()
    own = (root / "in/sa.py").read_text("utf-8")
    assert f"= {numbers.split('You answered ')[1].split('. Take')[0]}\n" in own
    assert "What does line" in code and talk.locator("mark").inner_text()[4:] in own
    write(
        root / "assignments/pca.toml",
        "supervised = true\n" + (root / "assignments/pca.toml").read_text("utf-8"),
    )
    assert "Grade the homework first" in refusal("compare", cwd=root)
