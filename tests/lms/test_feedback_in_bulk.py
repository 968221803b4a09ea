"""The zip of feedback, and downloads that do not name their students."""

import io
import json
import tokenize
from datetime import datetime

import nbformat
import pytest

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.files import unzipped
from pcagrade.workflow.deciding import set_mark, settle
from pcagrade.workflow.examining import print_papers
from pcagrade.workflow.exporting import export_sheet
from pcagrade.workflow.grading import grade_class
from pcagrade.workflow.releasing import course_roster, release_assignment
from pcagrade.workflow.update import Running
from tests.lms.samples import (
    ADA,
    SEAN,
    ZOE,
    Attempt,
    grades_in,
    moodle_time,
    notebook,
    write_download,
    write_sheet,
    zipped,
)
from tests.support import model_code, new_course, paper_of, rows_of, scores, script, write

LATE = '[late]\ndue = 2026-10-05T23:59:00\ntimezone = "Europe/Berlin"\npenalty_per_day = 0.1\n'


def released_from(lms, root, settings=""):
    course = Course(new_course(root, ["spectrum"], settings))
    release_assignment(
        course, "pca", course_roster(course, write_sheet(lms, root / "sheet.csv", points=5), None), 1
    )
    return Course(root)


def answers(course, student, parts=5):
    return list(model_code(paper_of(course.root, student)).values())[:parts]


def signed(course, student, parts=5):
    return notebook(
        f"import pcagrade\nwork = pcagrade.start('pca', '{student}')", *answers(course, student, parts)
    )


def grade(course, download, times=None):
    path = write(course.root / "all.zip", zipped(download)) if isinstance(download, dict) else download
    return grade_class(course, "pca", Running(processes=1), path, times=times).update


def export(course, lms):
    """The notes, and the files in the zip."""
    done = export_sheet(course, "pca", lms, course.root / "sheet.csv", course.root / "filled.csv", None)
    return " ".join(done.notes), unzipped(done.files[1].read_bytes())


def test_canvas_gets_feedback_on_a_spare_paper_that_was_sat_after_an_upload(tmp_path):
    course = released_from("canvas", tmp_path)
    grade(course, {"lovelaceada_4021_5_pca.ipynb": notebook(*answers(course, "ada", 1))})
    print_papers(course, "pca", tmp_path / "out", 1, "a4")
    blank = (tmp_path / "out/answers.csv").read_text("utf-8-sig").splitlines()[0]
    sat = write(tmp_path / "sat.csv", f"{blank}\nada on spare-1,1,1,1,1,yes\n")
    grade_class(course, "pca", Running(processes=1), sat, student="ada")
    (book,) = export(course, "canvas")[1].values()
    assert b"Lovelace" in book and b"k_needed" in book


def test_canvas_gets_each_students_own_kind_of_file_under_their_latest_numbers(tmp_path):
    course = released_from("canvas", tmp_path)
    older = {"lovelaceada_4021_5_pca.ipynb": notebook(*answers(course, "ada", 1))}
    download = {
        "lovelaceada_4021_7_data.csv": b"1",
        "lovelaceada_4021_8_my_linkage.IPYNB": notebook(*answers(course, "ada", 4)),
        "núñezzoë_LATE_4022_9_pca.py": script({"": "\n".join(answers(course, "zoe_n"))}).encode(),
        "obrienseán_4023_10_all.zip": zipped({"pca.ipynb": notebook(*answers(course, "sobrien"))}),
    }
    grade(course, download)
    grade(course, older)
    comment = "<script>a</script> `b` costs $5\n\n# *c*\rimport os\x0cimport sys"
    for student in ("ada", "zoe_n"):
        set_mark(course, "pca", student, "k_needed", "0.5", comment)
    notes, files = export(course, "canvas")
    names = [
        "lovelaceada_4021_8_feedback.ipynb",
        "núñezzoë_LATE_4022_9_feedback.py",
        "obrienseán_4023_10_feedback.zip",
    ]
    assert list(files) == names and "Re-Upload Submissions" in notes and "cannot" not in notes
    book, text, inner = files.values()
    nbformat.validate(json.loads(book))
    cells = [cell["source"] for cell in json.loads(book)["cells"] if cell["cell_type"] == "markdown"]
    assert "PCA: 3.5 / 5" in cells[0] and "Lovelace" in cells[0] and "$S = X^\\top X / n$" in cells[1]
    (marked,) = (cell for cell in cells if "Marked by hand" in cell)
    assert "&lt;script&gt;" in marked and not set(marked) & set("\n\r$`")
    kinds = {tokenize.tok_name[token.type] for token in tokenize.tokenize(io.BytesIO(text).readline)}
    assert kinds == {"ENCODING", "COMMENT", "NL", "ENDMARKER"} and b"\r" not in text
    assert b"# 4.5 / 5" in text and b"k_needed: Partly right, 0.5 / 1" in text and b"costs $5" in text
    assert unzipped(inner) == {
        "feedback.html": (tmp_path / "results/pca/students/sobrien/feedback.html").read_bytes()
    }


