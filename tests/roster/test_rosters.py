import csv
import dataclasses
import io
import json
import sqlite3
from contextlib import closing

import openpyxl
import pytest
from pydantic import TypeAdapter

from pcagrade.errors import InputError
from pcagrade.numerals import parse_number
from pcagrade.roster.people import Student, read_roster
from pcagrade.roster.tables import read_table, write_csv
from tests.lms.samples import CLASS, LMS_NAMES, write_sheet
from tests.support import model_code, new_course, paper_of, pcagrade, rows_of, script, write

PLAIN = 'id,name,email\n007,"Núñez, Zoë",zoe@example.edu\nada,Ada Lovelace,ada@example.edu\n'
STUDENTS = (
    Student("007", "Núñez, Zoë", {"email": "zoe@example.edu"}),
    Student("ada", "Ada Lovelace", {"email": "ada@example.edu"}),
)


def separated_by(delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(csv.reader(io.StringIO(PLAIN)))
    return stream.getvalue()


def roster_of(tmp_path, content, id_column=None):
    path = tmp_path / "roster.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(path, id_column)


SAVED_FORMS = {
    "plain": PLAIN,
    "BOM": PLAIN.encode("utf-8-sig"),
    "Windows": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "semicolons": separated_by(";"),
    "separator hint": "sep=;\r\n" + separated_by(";"),
    "Unicode text": separated_by("\t").encode("utf-16"),
    "title and empty rows": "STAT 301, autumn\n\n" + PLAIN.replace("\nada", "\n,,\n\nada") + ",,\n",
    "title over semicolons": "STAT 301, autumn, week 3\r\n" + separated_by(";"),
    "spaces": PLAIN.replace("007,", " 007 , ").replace("id,", "ID ,"),
    "kept zeros": PLAIN.replace("007", '="007"'),
    "units row": PLAIN.replace("\n", "\n(login),(text),-\n", 1),
    "fenced": f"```csv\n{PLAIN}```\n",
    "footers": f"{PLAIN}Total,2,\nExported on 5 October\n",
    "repeated header": PLAIN.replace("\nada", "\nid,name,email\nada"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_students(tmp_path, form):
    assert roster_of(tmp_path, SAVED_FORMS[form]).students == STUDENTS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Begoña Peña", "José Núñez"]),
        ("cp1252", ["Carlos Muñoz"]),
        ("cp1252", ["François Côté", "Søren Åberg"]),
        ("cp1250", ["Łukasz Żółć"]),
        ("cp1250", ["Jiří Dvořák", "Michał Kamiński"]),
        ("cp1251", ["Олег Ким"]),
        ("cp1253", ["Νίκος Παππάς"]),
        ("cp932", ["山田太郎"]),
    ],
)
def test_a_few_names_in_a_code_page_among_many_plain_ones(tmp_path, encoding, names):
    names = [*names, *["Sam Lee"] * 20]
    rows = "".join(f"s{n},{name},s{n}@example.edu\r\n" for n, name in enumerate(names))
    roster = roster_of(tmp_path, f"id,name,email\r\n{rows}".encode(encoding))
    assert [student.name for student in roster.students] == names


def test_a_workbook_with_a_cover_sheet_and_numeric_ids(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Autumn term"])
    sheet = book.create_sheet()
    for row in (["Class list"], [], [None, "Student ID"], [None, 20260001]):
        sheet.append(row)
    book.save(tmp_path / "class.xlsx")
    assert [student.id for student in read_roster(tmp_path / "class.xlsx").students] == ["20260001"]


@pytest.mark.parametrize("lms", LMS_NAMES)
def test_an_lms_export_gives_the_id_that_students_know(tmp_path, lms):
    roster = read_roster(write_sheet(lms, tmp_path / "export.csv"))
    assert [student.id for student in roster.students] == [person.id_in(lms) for person in CLASS]
    stored = json.loads(json.dumps(dataclasses.asdict(roster)))
    assert TypeAdapter(tuple[Student, ...]).validate_python(stored["students"]) == roster.students


def test_a_canvas_export_with_its_columns_moved_and_its_numbers_rewritten(tmp_path):
    content = "ID,SIS Login ID,Student,PCA (78)\n,,Points Possible,100\n4021.0,ada,Ada,\n,,Total,\n"
    assert roster_of(tmp_path, content).students == (Student("ada", "Ada", {"ID": "4021"}),)


def test_moodles_worksheet_in_any_language_is_a_roster(tmp_path):
    content = (
        "Идентификатор,Полное имя,Адрес,Статус,Оценка,Максимальная оценка,Отзыв\n"
        'Участник5,Олег Ким,kim@example.edu,Нет ответа,,"100,00",\n'
    )
    assert roster_of(tmp_path, content).students == (
        Student("kim@example.edu", "Олег Ким", {"Identifier": "Участник5"}),
    )


def test_the_id_column_can_be_chosen(tmp_path):
    roster = read_roster(write_sheet("canvas", tmp_path / "export.csv"), "sis user id")
    assert (roster.id_column, roster.find("ADA").id) == ("SIS User ID", "004721")
    assert roster_of(tmp_path, "Badge,name\nb1,Ada\n", "badge").students == (Student("b1", "Ada", {}),)


def test_nbgrader_gradebook_and_export(tmp_path):
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as database:
        database.execute("CREATE TABLE student (id, first_name, last_name, email, lms_user_id)")
        database.execute("INSERT INTO student VALUES ('ada', 'Ada', 'Lovelace', NULL, NULL)")
        database.commit()
    export = (
        "assignment,student_id,last_name,first_name,email\nps1,ada,Lovelace,Ada,\nps2,ada,Lovelace,Ada,\n"
    )
    ada = (Student("ada", "Ada Lovelace", {}),)
    assert read_roster(tmp_path / "gradebook.db").students == roster_of(tmp_path, export).students == ada


def test_finding_never_guesses(tmp_path):
    roster = roster_of(
        tmp_path, "id,username,email\nZoë,bob,team@x.edu\nbob,b2,team@x.edu\n007,,\n08,,\n008,,\n"
    )
    assert roster.find(" ZOE\u0308 ").id == "Zoë"
    assert roster.find("bob").id == "bob"
    assert roster.find("7").id == "007"
    assert [roster.find(text) for text in ("team@x.edu", "8", "")] == [None, None, None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("ada\nbob\n", "no header row"),
        ("id\n", "no students"),
        ("id\nada\nAda\n", "line 3: the id 'Ada' differs only in case"),
        ("id,name\nada,Ada\nada,Bob\n", "line 3: the id 'ada' is also on line 2"),
        ("id\n../x\n", "line 2: '../x'"),
        ("id,name\nada,Ada\n,Bob\n", "line 3.*empty"),
        ("id,name\n2.026E+11,Ada\n", "rounded"),
        ('id,name\nada,"Ada\nbob,Bob\n', "line 2: a quotation mark"),
        ("id,name\nada,Ada\ncy,Cy\nbob,Li, Bob\n", "line 4: there are more cells"),
        ("id\nada\0\n", "line 2: this is not plain text"),
        (b"PK\x03\x04broken", "not a workbook"),
    ],
)
def test_a_bad_roster_is_refused_in_one_line(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"^.*roster\.csv.*{cause}.*$"):
        roster_of(tmp_path, content)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *[
            ("7,5", 7.5),
            (" 7.50 ", 7.5),
            ("0,125", 0.125),
            ("−1", -1),
            ("1.234,5", 1234.5),
            ("1,000.00", 1000),
        ],
        *[(text, None) for text in ("", "1,250", "nan", "inf", "1_0", "7/10", "1,2,3", "1e999", "10²")],
    ],
)
def test_numbers(text, number):
    assert parse_number(text) == number


