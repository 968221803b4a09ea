import os
import subprocess
import sys
from pathlib import Path

import pytest

from pcagrade.errors import InputError
from pcagrade.lms.gradebooks import Grade, fill_sheet, read_sheet
from pcagrade.roster.people import Roster, Student, read_roster
from tests.intake.reading import collect, work_in
from tests.lms.samples import (
    ADA,
    LMS_NAMES,
    SEAN,
    ZOE,
    Attempt,
    cells_in,
    grades_in,
    notebook,
    write_download,
    write_sheet,
)

NAMES = ("pca", "Principal components")


def from_download_to_sheet(folder, lms):
    """Each submission's only line is the score that it earns."""
    sheet = write_sheet(lms, folder / "sheet.csv")
    attempts = [Attempt(ADA, {"pca.ipynb": notebook("87.5")}), Attempt(ZOE, {"Zoë's.py": "0 # é".encode()})]
    roster = read_roster(sheet)
    found = collect(write_download(lms, folder / "all.zip", attempts), roster)
    scores = {h.student: float(work_in(h).program.cells[0].source.split()[0]) for h in found.deliveries}
    entries = [Grade(student, scores.get(student.id), 100) for student in roster.students]
    return sheet.read_bytes(), fill_sheet(lms, read_sheet(sheet), entries, roster, names=NAMES)


@pytest.mark.parametrize("lms", LMS_NAMES)
def test_from_roster_and_zip_to_the_filled_sheet(tmp_path, lms):
    original, filled = from_download_to_sheet(tmp_path, lms)
    assert grades_in(lms, filled.content) == {ADA.login: "87.50", ZOE.login: "0.00", SEAN.login: ""}
    assert filled.notes == ()
    (header, *rows), (kept, *kept_rows) = cells_in(lms, original), cells_in(lms, filled.content)
    before = [[row[header.index(name)] for name in kept] for row in rows]
    for row in kept_rows:
        old = next(each for each in before if each[:2] == row[:2])
        changed = {new for new, was in zip(row, old, strict=True) if new != was}
        assert changed <= {"87.50", "0.00", "87.5 / 100.", "0 / 100."}
    assert filled.content.startswith((b"\xef\xbb\xbf", b"\xff\xfe"))


def test_under_the_c_locale(tmp_path):
    program = (
        "import pathlib, sys; from tests.lms.test_gradebooks import *\n"
        "for lms in LMS_NAMES:\n"
        "    _, filled = from_download_to_sheet(pathlib.Path(sys.argv[1]), lms)\n"
        "    print(grades_in(lms, filled.content)['zoe_n'])"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path], env=environment, cwd=Path(__file__).parents[2]
    )
    assert output.split() == [b"0.00"] * len(LMS_NAMES)


def fill(sheet, lms, *, score=87.5, column=None, **entry):
    roster = read_roster(sheet)
    entries = [Grade(roster.students[0], score, 100, **entry)]
    return fill_sheet(lms, read_sheet(sheet), entries, roster, names=NAMES, column=column)


def edited(tmp_path, lms, old, new):
    sheet = write_sheet(lms, tmp_path / "sheet.csv")
    encoding = "utf-16" if lms == "blackboard" else "utf-8"
    sheet.write_bytes(sheet.read_bytes().decode(encoding).replace(old, new, 1).encode(encoding))
    return sheet


@pytest.mark.parametrize("lms", LMS_NAMES)
def test_scores_are_scaled_to_the_sheets_maximum(tmp_path, lms):
    filled = fill(write_sheet(lms, tmp_path / "sheet.csv", points=20), lms)
    assert grades_in(lms, filled.content)["ada"] == "17.50"
    assert "scaled to the 20 points" in filled.notes[0]


@pytest.mark.parametrize("lms", LMS_NAMES)
def test_only_canvas_can_be_told_of_an_excusal(tmp_path, lms):
    sheet = write_sheet(lms, tmp_path / "sheet.csv")
    filled = fill(sheet, lms, excused=True)
    if lms == "canvas":
        assert grades_in(lms, filled.content)["ada"] == "EX"
    else:
        assert set(grades_in(lms, filled.content).values()) == {""}
        assert "exempt them in the LMS: ada" in filled.notes[0]


