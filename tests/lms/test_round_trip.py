import zipfile
from datetime import timedelta

import pytest

from tests.lms.samples import (
    ADA,
    LMS_NAMES,
    ON_TIME,
    SEAN,
    ZOE,
    Attempt,
    cells_in,
    grades_in,
    notebook,
    write_download,
    write_sheet,
)
from tests.support import hand_in, model_code, new_course, paper_of, pcagrade, scores

LATE = '[late]\ndue = 2026-10-05T23:59:59\ntimezone = "America/Chicago"\npenalty_per_day = 0.1\n'
# These systems import every cell, so any other would put an old grade back.
KEPT = {
    "canvas": ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "PCA (78)"],
    "blackboard": ["Last Name", "First Name", "Username", "Student ID", "PCA [Total Pts: 5 Score] |1344236"],
    "brightspace": ["OrgDefinedId", "Username", "PCA Points Grade", "End-of-Line Indicator"],
}


@pytest.mark.parametrize("lms", LMS_NAMES)
def test_from_the_roster_and_the_download_to_the_filled_sheet(tmp_path, lms):
    root = new_course(tmp_path, ["spectrum"], LATE)
    sheet = write_sheet(lms, root / "sheet.csv", points=5)
    pcagrade("release", "pca", "--roster", sheet, cwd=root)

    def work(person, parts=5):
        return {
            "my pca.ipynb": notebook(*list(model_code(paper_of(root, person.id_in(lms))).values())[:parts])
        }

    attempts = [
        Attempt(ADA, work(ADA, 1), ON_TIME - timedelta(days=1)),
        Attempt(ADA, work(ADA, 4)),
        Attempt(ZOE, work(ZOE), ON_TIME + timedelta(days=2), late=True),
    ]
    write_sheet(lms, sheet, points=5, attempts=attempts)
    times = ("--times", sheet) if lms == "moodle" else ()
    output = pcagrade(
        "grade", "pca", write_download(lms, root / "download.zip", attempts), *times, cwd=root
    ).stdout
    assert f"Nothing handed in:\n  {SEAN.id_in(lms)}" in output
    assert ("marks this as late but gives no time" in output) == (lms == "canvas")

    pcagrade("export", "pca", "--to", lms, "--into", sheet, "--out", "filled.csv", cwd=root)
    grades = grades_in(lms, (root / "filled.csv").read_bytes())
    assert (float(grades[ADA.login]), float(grades[ZOE.login])) == (4, 5 if lms == "canvas" else 4)
    assert grades[SEAN.login] == ""
    header, *rows = cells_in(lms, (root / "filled.csv").read_bytes())
    if lms != "moodle":
        assert [name.partition(" <")[0] for name in header] == KEPT[lms]
        assert [row for row in rows if "Points Possible" not in row[0]] == rows[-2:]
    with zipfile.ZipFile(root / "filled-feedback.zip") as pages:
        assert sorted(b"Lovelace" in pages.read(name) for name in pages.namelist()) == [False, True]


@pytest.mark.parametrize(
    ("folder", "score"),
    [("4021-88123 - Ada Lovelace - Oct 6, 2026 9:47 PM", "4.5"), ("pca-ada", "5.0")],
    ids=["Brightspace with a colon", "GitHub Classroom"],
)
def test_a_folder_is_known_by_its_name(tmp_path, folder, score):
    root = new_course(tmp_path, ["spectrum"], LATE)
    pcagrade("release", "pca", "--roster", write_sheet("brightspace", root / "sheet.csv"), cwd=root)
    hand_in(root, "ada", f"in/{folder}")
    pcagrade("grade", "pca", "in", cwd=root)
    assert scores(root)["ada"] == score
