"""No order of commands, and no merge, loses a hand-in, a time or a decision."""

import json
import shutil

import pytest

from pcagrade.roster.tables import write_csv
from tests.support import (
    append,
    clones,
    commit,
    edit,
    git,
    hand_in,
    new_course,
    pcagrade,
    refusal,
    released,
    result_of,
    rows_of,
    scores,
    write,
)

LATE = '[late]\ndue = 2026-10-05T23:59:59\ntimezone = "UTC"\npenalty_per_day = 0.1\n'
GRADED = {"ada": "5.0", "bob": "3.6", "cy": "5.0"}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """ada is right, bob has one slip and a time from a table, and cy's PDF was replaced by hand."""
    root = new_course(tmp_path_factory.mktemp("records"), ["spectrum"], LATE)
    released(root, GRADED)
    hand_in(root, "ada")
    hand_in(root, "bob", k_needed=0)
    write(root / "in/cy.pdf", b"%PDF-1.7")
    write(root / "times.csv", "id,time\nbob,2026-10-06 12:00\n")
    pcagrade("grade", "pca", "in", "--times", "times.csv", cwd=root)
    pcagrade("grade", "pca", hand_in(root, "cy", "mended"), "--student", "cy", cwd=root)
    shutil.rmtree(root / "mended")
    assert scores(root) == GRADED
    return root


@pytest.fixture
def root(prepared, tmp_path):
    return shutil.copytree(prepared, tmp_path / "course")


def records(root):
    return {path: path.read_bytes() for path in root.glob("records/**/*") if path.is_file()}


def mark(root, *arguments):
    return pcagrade("mark", "pca", *arguments, cwd=root).stdout


def manual(root, student="bob"):
    found = result_of(root, student)["parts"]["k_needed"]["manual"]
    return found and (found["points"], found["comment"])


def filled_sheet(root, name="sheet.csv", **by_student):
    """A marking sheet as it is written now, with these cells typed in."""
    pcagrade("sheet", "pca", "k_needed", "--out", name, cwd=root)
    rows = [row | by_student.get(row["id"], {}) for row in rows_of(root / name)]
    return write(root / name, write_csv([list(rows[0]), *(list(row.values()) for row in rows)]))


def test_results_are_rebuilt_from_the_records_alone(root):
    mark(root, "bob", "k_needed", "0.5", "--comment", "Close.")
    before = {student: result_of(root, student) for student in GRADED}
    for gone in ("results", "in", ".pcagrade"):
        shutil.rmtree(root / gone, ignore_errors=True)
    pcagrade("grade", "pca", cwd=root)
    assert {student: result_of(root, student) for student in GRADED} == before
    assert "k_needed = " in (root / "results/pca/students/cy/work.txt").read_text("utf-8")


def test_mondays_download_after_tuesdays_changes_nothing(root):
    hand_in(root, "bob", "tuesday")
    pcagrade("grade", "pca", "tuesday", cwd=root)
    before = records(root)
    assert "Passed over: bob" in pcagrade("grade", "pca", "in", cwd=root).stdout
    assert result_of(root, "bob")["parts"]["k_needed"]["status"] == "correct"
    assert records(root).items() >= before.items()


def test_another_homeworks_download_is_refused_and_takes_nothing_away(root):
    for student in GRADED:
        write(
            root / "other" / f"{student}.py", "import numpy as np\nslope = np.polyfit([0, 1], [1, 3], 1)[0]\n"
        )
    before = records(root)
    assert "Check which download it is" in refusal("grade", "pca", "other", cwd=root)
    assert records(root) == before
    pcagrade("grade", "pca", "in", cwd=root)
    assert scores(root) == GRADED


def test_a_dry_run_and_a_repeated_run_add_nothing(root):
    pcagrade("grade", "pca", "in", "--times", "times.csv", cwd=root)
    before = records(root)
    pcagrade("grade", "pca", "in", "--times", "times.csv", cwd=root)
    pcagrade("grade", "pca", hand_in(root, "bob", "new").parent, "--dry-run", cwd=root)
    assert records(root) == before