@pytest.mark.parametrize(
    ("lms", "old", "new", "grade", "note"),
    [
        ("canvas", "9.00,,", "9.00,EX,", "", "Excused in the LMS"),
        ("canvas", "9.00,,", "9.00,N/A,", "", "not assigned"),
        ("canvas", "9.00,,", "9.00,50.00,", "87.50", "replaced"),
        ("moodle", "Yes", "No", "", "Locked"),
    ],
)
def test_what_the_sheet_already_says_is_respected_or_reported(tmp_path, lms, old, new, grade, note):
    filled = fill(edited(tmp_path, lms, old, new), lms)
    assert grades_in(lms, filled.content)["ada"] == grade
    assert note in filled.notes[0]


def test_canvas_points_are_found_after_its_columns_are_moved(tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_bytes(b"PCA (78),SIS Login ID,ID,Student\n20,,,Points Possible\n,ada,1,Ada\n")
    assert fill(sheet, "canvas").content.endswith(b"\n17.50,ada,1,Ada\n")


def test_a_blackboard_percentage_column(tmp_path):
    sheet = edited(tmp_path, "blackboard", "Pts: 100 Score", "Pts: 20 Percentage")
    assert grades_in("blackboard", fill(sheet, "blackboard").content)["ada"] == "87.50"


def test_semicolons_decimal_commas_and_a_windows_encoding_are_kept(tmp_path):
    text = (
        "Identifier;Full name;Email address;Online text;Grade;Maximum Grade;Feedback comments\r\n"
        'Participant 1;Zoë;z@x.edu;"a;""b""\r\nc";{};10,00;{}\r\nParticipant 2;Bo;b@x.edu;;;10,00;'
    )
    sheet = tmp_path / "sheet.csv"
    sheet.write_bytes(text.format("", "").encode("cp1252"))
    filled = fill(sheet, "moodle", remark="Λ <b>; ok")
    assert filled.content == text.format("8,75", '"8.75 / 10. &#923; &lt;b&gt;; ok"').encode("cp1252")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("See me.  ", "See me.  "),
        ("7 / 10. That is for the proof.", "7 / 10. That is for the proof."),
        ("60 / 100.", "87.5 / 100."),
        ("60 / 100. No hand-in time is known, so nothing was taken. See me.", "87.5 / 100. See me."),
    ],
)
def test_only_our_own_words_in_a_comment_are_replaced(tmp_path, before, after):
    sheet = edited(tmp_path, "moodle", "-,-,\n", f'-,-,"{before}"\n')
    assert cells_in("moodle", fill(sheet, "moodle").content)[1][-1] == after


def test_a_column_is_never_guessed(tmp_path):
    sheet = write_sheet("canvas", tmp_path / "sheet.csv", title="PCA quiz")
    with pytest.raises(InputError, match=r"--column one of: 'Quiz 1 \(77\)', 'PCA quiz \(78\)'"):
        fill(sheet, "canvas")
    assert grades_in("canvas", fill(sheet, "canvas", column="pca quiz").content)["ada"] == "87.50"


@pytest.mark.parametrize(
    ("lms", "old", "new", "cause"),
    [
        ("canvas", "Quiz 1", "Principal Components", "2 grade columns"),
        ("canvas", "100.00", "0.00", "out of '0.00' points"),
        ("moodle", "Maximum Grade", "Scale", "grade type"),
        ("moodle", "Identifier", "Username", "grading worksheet"),
        ("blackboard", "100 Score", "100 Letter", "displayed as Letter"),
        ("brightspace", "Points Grade", "Scheme Symbol", "no assignment's column"),
        ("brightspace", "#zoe_n", "#ada", "line 3: the id 'ada' stands beside somebody else's name"),
        (
            "brightspace",
            "#004722,#zoe_n,Núñez,Zoë,zoe_n",
            "#004721,#ada,,,ada",
            "line 3: ada is also on line 2",
        ),
    ],
)
def test_a_sheet_that_cannot_be_filled_safely_is_refused(tmp_path, lms, old, new, cause):
    roster = read_roster(write_sheet(lms, tmp_path / "roster.csv"))
    with pytest.raises(InputError, match=cause):
        fill_sheet(lms, read_sheet(edited(tmp_path, lms, old, new)), [], roster, names=NAMES)


def test_a_plain_roster_fills_canvas_by_login_and_never_by_canvas_id(tmp_path):
    roster = Roster("id", (Student("ada", "", {}), Student(str(ZOE.number), "", {})))
    entries = [Grade(student, 50, 100) for student in roster.students]
    filled = fill_sheet(
        "canvas", read_sheet(write_sheet("canvas", tmp_path / "sheet.csv")), entries, roster, names=NAMES
    )
    assert grades_in("canvas", filled.content) == {"ada": "50.00", "zoe_n": "", "sobrien": ""}
    assert filled.notes == (f"Not in the sheet, so not graded there: {ZOE.number}.",)