def test_work_with_no_usable_name_is_exported_by_id_until_its_download_is_read(tmp_path):
    course = released_from("canvas", tmp_path)
    download = {"lovelaceada_4021_8_pca.ipynb": signed(course, "ada"), "núñezzoë_4022_9_pca.pdf": b"%PDF"}
    grade(course, download)
    settle(course, "pca", [])
    # Earlier versions stored no names.
    for log in tmp_path.glob("records/pca/log/*"):
        entry = json.loads(log.read_bytes())
        write(
            log,
            json.dumps(entry | {"events": [each for each in entry["events"] if each["kind"] != "origin"]}),
        )
    notes, files = export(course, "canvas")
    assert (
        list(files) == ["ada.html", "zoe_n.html"] and "pages of ada, zoe_n:" in notes and "once more" in notes
    )
    assert grade(course, download).marked == set()
    notes, files = export(course, "canvas")
    assert list(files) == ["lovelaceada_4021_8_feedback.ipynb", "zoe_n.html"] and "pages of zoe_n:" in notes


@pytest.mark.parametrize(
    ("lms", "handed_in", "returned"),
    [
        (
            "brightspace",
            "7-81 - Zoë Núñez - Oct 5, 2026 230 PM/a/pca.ipynb",
            "7-81 - Zoë Núñez - Oct 5, 2026 230 PM/feedback.html",
        ),
        (
            "brightspace",
            "7-81 - Zoë Núñez - Oct 5, 2026 230 PM - pca.ipynb",
            "7-81 - Zoë Núñez - Oct 5, 2026 230 PM - feedback.html",
        ),
        ("moodle", "zoe_n@example.edu.ipynb", "Zoë Núñez_4022_assignsubmission_file_/feedback.html"),
        ("blackboard", "PCA_zoe_n_attempt_2026-10-05-14-30-00_pca.ipynb", "zoe_n.html"),
    ],
)
def test_the_other_systems_get_the_page(tmp_path, lms, handed_in, returned):
    course = released_from(lms, tmp_path)
    grade(course, {handed_in: signed(course, ZOE.id_in(lms))})
    page = tmp_path / "results/pca/students" / ZOE.id_in(lms) / "feedback.html"
    assert export(course, lms)[1] == {returned: page.read_bytes()}


def test_canvass_anonymous_work_belongs_to_the_id_in_it_unless_that_is_in_doubt(tmp_path):
    course = released_from("canvas", tmp_path)
    download = {
        "LATE_anon_x7Kq2_991_pca.ipynb": signed(course, "ada", 4),
        "anon_40221_992_pca.ipynb": signed(course, "zoe_n"),
        "anon_b81Zz_993_pca.ipynb": signed(course, "zoe_n", 3),
        "anon_c11aa_994_pca.ipynb": notebook(*answers(course, "sobrien")),
    }
    unmatched = [
        each.subject for each in grade(course, download).concerns if "does not say whose" in each.text
    ]
    assert scores(tmp_path) == {"ada": "4.0", "zoe_n": "", "sobrien": ""} and unmatched == list(download)[1:]
    notes, files = export(course, "canvas")
    assert (
        list(files) == ["LATE_anon_x7Kq2_991_feedback.ipynb"] and "while an assignment is anonymous" in notes
    )