def test_two_markers_clones_merge_and_the_log_says_who_and_when(root):
    first, second = clones(root, "First", "Second")
    mark(first, "bob", "k_needed", "1")
    mark(second, "ada", "k_needed", "0.5")
    pcagrade("grade", "pca", hand_in(second, "cy", "late", k_needed=0), "--student", "cy", cwd=second)
    for clone in (first, second):
        pcagrade("grade", "pca", cwd=clone)
        commit(clone)
    git("pull", "--quiet", "--no-rebase", "--no-edit", second, cwd=first)
    assert "Two marks" not in pcagrade("grade", "pca", cwd=first).stdout
    assert scores(first) == {"ada": "4.5", "bob": "4.5", "cy": "4.0"}
    log = [json.loads(path.read_bytes()) for path in sorted(first.glob("records/pca/log/*"))]
    assert [entry["by"] for entry in log[-3:]] == ["First", "Second", "Second"]
    assert sorted(entry["at"] for entry in log) == [entry["at"] for entry in log]


def test_two_marks_for_one_part_merge_and_are_pointed_out_until_one_is_chosen(root):
    first, second = clones(root, "First", "Second")
    for clone, points in ((first, "1"), (second, "0.5")):
        mark(clone, "bob", "k_needed", points)
        commit(clone)
    git("pull", "--quiet", "--no-rebase", "--no-edit", second, cwd=first)
    assert "First gave 1 and Second, who had not seen that, 0.5" in pcagrade("grade", "pca", cwd=first).stdout
    mark(first, "bob", "k_needed", "1")
    assert "Two marks" not in pcagrade("grade", "pca", cwd=first).stdout


def test_a_sheet_imported_again_undoes_no_later_decision(root):
    sheet = filled_sheet(root, bob={"points": "0.25"}, ada={"points": "0"})
    mark(root, "--sheet", sheet)
    mark(root, "bob", "k_needed", "0.75")
    mark(root, "ada", "k_needed", "auto")
    output = mark(root, "--sheet", sheet)
    assert "(bob): bob's mark for k_needed has since been set to 0.75" in output
    assert (manual(root), manual(root, "ada")) == ((0.75, ""), None)


def test_a_sheet_that_was_corrected_is_taken_but_one_that_missed_a_colleagues_mark_is_refused(root):
    sheet, other = (
        filled_sheet(root, bob={"points": "0.25"}),
        filled_sheet(root, "b.csv", bob={"points": "1"}),
    )
    mark(root, "--sheet", sheet)
    edit(sheet, "0.25", "0.75")
    mark(root, "--sheet", sheet)
    assert "(bob): bob's mark for k_needed has since" in refusal("mark", "pca", "--sheet", other, cwd=root)
    assert manual(root) == (0.75, "")


def test_a_comment_outlives_a_change_of_points_and_can_come_alone(root):
    sheet = filled_sheet(root, "first.csv", bob={"comment": "Why?"})
    assert "(bob): this row has a comment but no points" in refusal("mark", "pca", "--sheet", sheet, cwd=root)
    mark(root, "Bob", "k_needed", "0.25", "--comment", "Count from one.")
    mark(root, "BOB", "k_needed", "0.5")
    assert manual(root) == (0.5, "Count from one.")
    mark(root, "--sheet", filled_sheet(root, bob={"comment": "Nearly."}))
    assert manual(root) == (0.5, "Nearly.")
    mark(root, "bob", "k_needed", "0.5", "--comment", "")
    assert manual(root) == (0.5, "")


def test_new_points_reach_a_file_that_was_graded_by_hand(root):
    append(root / "assignments/pca.toml", "points = { k_needed = 6 }\n")
    pcagrade("export", "pca", "--to", "csv", "--out", "out.csv", cwd=root)
    assert [row["score"] for row in rows_of(root / "out.csv")] == ["10.0", "3.6", "10.0"]


def test_a_changed_exercise_exports_no_old_mark(root):
    append(root / "assignments/pca.toml", 'omit = ["k_needed"]\n')
    output = pcagrade("export", "pca", "--to", "csv", "--out", "out.csv", cwd=root, expect=1).stdout
    assert "cy: out of date" in output and not any(row["score"] for row in rows_of(root / "out.csv"))
    pcagrade("grade", "pca", cwd=root)
    assert scores(root) == {"ada": "4.0", "bob": "3.6", "cy": "4.0"}


def test_a_damaged_log_is_named_and_a_damaged_run_is_made_again(root):
    for run in root.glob("records/pca/runs/ada/*"):
        write(run, "")
    pcagrade("grade", "pca", cwd=root)
    assert scores(root) == GRADED
    entry = min(root.glob("records/pca/log/*"))
    write(entry, entry.read_bytes()[:50])
    assert f"{entry.name} is damaged" in refusal("grade", "pca", cwd=root)


