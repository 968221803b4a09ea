"""Downloads with mishaps in them, through the command line."""

import shutil

import pytest

from tests.lms.samples import (
    LMS_NAMES,
    Attempt,
    grades_in,
    notebook,
    people,
    write_download,
    write_sheet,
    zipped,
)
from tests.support import model_code, new_course, paper_of, pcagrade, refusal, result_of, write

CLASS = people(10)
CAUSES = (
    "a PDF cannot be run",
    "is damaged",
    "Several files could be your work",
    "answers nothing",
    "git's conflict markers",
)
HELD, RESUBMITTER, WRONG = CLASS[:5], CLASS[5], CLASS[6]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = new_course(tmp_path_factory.mktemp("canvas"), ["spectrum"])
    pcagrade("release", "pca", "--roster", write_sheet("canvas", root / "roster.csv", CLASS), cwd=root)
    answers = [list(model_code(paper_of(root, person.login)).values()) for person in CLASS]
    reads = "open('data.csv').read(), open('data-2020.csv').read(), open('run-1.txt').read()\nimport helper\n"
    files = [
        {"pca.pdf": b"%PDF-1.7"},
        {"pca.ipynb": notebook(*answers[1])[:-40]},
        {"pca.ipynb": notebook(*answers[2]), "pca final.ipynb": notebook(*answers[2][:2])},
        {"lecture.ipynb": notebook("print('hello')")},
        {"pca.py": f"<<<<<<< HEAD\n{answers[4][0]}\n=======\n>>>>>>> main\n".encode()},
        {
            "pca-1.ipynb": notebook(reads + "\n".join(answers[5])),
            **dict.fromkeys(["data-1.csv", "data-2020.csv", "run-1.txt", "helper-2.py"], b"1"),
        },
        {"pca.py": b"k_needed = 99"},
    ]
    write_download("canvas", root / "all.zip", map(Attempt, CLASS, files))
    return root, pcagrade("grade", "pca", "all.zip", cwd=root).stdout


@pytest.mark.parametrize(("person", "cause"), list(zip(HELD, CAUSES, strict=True)), ids=CAUSES)
def test_a_file_that_cannot_be_graded_is_held_with_its_cause(graded, person, cause):
    root, output = graded
    result = result_of(root, person.login)
    assert result["score"] is None
    assert {part["status"] for part in result["parts"].values()} == {"held"}
    assert any(f"Held: {person.login}:" in line and cause in line for line in output.splitlines())


def test_files_that_canvas_renamed_are_found_under_their_own_names(graded):
    assert result_of(graded[0], RESUBMITTER.login)["score"] == 5


@pytest.mark.parametrize("lms", LMS_NAMES)
def test_held_work_has_no_grade_in_any_sheet_and_a_wrong_answer_has_its_zero(graded, tmp_path, lms):
    root = shutil.copytree(graded[0], tmp_path / "course")
    if lms == "moodle":
        emails = "SIS Login ID,Email address\n" + "".join(f"{p.login},{p.email}\n" for p in CLASS)
        pcagrade("release", "pca", "--roster", write(root / "emails.csv", emails), cwd=root)
    sheet = write_sheet(lms, root / "sheet.csv", CLASS)
    pcagrade("export", "pca", "--to", lms, "--into", sheet, "--out", "filled.csv", cwd=root)
    grades = grades_in(lms, (root / "filled.csv").read_bytes(), CLASS)
    assert {login: grade for login, grade in grades.items() if grade} == {
        RESUBMITTER.login: "100.00",
        WRONG.login: "0.00",
    }


def canvas_names(count, name="pca.ipynb"):
    return [f"{p.last}{p.first}_{p.number}_7_{name}".lower() for p in CLASS[:count]]


ANOTHER = notebook("slope = 2")
REFUSED = {
    "Only 0 of the 3 hand-ins": dict.fromkeys(canvas_names(3), ANOTHER),
    "Only 1 of the 10 hand-ins": dict.fromkeys(canvas_names(10), ANOTHER)
    | {canvas_names(1)[0]: notebook("k_needed = 1")},
    "is for svd, not pca": dict.fromkeys(canvas_names(3), notebook("pcagrade.start('svd')\nk_needed = 2")),
    "does not say whose this is": {
        "anon_x7Kq2_991_pca.ipynb": ANOTHER,
        "LATE_anon_b81Zz_992_pca.ipynb": ANOTHER,
    },
    "the id typed into it is missing": {
        f"Teilnehmer in_{n}_assignsubmission_file/a.py": b"1" for n in (1, 2, 3)
    },
    "from anonymous grading": {"1-8 - Anonymous User 1 - Oct 5, 2026 230 PM/pca.ipynb": ANOTHER},
    "group, such as 'owls'": {"owls_5000_7_pca.ipynb": ANOTHER, "ravens_5003_8_pca.ipynb": ANOTHER},
    "group, such as 'Default group'": {
        f"{name}_assignsubmission_file_pca.ipynb": ANOTHER for name in ("Default group", "Owls_1", "Ravens_2")
    },
    "group, such as 'PCA_Team 1_attempt": {"PCA_Team 1_attempt_2026-10-05-14-30-00_pca.ipynb": ANOTHER},
    "GitHub Classroom": {"week-3-octocat/pca.ipynb": ANOTHER, "week-3-hubot/pca.ipynb": ANOTHER},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_download_that_cannot_be_graded_is_refused_and_changes_nothing(graded, tmp_path, cause):
    root = graded[0]

    def records():
        return sorted((root / "records").rglob("*"))

    before = records()
    assert cause in refusal("grade", "pca", write(tmp_path / "other.zip", zipped(REFUSED[cause])), cwd=root)
    assert records() == before