def test_moodles_anonymous_work_goes_back_to_its_participant_with_its_own_lateness(tmp_path):
    course, late = released_from("moodle", tmp_path, LATE), datetime(2026, 10, 6, 0, 59)
    header = 'Identifier,Status,Grade,"Maximum Grade","Last modified (submission)","Last modified (grade)"\n'
    rows = [f'"Participant 61","Submitted for grading - 1 hour late -  - ",,100.00,"{moodle_time(late)}",-\n']
    rows += [f'"Participant {number}","No submission -  - ",,100.00,-,-\n' for number in (62, 63)]
    sheet = write(tmp_path / "sheet.csv", header + "".join(rows))
    grade(course, {"Participant_61_assignsubmission_file_pca.ipynb": signed(course, SEAN.email)}, sheet)
    _, files = export(course, "moodle")
    assert [row["Grade"] for row in rows_of(tmp_path / "filled.csv")] == ["90.00", "", ""]
    assert [name.split("_")[1] for name in files] == ["61"]


def test_an_anonymous_worksheet_alone_is_refused(tmp_path):
    course = released_from("moodle", tmp_path)
    grade(
        course,
        write_download(
            "moodle", tmp_path / "all.zip", [Attempt(ADA, {"a.ipynb": signed(course, ADA.email)})]
        ),
    )
    write(tmp_path / "sheet.csv", 'Identifier,Status,Grade,"Maximum Grade"\n"Participant 61",-,,100.00\n')
    with pytest.raises(InputError, match="anonymous marking"):
        export(course, "moodle")


def test_canvass_group_download_is_graded_for_each_member_and_gets_one_file_back(tmp_path):
    course = Course(new_course(tmp_path, ["spectrum"], "groups = true"))
    rows = (
        f"{p.last},{p.number},{p.login},{group}\n"
        for p, group in ((ADA, "Owls"), (ZOE, "Owls"), (SEAN, "Team 2"))
    )
    roster = write(tmp_path / "groups.csv", "Student,ID,SIS Login ID,Group\n" + "".join(rows))
    release_assignment(course, "pca", course_roster(course, roster, None), 1)
    write_sheet("canvas", tmp_path / "sheet.csv", points=5)
    grade(
        course,
        {
            "owls_4022_8_pca.ipynb": signed(course, "ada", 4),
            "team2_4023_9_pca.ipynb": signed(course, "sobrien"),
        },
    )
    notes, files = export(course, "canvas")
    assert grades_in("canvas", (tmp_path / "filled.csv").read_bytes()) == {
        "ada": "4.00",
        "zoe_n": "4.00",
        "sobrien": "5.00",
    }
    assert (
        list(files) == ["owls_4022_8_feedback.ipynb", "team2_4023_9_feedback.ipynb"] and "cannot" not in notes
    )


def test_moodles_group_download_goes_by_the_groups_name_and_back_by_its_number(tmp_path):
    def worksheet(*groups):
        header = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
        header += "Last modified (submission)\n"
        status, time = "Submitted for grading - 1 hour late -  - ", moodle_time(datetime(2026, 10, 6, 0, 59))
        rows = (
            f'"Participant {number}","{p.first} {p.last}",{p.email},"{status}","{group}",,100.00,"{time}"\n'
            for number, (p, group) in enumerate(zip((ADA, ZOE, SEAN), groups, strict=True), start=1)
        )
        return write(tmp_path / "sheet.csv", header + "".join(rows))

    course = Course(new_course(tmp_path, ["spectrum"], f"groups = true\n{LATE}"))
    # A group may have a student's name, and a participant's number.
    groups = ("Seán O'Brien", "Seán O'Brien", "Default group")
    release_assignment(course, "pca", course_roster(course, worksheet(*groups), None), 1)
    download = {
        "Seán OBrien_3_assignsubmission_file/pca.ipynb": notebook(*answers(course, ADA.email, 4)),
        "Default group_assignsubmission_file/pca.ipynb": signed(course, SEAN.email),
    }
    with pytest.raises(InputError, match=f"other groups than the release: {ZOE.email}"):
        grade(course, download, worksheet(groups[0], groups[2], groups[2]))
    grade(course, download, worksheet(*groups))
    notes, files = export(course, "moodle")
    assert [row["Grade"] for row in rows_of(tmp_path / "filled.csv")] == ["72.00", "72.00", "90.00"]
    assert list(files) == ["Seán OBrien_3_assignsubmission_file_/feedback.html", f"{SEAN.email}.html"]
    assert f"pages of {SEAN.email}:" in notes
