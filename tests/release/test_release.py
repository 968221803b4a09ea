import json

import nbformat
import pytest

from pcagrade.course.folder import Course
from pcagrade.course.kit import Kit
from pcagrade.errors import InputError
from pcagrade.workflow.opening import open_release
from tests.support import (
    append,
    edit,
    new_course,
    paper_of,
    pcagrade,
    refusal,
    released,
    result_of,
    run,
    write,
)


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def test_init_keeps_the_secret_out_of_git_and_overwrites_nothing(tmp_path):
    pcagrade("init", "course", cwd=tmp_path)
    root = tmp_path / "course"
    run("git", "init", "-q", cwd=root)
    listed = run("git", "status", "--porcelain", "-uall", cwd=root).stdout
    assert "assignments/pca.toml" in listed and "secret" not in listed
    assert (root / "secret.key").stat().st_mode & 0o077 == 0
    append(root / "assignments/pca.toml", "# mine")
    before = snapshot(root)
    pcagrade("init", "course", cwd=tmp_path)
    assert snapshot(root) == before


def test_handouts_have_the_documented_layout(shared_course):
    folder = shared_course / "handouts/pca"
    personal = folder / "students/ada"
    assert {path.name for path in personal.iterdir()} == {"pca.ipynb", "pca.py", "pca.kit", "given.json"}
    assert sum(path.stat().st_size for path in personal.iterdir()) < 400_000
    for notebook in (folder / "pca.ipynb", folder / "practice.ipynb", personal / "pca.ipynb"):
        nbformat.validate(nbformat.read(notebook, as_version=4))
    spectrum = json.loads((personal / "given.json").read_bytes())["spectrum"]
    assert spectrum.keys() == {"eigenvalues", "m", "threshold", "k"}
    assert f"{spectrum['eigenvalues'][0]:g}, {spectrum['eigenvalues'][1]:g}" in (
        personal / "pca.py"
    ).read_text("utf-8")
    assert 'id_column = "id"' in (shared_course / "course.toml").read_text()


def test_releasing_again_adds_students_and_changes_no_one_else(course):
    before = snapshot(course / "handouts/pca/students")
    roster = write(course / "later.csv", "id\nZoë\nBOB\n007\n")
    assert "6 students (2 new)" in pcagrade("release", "pca", "--roster", roster, cwd=course).stdout
    assert before.items() < snapshot(course / "handouts/pca/students").items()
    kit = Kit(course / "handouts/pca/pca.kit")
    seeds = [
        kit.paper(name).variants["spectrum"].seed for name in (" ZOE\u0308 ", "Zoë", "bob@example.edu", "bob")
    ]
    assert seeds[0] == seeds[1] != seeds[2] == seeds[3]
    with pytest.raises(InputError, match="not on the roster"):
        kit.paper("zoe")


def test_a_variant_depends_on_the_secret_and_not_on_the_roster(tmp_path):
    def seed(name, students, secret=None):
        root = new_course(tmp_path / name, ["spectrum"])
        if secret:
            write(root / "secret.key", secret)
        return released(root, students).entries["ada"].variants["spectrum"].seed

    assert seed("a", ["ada"]) == seed("b", ["bob", "ada"]) != seed("c", ["ada"], "f" * 64)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("show_solutions = false", "show_solution = true", ["pca.toml", "show_solution:", "no such setting"]),
        ("fit_pca = 12", "fit_pca = -1", ["exercises.2.points.fit_pca", "greater than or equal to 0"]),
        ("fit_pca = 12", "fitpca = 12", ["'fitpca'", "Use one of: fit_pca"]),
        ("fit_pca = 12", "fit_pca = nan", ["points.fit_pca", "finite"]),
        ('name = "svd"', 'name = "sdv"', ["exercises/sdv.py", "Check the exercise's name"]),
        ('divisor = "either"', "divisor = “n”", ["pca.toml", "line", "straight quotes"]),
        ("[0.8, 0.85, 0.9, 0.95]", "[90]", ["'spectrum'", "fraction"]),
        ("# [late]", "[late]\ndue = 2027-01-01T12:00:00", ["late", "time zone"]),
        ("# [late]", "[limits]\ncell_seconds = 0", ["cell_seconds must be above zero"]),
        ("# [late]", "[limits]\nseconds = 9", ["limits.seconds", "no such setting"]),
    ],
)
def test_a_bad_setting_gets_one_line_and_writes_nothing(tmp_path, old, new, words):
    root = new_course(tmp_path)
    edit(root / "assignments/pca.toml", old, new)
    write(root / "roster.csv", "id\nada\n")
    before = snapshot(root)
    line = refusal("release", "pca", "--roster", "roster.csv", cwd=root)
    assert [word for word in words if word not in line] == []
    assert snapshot(root) == before


