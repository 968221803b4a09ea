"""Marking at the desk, alone and with others. Each desk is killed, and its marks are then looked for."""

import signal

from playwright.sync_api import expect

from tests.desk.classroom import ESSAY, ESSAYS, exported, work_of
from tests.desk.session import Marker, desk_of, marking
from tests.support import clones, commit, git, paper_of, pcagrade, result_of, write


def author(marker):
    shown = marker.page.get_by_label("The answer", exact=True).inner_text()
    return next(
        who for who, text in {"amber": "I am", "birch": "Keep", "cedar": "script"}.items() if text in shown
    )


def at_essay_of(marker, student):
    return marker.follow("Students", student, ESSAY)


def test_an_essay_takes_at_most_three_keys_and_its_marks_outlast_the_desk(page, root):
    keys = {"amber": ("f", "4", "Enter"), "birch": ("0", "Enter"), "cedar": ("1", "3", "Enter")}
    with desk_of(root, "pca") as address:
        marker = Marker(page, address, "First").follow(marking(ESSAY))
        assert "Choose from the rubric" in marker.press("Enter").news
        for _ in ESSAYS:
            student = author(marker)
            given = paper_of(root, student).questions[ESSAY].working()
            assert f"{given.shares[0]}%" in page.get_by_label("The question").inner_text()
            assert (
                f"jumps to {given.accuracies[given.by_accuracy - 1]}%"
                in page.get_by_label("The key").inner_text()
            )
            assert student not in page.content().lower() + page.url
            assert page.locator(".essay :is(strong, mtr)").count() >= 3 or student != "amber"
            assert student in marker.press("n").text
            assert marker.press("n", *keys[student]).news.startswith("Saved")
        assert "Nothing waits" in marker.text
    with desk_of(root) as address:
        marker = Marker(page, address)
        assert ESSAY not in marker.text
        assert "MARKED BY FIRST" in at_essay_of(marker, "amber").text
    grades, pages = exported(root)
    assert [grades[each] for each in ESSAYS] == [8, 4, 6]
    assert "Defends a better k" in pages["amber"] and "Names a sound check" not in pages["amber"]


def test_keys_that_come_before_the_page_mark_nothing(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address).follow(marking(ESSAY)).press("f")
        page.evaluate(
            "keys => keys.map(key => "
            "document.body.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true})))",
            ["Enter", "p", "3", "Enter"],
        )
        expect(page.locator("#here")).to_contain_text("2 waiting")
        assert page.locator("[name=item]:checked").count() == 0 and "not saved yet" not in marker.text
    assert len(ESSAYS.keys() & exported(root)[0].keys()) == 1


def test_the_order_of_the_ticks_makes_no_difference(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address).follow("Students", "birch", "k_needed")
        for keys, points in (("3", "0.75"), ("32", "0.25"), ("23", "0.25"), ("33", ""), ("322", "0.75")):
            marker.press("0", *keys)
            expect(page.get_by_label("Points", exact=True)).to_have_value(points)


def test_a_draft_outlasts_a_look_elsewhere_a_reload_and_an_edit_of_the_rubric(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address).follow("Students", "birch", "k_needed")
        marker.press("2", "p", *".7", "Escape", "c", *"Near.", "Escape")
        page.get_by_role("checkbox", name="cedar").uncheck()
        marker.press("n", "ArrowRight", "ArrowLeft").page.reload()
        page.get_by_text("Edit the rubric").click()
        for label, text in (("The item's points", "0"), ("The item's comment", "New.")):
            page.get_by_role("form", name="A new item").get_by_label(label).fill(text)
        assert marker.click("Add").press("g").news == "Saved 0.7."
    exported(root)
    assert result_of(root, "birch")["parts"]["k_needed"]["manual"]["comment"] == "Near."


def test_editing_an_item_changes_everyone_who_has_it_and_can_be_undone(page, root):
    def edit(form, points, comment, button):
        page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
        form = page.get_by_role("form", name=form)
        form.get_by_label("The item's points").fill(points)
        form.get_by_label("The item's comment").fill(comment)
        return marker.click(button, form).news

    with desk_of(root, "pca") as address:
        marker = Marker(page, address)
        at_essay_of(marker, "amber").press("1", "2", "Enter")
        at_essay_of(marker, "birch").press("1", "p", *"1,5", "Enter")
        at_essay_of(marker, "cedar").press("c", *"Odd.")
        assert "Give a number from −4 to 4" in edit("Item 1", "5", "Too much", "Change")
        edit("Item 1", "2", "Finds $k$ by the rule.", "Change")
        edit("A new item", "−0.5", "Markup is no argument.", "Add")
        edit("Item 2", "1", "Gone", "Delete")
        marker.press("z").press("5", "Enter")
        marker.press("z")
        assert author(marker) == "cedar" and "YOUR MARK" in marker.text
        marker.press("5", "c", *"Odd.", "Control+Enter")
    grades, pages = exported(root)
    assert [grades[each] for each in ESSAYS] == [8, 6.5, 7.5]
    assert "by the rule." in pages["birch"] and "Odd." in pages["cedar"] and "−0.5" in pages["cedar"]