@pytest.mark.parametrize(
    "command",
    [("export", "pca", "--to", "csv"), ("sheet", "pca", "k_needed"), ("solve", "pca", "ada")],
    ids=lambda command: command[0],
)
def test_no_output_replaces_a_users_file_or_lands_among_the_handouts(root, command):
    end = ".py" if command[0] == "solve" else ".csv"
    mine = [root / "in/ada.py"] if end == ".py" else [root / "roster.csv", root / "results/pca/grades.csv"]
    (root / "link").symlink_to(root / "handouts")
    for path in [*mine, root / "handouts/pca/students/ada/pca.py", root / "link" / f"new{end}"]:
        before = path.exists() and path.read_bytes()
        if path.name == "grades.csv" and command[0] == "export":
            continue
        assert "Choose another" in refusal(*command, "--out", path, cwd=root)
        assert (path.exists() and path.read_bytes()) == before
    pcagrade(*command, "--out", f"out{end}", cwd=root)
    mark(root, "bob", "k_needed", "1")
    pcagrade(*command, "--out", f"out{end}", cwd=root)
    append(root / f"out{end}", "# a marker's own line\n")
    assert "Choose another name" in refusal(*command, "--out", f"out{end}", cwd=root)


def test_a_reassignment_stays_only_with_work_that_gives_that_id(root):
    adas = "import pcagrade\nwork = pcagrade.start('pca', student='ada')\n" + (root / "in/ada.py").read_text()
    pcagrade("grade", "pca", write(root / "a.py", adas), "--student", "cy", cwd=root)
    pcagrade("reassign", "pca", "cy", "ada", cwd=root)
    for again in (write(root / "b.py", f"{adas}x = 1\n"), hand_in(root, "cy", "own", x=2)):
        pcagrade("grade", "pca", again, "--student", "cy", cwd=root)
        assert scores(root)["cy"] == "5.0"


def test_settling_one_unreadable_hand_in_does_not_settle_the_next(root):
    for attempt in (1, 2):
        for name in "ab":
            write(root / f"two/ada/{name}.py", f"k_needed = {attempt}\n{name} = 1\n")
        assert "Held: ada" in pcagrade("grade", "pca", "two", cwd=root).stdout
        pcagrade("settle", "pca", "ada", cwd=root)


def test_a_file_graded_by_hand_takes_the_time_of_the_attempt_that_it_is_or_mends(root):
    hand_in(root, "bob", "later")
    pcagrade(
        "grade", "pca", "later", "--times", write(root / "t.csv", "id,time\nbob,2026-10-09 12:00"), cwd=root
    )
    assert scores(root)["bob"] == "3.0"
    pcagrade("grade", "pca", "in/bob.py", "--student", "bob", cwd=root)
    pcagrade("grade", "pca", "in", "--times", write(root / "t.csv", "id,time\ncy,2026-10-07 12:00"), cwd=root)
    assert scores(root) == GRADED | {"cy": "4.0"}


def test_a_time_alone_never_changes_which_work_stands(root):
    hand_in(root, "bob", "older", total_variance=0, k_needed=0)
    older = write(root / "t.csv", "id,time\nbob,2026-10-01 12:00\n")
    assert "Passed over: bob" in pcagrade("grade", "pca", "older", "--times", older, cwd=root).stdout
    pcagrade("grade", "pca", "--times", older, cwd=root)
    assert scores(root)["bob"] == "4.0"


def test_two_markers_copies_of_one_sheet_do_not_replace_each_other(root):
    first, second = (filled_sheet(root, f"{n}/sheet.csv", bob={"points": n}) for n in ("1", "0"))
    mark(root, "--sheet", first)
    assert "has since been set to 1" in refusal("mark", "pca", "--sheet", second, cwd=root)


def test_a_sheet_keeps_its_scale_and_belongs_to_one_assignment(root):
    sheet = filled_sheet(root, bob={"points": "1"})
    other = filled_sheet(root, "other.csv", bob={"points": "0", "assignment": "pca-quiz"})
    assert "for the assignment pca-quiz" in refusal("mark", "pca", "--sheet", other, cwd=root)
    append(root / "assignments/pca.toml", "points = { k_needed = 6 }\n")
    mark(root, "--sheet", sheet)
    assert scores(root)["bob"] == "9.0"


def test_nothing_else_lands_where_students_or_the_grader_would_take_it(root):
    for option in ("--summary", "--junit"):
        assert "among the handouts" in refusal("grade", "pca", option, "handouts/pca/class.txt", cwd=root)
    assert "own files" in refusal("solve", "pca", "ada", "--out", "solutions/spectrum.py", cwd=root)