@pytest.mark.parametrize(
    ("roster", "cause"),
    [("id\nada\n../x\n", "line 3"), ("id\nada\nADA\n", "only in case"), ("colour\nred\n", "id or e-mail")],
)
def test_a_bad_roster_gets_one_line_and_writes_nothing(small_course, roster, cause):
    write(small_course / "course.toml", "")
    write(small_course / "bad.csv", roster)
    before = snapshot(small_course)
    line = refusal("release", "pca", "--roster", "bad.csv", cwd=small_course)
    assert "bad.csv" in line and cause in line
    assert snapshot(small_course) == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (("release", "pca", "--roster", "nowhere.csv"), "nowhere.csv"),
        (("release", "pcb", "--roster", "roster.csv"), "This course has: pca"),
        (("grade", "pca-quiz", "."), "has not been released"),
        (("grade", "pca", "nowhere"), "no nowhere"),
        (("grade", "pca", "assignments"), "belongs to a student"),
        (("grade", "pca", ".", "--course", "assignments"), "no course.toml"),
        (("solve", "pca", "eve", "--out", "x.py"), "not on the roster"),
        (("solve", "pca", "ada", "--out", "x.pdf"), ".py, .ipynb or .html"),
        (("export", "pca", "--to", "canvas", "--out", "x.csv"), "--into"),
        (("export", "pca", "--to", "csv", "--out", "x.csv"), "no results"),
        (("demo", "."), "not empty"),
    ],
)
def test_a_wrong_call_names_its_cause(small_course, command, cause):
    assert cause in refusal(*command, cwd=small_course)


def test_a_broken_template_is_named_with_its_line(small_course):
    edit(small_course / "assignments/prompts/spectrum.md.j2", "{{ m }}", "{{ mm }}")
    assert "spectrum.md.j2, line 13: 'mm' is undefined" in refusal(
        "release", "pca", "--roster", "roster.csv", cwd=small_course
    )


def test_wording_reaches_the_handouts_and_moves_no_numbers(small_course):
    given = (small_course / "handouts/pca/students/ada/given.json").read_bytes()
    edit(small_course / "assignments/prompts/spectrum.md.j2", "What is the total", "Wie groß ist the total")
    pcagrade(
        "release",
        "pca",
        "--roster",
        "roster.csv",
        cwd=small_course,
        env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    assert "Wie groß" in (small_course / "handouts/pca/students/ada/pca.py").read_text("utf-8")
    assert (small_course / "handouts/pca/students/ada/given.json").read_bytes() == given


def test_an_edit_that_would_alter_released_variants_is_refused(small_course):
    append(small_course / "assignments/pca.toml", "settings = { thresholds = [0.7] }\n")
    before = snapshot(small_course)
    for command in (("release", "pca", "--roster", "roster.csv"), ("grade", "pca", "handouts/pca/students")):
        assert "'spectrum' no longer gives the values that were released" in refusal(
            *command, cwd=small_course
        )
    assert snapshot(small_course) == before


def test_an_added_exercise_has_to_be_released(small_course):
    before = paper_of(small_course, "ada").variants["spectrum"].seed
    append(small_course / "assignments/pca.toml", '[[exercises]]\nname = "svd"\nomit = ["reconstruct"]\n')
    with pytest.raises(InputError, match="added after pca was released"):
        open_release(Course(small_course), "pca")
    released(small_course, ["ada"])
    paper = paper_of(small_course, "bob")
    assert paper.suites.keys() == {"fit_pca", "fit_pca-stability", "choose_k"}
    assert paper_of(small_course, "ada").variants["spectrum"].seed == before


def test_grading_needs_no_secret_and_a_newer_format_is_refused(small_course):
    (small_course / "secret.key").unlink()
    pcagrade("solve", "pca", "ada", "--out", "in/ada.py", cwd=small_course)
    pcagrade("grade", "pca", "in", cwd=small_course)
    assert result_of(small_course, "ada")["score"] == 5
    assert "secret.key is missing" in refusal("release", "pca", "--roster", "roster.csv", cwd=small_course)
    stored = json.loads((small_course / "released/pca.json").read_bytes())
    write(small_course / "released/pca.json", json.dumps(stored | {"format": stored["format"] + 1}))
    assert "newer pcagrade" in refusal("grade", "pca", "in", cwd=small_course)
