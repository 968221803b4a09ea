"""The commands in the guides, run as they are printed."""

import re

from pcagrade.course.library import Library
from tests.lms.samples import ADA, CLASS, Attempt, grades_in, notebook, write_download, write_sheet
from tests.support import ROOT, append, model_code, new_course, paper_of, pcagrade, result_of, run, write


def blocks(guide):
    """Each fenced block, as the file that it is introduced as (or ""), its language and its text."""
    text = (ROOT / "docs" / guide).read_text("utf-8")
    return re.findall(r"(?:^`([\w/.]+)`:\n\n)?^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_the_instructors_week(tmp_path):
    write_sheet("canvas", tmp_path / "gradebook.csv", title="Principal component analysis")
    for _, language, text in blocks("instructor.md"):
        if "submissions.zip" in text and not (tmp_path / "submissions.zip").exists():
            work = {
                person: notebook(*model_code(paper_of(tmp_path, person.login)).values())
                for person in CLASS[:2]
            }
            write_download(
                "canvas",
                tmp_path / "submissions.zip",
                [Attempt(p, {"pca.ipynb": w}) for p, w in work.items()],
            )
        if language == "toml":
            append(tmp_path / "assignments/pca.toml", text)
        else:
            run("bash", "-ec", text, cwd=tmp_path)
    assert [
        grade and float(grade)
        for grade in grades_in("canvas", (tmp_path / "filled.csv").read_bytes()).values()
    ] == [98, 100, ""]
    assert "Worked solution for ada" in (tmp_path / f"{ADA.login}-solution.html").read_text("utf-8")


def test_the_authors_exercise(tmp_path):
    root = new_course(tmp_path)
    write(root / "roster.csv", "id\nada\nbob\n")
    files = {file: text for file, _, text in blocks("authoring.md") if file}
    assert sum(len(text.splitlines()) for text in files.values()) < 60
    for file, text in files.items():
        write(root / file, text)
    (commands,) = (text for _, language, text in blocks("authoring.md") if language == "sh")
    run("bash", "-ec", commands, cwd=root)
    assert result_of(root, "ada", "regression")["score"] == 10

    mine = root / "handouts/regression/students/bob"
    append(
        mine / "regression.py",
        "x, y = work.given.least_squares.x, work.given.least_squares.y\nline = [0, x @ y / (x @ "
        "x)]\nprediction = 20 * line[1]\n",
    )
    append(mine / "regression.py", "def least_squares(X, y):\n    return [0, *np.linalg.pinv(X) @ y]\n")
    assert "forced through the origin" in pcagrade("check", "regression.py", cwd=mine, expect=1).stdout
    pcagrade("grade", "regression", mine, "--student", "bob", cwd=root)
    parts = result_of(root, "bob", "regression")["parts"].values()
    assert [(part["points"], part["mistake"]) for part in parts] == [
        (0, "line-through-origin"),
        (2, None),
        (0, "line-through-origin"),
    ]

    write(
        root / "solutions/least_squares.py",
        files["solutions/least_squares.py"].replace("@ [1, 20],", "@ [1, 20, 3],"),
    )
    assert (
        "solutions/least_squares.py, line 22: ValueError"
        in pcagrade("verify", "regression", cwd=root, expect=1).stdout
    )


def test_the_syllabus_table_lists_every_exercise():
    table = (ROOT / "docs/exercises.md").read_text("utf-8")
    assert [name for name in Library().solved_names() if f"`{name}`" not in table] == []


def test_links_lead_somewhere_and_nothing_says_to_install_from_an_index():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = page.read_text("utf-8")
        assert "pip install pcagrade" not in text
        assert [
            link for link in re.findall(r"\]\(([\w./-]+)[)#]", text) if not (page.parent / link).exists()
        ] == []