def test_answers_with_one_mistake_are_marked_once_and_undone_together(page, root):
    with desk_of(root, "pca") as address:
        marker = Marker(page, address).follow("Students", "birch", "k_needed")
        expect(page.get_by_label("Answers of the same kind")).to_contain_text("cedar")
        assert marker.press("f", "g").news == "Saved 1 for 2 answers."
        marker.press("z")
        page.get_by_role("checkbox", name="cedar").uncheck()
        assert marker.press("f", "g").news == "Saved 1."
        marker.press("z").press("2", "g")
        assert "of this kind" not in at_essay_of(marker, "birch").text
        marker.press("e", *["0", "Enter"] * 3)
    grades, pages = exported(root)
    assert (grades["birch"], grades["cedar"]) == (4.5, 4.5) and "The method is right" in pages["cedar"]


def test_two_browsers_get_different_answers_and_neither_overwrites_the_other(page, root):
    other_page = page.context.browser.new_page()
    with desk_of(root, "pca") as address:
        first, second = Marker(page, address, "Same"), Marker(other_page, address, "Same")
        assert author(first.follow(marking(ESSAY))) != author(second.follow(marking(ESSAY)))
        other_page.get_by_label("Marking as").fill("Second")
        for student, choice in (("amber", "Keep theirs"), ("birch", "Replace it with mine")):
            at_essay_of(first, student), at_essay_of(second, student)
            assert "Another marker has this answer open" in second.text
            second.press("f", "Enter")
            assert "Not saved. Meanwhile, Second gave 4." in first.press("1", "Enter").news
            first.press("2").click(choice)
        assert "Same has changed that since" in second.press("z").news
    grades = exported(root)[0]
    assert (grades["amber"], grades["birch"]) == (9, 6)


def test_marks_from_two_clones_show_as_a_conflict_until_one_is_chosen(page, root):
    first, second = clones(root, "First", "Second")
    with desk_of(second, "pca") as address:
        marker = Marker(page, address)
        at_essay_of(marker, "amber").press("1", "Enter")
    with desk_of(first, "pca") as address:
        marker = Marker(page, address)
        at_essay_of(marker, "amber").press("f", "Enter")
        at_essay_of(marker, "amber").press("4", "Enter")
        commit(first), commit(second)
        git("pull", "--quiet", "--no-rebase", "--no-edit", second, cwd=first)
        assert "Two marks · 1" in marker.follow("Queue").text
        assert "Second gave 1\nFirst gave 3" in at_essay_of(marker, "amber").text
        marker.press("3", "Enter")
        assert "Two marks" not in marker.follow("Queue").text
    assert exported(first)[0]["amber"] == 7


def test_commands_run_while_the_desk_is_open_and_it_sees_what_they_did(page, root):
    with desk_of(root, "pca", stop=signal.SIGTERM) as address:
        marker = at_essay_of(Marker(page, address), "amber")
        pcagrade("mark", "pca", "amber", ESSAY, 3, "--comment", "By command.", cwd=root)
        assert "gave 3 (“By command.”)" in marker.press("1", "Enter").news
        marker.click("Keep theirs")
        new = write(root / "new.ipynb", work_of(root, "amber", **{ESSAY: f"{ESSAY} = 'Second thoughts.'"}))
        pcagrade("grade", "pca", new, "--student", "amber", cwd=root)
        assert "Another answer has been handed in" in marker.press("1", "Enter").news
        assert (
            "The answer has changed" in marker.click("Look again").text and "Second thoughts." in marker.text
        )
        marker.press("f", "Enter")
    # Closing the desk writes `results/`.
    assert result_of(root, "amber")["score"] == 9


def test_a_lost_connection_is_told_and_nothing_is_called_saved(page, root):
    with desk_of(root, "pca") as address:
        marker = at_essay_of(Marker(page, address), "amber").press("f", "c", *"Kept.", "Escape")
    expect(page.locator("#news")).to_contain_text("The connection to the desk is lost", timeout=30_000)
    assert marker.press("Enter").news.startswith("Not saved. The connection")
    expect(page.locator("#mark textarea")).to_have_value("Kept.")
    assert "amber" not in exported(root)[0]
