"""Each cure in the queue, and a student's own view."""

from playwright.sync_api import expect

from tests.desk.classroom import ESSAY, exported, work_of
from tests.desk.session import Marker, desk_of, marking
from tests.support import edit, pcagrade, write


def test_files_are_assigned_chosen_and_replaced_and_a_slip_in_the_id_is_mended(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address, "First")
        stray = marker.card("Unmatched file: grove-final")
        expect(stray.get_by_label("It belongs to")).to_have_value("grove")
        stray.get_by_label("It belongs to").fill("nobody")
        assert "'nobody' is not on the roster" in marker.click("Assign and grade").news
        stray.get_by_label("It belongs to").fill("Grove")
        marker.click("Assign and grade")

        page.get_by_text("How they differ").click()
        assert "-k_needed = 99" in marker.text
        marker.click("Grade this one: pca (1).ipynb")

        for name, content, said in (
            ("f.py", "%PDF-", "really a PDF"),
            ("f.ipynb", work_of(root, "fjord"), "Saved"),
        ):
            marker.card("Held: fjord").get_by_label("A replacement").set_input_files(
                write(root / name, content)
            )
            assert said in marker.click("Upload and grade").news

        marker.click("A slip: mark it on the numbers of amber")
        page.get_by_label("What you found").fill("Not ours.")
        marker.click("Dismiss")
        assert page.get_by_role("group").count() == 0
    # The same download again brings none of it back.
    output = pcagrade("grade", "pca", "submitted", cwd=root).stdout
    assert "Unmatched" not in output and "Another id" not in output and output.count("Held:") == 1
    grades, pages = exported(root)
    # grove's file came a day late.
    assert grades == {"ember": 5, "fjord": 5, "grove": 2.5, "heath": 5} and "1 day after" in pages["grove"]


def test_a_strangers_file_that_is_no_work_is_not_copied_into_the_records(graded):
    stored = [path.read_bytes() for path in graded.glob("records/pca/files/*")]
    assert any(b'"grove' in each for each in stored) and not any(b"private" in each for each in stored)


def test_work_under_two_names_is_kept_for_a_person_to_choose_from(page, root):
    write(root / "second/birch.ipynb", work_of(root, "birch"))
    write(root / "second/birch.py", "k_needed = 0")
    pcagrade("grade", "pca", "second", cwd=root)
    with desk_of(root, "pca") as address:
        marker = Marker(page, address)
        assert "could each be your work" in marker.text
        marker.click("Grade this one: birch.ipynb")
    assert exported(root)[0]["birch"] == 5


def test_holds_are_settled_undone_and_retried(page, root, environment):
    with desk_of(root, "pca", env=environment) as address:
        marker = Marker(page, address)
        marker.click("Let the provisional marks stand", marker.card("Held: fjord"))
        marker.follow(marking("total_variance"))
        assert "Held: missing library" in marker.text and "import tqdm" in marker.text
        assert "Nothing waits" in marker.press("s").text
        assert exported(root)[0]["delta"] == 4
        marker.press("z")
        page.get_by_label("Packages to install").fill("tqdm")
        assert "Students whose marks moved: 1." in marker.click("Retry held work").news
    grades, pages = exported(root)
    assert (grades["delta"], grades["fjord"]) == (5, 0) and "tqdm" in pages["delta"]


def test_work_that_is_out_of_date_is_graded_from_the_queue_and_bad_settings_are_named(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address)
        edit(root / "assignments/pca.toml", "[late]", "[limits]\ncell_seconds = 9\n[lat]")
        assert "lat: there is no such setting" in marker.follow("Parts").text
        edit(root / "assignments/pca.toml", "[lat]", "[late]")
        page.goto(address)
        assert "amber: out of date" in marker.text
        assert "out of date" not in marker.click("Grade now").text.lower()


def test_a_regrade_request_shows_each_attempt_each_decision_and_the_page_that_went_out(page, root):
    pcagrade("mark", "pca", "birch", ESSAY, 1, "--comment", "Thin.", cwd=root)
    assert exported(root)[0]["birch"] == 5
    pcagrade("grade", "pca", write(root / "b.ipynb", work_of(root, "birch")), "--student", "birch", cwd=root)
    pcagrade("mark", "pca", "birch", ESSAY, 2, "--comment", "Better.", cwd=root)
    with desk_of(root, "pca") as address:
        marker = Marker(page, address, "Second").follow("Students")
        page.get_by_label("Find a student").fill("BIRCH graded")
        expect(page.locator("#found tr:visible")).to_have_count(1)
        decisions = marker.follow("birch").page.get_by_label("Decisions").inner_text()
        assert decisions.index("Thin.") < decisions.index("Exported 5 to Canvas") < decisions.index("Better.")
        for link, comment in (
            ("The page that they got (5)", "Thin."),
            ("Their page as it is now", "Better."),
        ):
            with page.expect_popup() as opened:
                marker.follow(link)
            expect(opened.value.locator(f"#{ESSAY}")).to_contain_text(comment)
            opened.value.close()
        marker.click("Grade this attempt", marker.card("Attempt 1"))
        page.get_by_label("Handed in at").fill("soon")
        assert "not a certain date" in marker.click("Set the time").news
        page.get_by_label("Handed in at").fill("2026-10-06 09:00")
        assert "Second\tSet the hand-in time" in marker.click("Set the time").text
        page.get_by_text("Their notebook").click()
        assert "Keep them all." in marker.text
        with page.expect_download() as download:
            marker.follow("Look at its files", "Download it")
        assert download.value.path().read_bytes() == (root / "submitted/birch/pca/pca.ipynb").read_bytes()
    assert exported(root)[0]["birch"] == 3