def test_text_never_becomes_a_formula_and_comes_back_unchanged(tmp_path):
    texts = ["=1+1", "+x", "-x", "@x", "'=x", "'quoted'", '="x"', "a;b\nc,d", "-1.5"]
    content = write_csv([["id", "answer"], *enumerate(texts)])
    assert not [row for row in csv.reader(io.StringIO(content)) if row[1][0] in "=+-@" and row[1] != "-1.5"]
    (tmp_path / "sheet.csv").write_bytes(content.encode())
    table = read_table(tmp_path / "sheet.csv", lambda cells: "id" in cells)
    assert [row.cells[table.column(" ANSWER")] for row in table.rows] == texts
    assert table.rows[-1].line == len(texts) + 2


def test_a_last_row_of_totals_is_not_a_student(tmp_path):
    (tmp_path / "roster.csv").write_text("Identifier,Email address\nParticipant 1,ada@example.edu\nTotal,\n")
    assert [student.id for student in read_roster(tmp_path / "roster.csv").students] == ["ada@example.edu"]


def test_an_old_canvas_sheet_in_a_code_page_gives_grades_that_open_in_excel(tmp_path):
    root = new_course(tmp_path, ["spectrum"])
    rows = (
        'Student,ID,Section,PCA (78)\n    Points Possible,,,5\n"Петров, Иван",4021,A,\n"Student, Test",9,A,\n'
    )
    write(root / "sheet.csv", rows.encode("cp1251"))
    output = pcagrade("release", "pca", "--roster", "sheet.csv", cwd=root).stdout
    assert "to 1 student" in output
    assert "read as cp1251, which gives 'Петров, Иван'" in output
    write(root / "in/4021.py", script(model_code(paper_of(root, "4021"))))
    pcagrade("grade", "pca", "in", cwd=root)
    grades = root / "results/pca/grades.csv"
    assert grades.read_bytes().startswith(b"\xef\xbb\xbf")
    assert [(row["id"], row["name"], float(row["score"])) for row in rows_of(grades)] == [
        ("4021", "Петров, Иван", 5)
    ]
    pcagrade("export", "pca", "--to", "canvas", "--into", "sheet.csv", "--out", "filled.csv", cwd=root)
    assert (root / "filled.csv").read_bytes().endswith('5\n"Петров, Иван",4021,A,5.00\n'.encode("cp1251"))
