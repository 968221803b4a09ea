"""A course's own twins and editions, from `verify` to a correction."""

import pytest

from pcagrade.cli.verifying import say_verified
from pcagrade.course.folder import Course
from pcagrade.course.library import Library
from pcagrade.errors import AuthorError
from pcagrade.parts.base import Remedy
from pcagrade.parts.dealing import wordings
from pcagrade.workflow.releasing import verify_assignment
from tests.support import edit, new_course, paper_of, released, verdicts_on, write

PUBLIC = """
from pcagrade.authoring import Exercise, Integer, Statements, draw_statements, draw_twins, edition_of

PLAIN = dict(p="1 < 2.", q="2 < 3.", r="4 < 3.", s="5 < 4.")
TWINS = dict(p="1 is <<below|above>> 2.", q="2 is <<above|below>> 3.", r="3 is <<below|above>> 4.")
OWN = dict(own="Your face is <<above|below>> 5.")

def generate(rng):
    if edition_of(rng) == 1:
        return dict(face=rng.choice([1, 1, 1, 2]), claims=draw_statements(rng, PLAIN, 4))
    return dict(face=rng.randint(1, 10), claims=draw_twins(rng, (OWN, 1), (TWINS, 3)))

exercise = Exercise("Die", generate, [Integer("double"), Statements("claims")])
"""
PRIVATE = """
from pcagrade.authoring import Exceeds, Key, Misconception, Solution, Truths

truths = Truths(
    dict(p=True, q=True, r=False, s=False, own=Exceeds(lambda g: g.face, 5)),
    twins=dict(q=False, r=True),
    mistakes=dict(p=Misconception("backwards", "Counting backwards", "Count.", "Count.")),
)
solution = Solution(dict(double=Key(lambda g: 2 * g.face), claims=truths), edition=EDITION)
"""
CLASS = [f"s{n}" for n in range(6)]


def die(root, edition):
    new_course(root, ["die"])
    write(root / "exercises/die.py", PUBLIC)
    write(root / "solutions/die.py", PRIVATE.replace("EDITION", str(edition)))
    write(root / "assignments/prompts/die.md.j2", "{{ face }}\n## double\nDouble it.\n## claims\nWhich?")
    return root


def report(root, capsys, variants=100):
    say_verified(verify_assignment(Course(root), "pca", variants, 1), "pca", variants)
    return capsys.readouterr().out


def asked(release):
    return [
        (variant.given.face, variant.given.claims, entry.keys()["claims"].value)
        for entry in release.entries.values()
        for variant in [release.scheme.variant(entry, "die")]
    ]


def test_free_points_are_reported_but_are_no_problem(tmp_path, capsys):
    said = report(die(tmp_path, 1), capsys)
    assert "is sound" in said and "Too easy to guess: double = 2 is right on 7" in said
    assert "earns 100% of the statement points (aim: at most 40%). Give them twins." in said
    assert "guessing earns, use --variants 30" in report(tmp_path, capsys, variants=5)


def test_twins_defeat_a_list_of_statements_but_not_one_of_wordings(tmp_path):
    guesses = verify_assignment(Course(die(tmp_path, 2)), "pca", 100, 1).guesses
    assert not any(each.is_too_good for each in guesses.constants)
    assert guesses.by_statement.share < 0.4 and guesses.by_wording.share > 0.9


def test_a_class_keeps_its_edition_and_so_does_a_student_who_joins_it(tmp_path):
    before = asked(released(die(tmp_path, 1), CLASS))
    after = asked(released(die(tmp_path, 2), [*CLASS, "late"]))
    assert after[:-1] == before and "wording" not in after[-1][1].a


def test_a_twin_is_marked_by_its_wording_and_keeps_it_when_reworded(tmp_path):
    before = asked(released(die(tmp_path, 2), CLASS))
    for face, claims, key in before:
        assert face != 5
        for letter, statement in claims.items():
            first, _, word, second = statement.text.replace("Your face", str(face)).strip(".").split()
            assert (letter in key) == ((int(first) > int(second)) == (word == "above"))
    edit(tmp_path / "exercises/die.py", "1 is <<below|above>> 2", "1 is <<under|over>> 2")
    for (*_, old, key), (*_, new, new_key) in zip(before, asked(released(tmp_path, CLASS)), strict=True):
        reworded = [
            s.text.replace("1 is below 2", "1 is under 2").replace("1 is above 2", "1 is over 2")
            for s in old.values()
        ]
        assert ([s.text for s in new.values()], new_key) == (reworded, key)


def test_only_a_tick_on_the_false_wording_shows_a_twins_mistake(tmp_path):
    released(die(tmp_path, 2), CLASS)
    seen = set()
    for paper in (paper_of(tmp_path, student) for student in CLASS):
        ((letter, twin),) = (each for each in paper.variants["die"].given.claims.items() if each[1].id == "p")
        ticks = "".join(set(paper.keys["claims"].value) ^ {letter})
        seen.add((twin.text, verdicts_on(paper, {"claims": ticks})["claims"].mistake))
    assert seen == {("1 is below 2.", None), ("1 is above 2.", "backwards")}


def test_a_statement_of_either_edition_can_be_voided():
    part, truths = Library().exercise("floor").parts[-1], Library().solution("floor").answers["floor_claims"]
    assert {"own-count", "own-fourth"} <= part.choices(Remedy.VOID_STATEMENT, truths).keys()


def test_a_twin_needs_two_wordings():
    assert wordings(r"<<$\|u\|$|1>> is <<a|b>>") == (r"$\|u\|$ is a", "1 is b")
    for text in ("No marks.", "<<one>> and <<a|b>>", "<<a|b|c>>", "<<a|a>>"):
        with pytest.raises(AuthorError, match="needs two wordings"):
            wordings(text)
