import tomllib
from datetime import datetime

import pytest
from pydantic import ValidationError

from pcagrade.course.lateness import Lateness, LatePolicy, assess
from pcagrade.roster.people import Roster, Student

ADA = Student("ada", "Ada Lovelace", {"email": "ada@example.edu"})
BERLIN = {"due": "2026-10-05T23:59:00", "timezone": "Europe/Berlin", "penalty_per_day": 0.1}


def assessed(time, flag=None, **settings):
    return assess(LatePolicy(**BERLIN | settings), ADA, time and datetime.fromisoformat(time), flag)


@pytest.mark.parametrize(
    ("time", "days", "penalty"),
    [
        ("2026-10-05 23:59:00", 0, 0),
        ("2026-10-06 00:09:00", 0, 0),
        ("2026-10-06 00:09:01", 1, 0.1),
        ("2026-10-05 22:09:01Z", 1, 0.1),
        ("2026-10-07 00:09:00", 1, 0.1),
        ("2026-10-08 12:00:00", 3, 0.3),
        ("2026-10-15 12:00:00", 10, 0.5),
    ],
)
def test_each_started_day_after_the_grace_costs_up_to_the_cap(time, days, penalty):
    lateness = assessed(time, grace_minutes=10, max_penalty=0.5)
    assert (lateness.days, lateness.penalty, lateness.needs_review) == (days, penalty, False)


@pytest.mark.parametrize(
    ("due", "time", "days"),
    [
        ("2026-10-24T23:59:00", "2026-10-25 22:59:00Z", 1),  # 25 hours later
        ("2026-10-24T23:59:00", "2026-10-25 22:59:01Z", 2),
        ("2026-03-28T23:59:00", "2026-03-29 21:59:00Z", 1),  # 23 hours later
        ("2026-03-28T23:59:00", "2026-03-29 21:59:01Z", 2),
        ("2026-10-25T02:30:00", "2026-10-25 01:15:00Z", 0),  # 02:30 comes twice; the second counts
        ("2026-03-29T02:30:00", "2026-03-29 01:15:00Z", 0),  # 02:30 never comes
    ],
)
def test_days_follow_the_wall_clock_when_it_changes(due, time, days):
    assert assessed(time, due=due).days == days


def test_a_wall_time_that_came_twice_is_read_in_the_students_favour():
    lateness = assessed("2026-10-25 02:15:00", due="2026-10-25T01:59:00", grace_minutes=30)
    assert (lateness.days, lateness.needs_review) == (0, True)


def test_extensions_and_excusals_by_id_or_alias():
    extensions = {"ADA@example.edu": "2026-10-08T23:59:00"}
    assert assessed("2026-10-08 12:00", True, extensions=extensions).penalty == 0
    assert assessed("2026-10-09 12:00", extensions=extensions).penalty == 0.1
    excused = assessed("2026-10-09 12:00", excused=["Ada"])
    assert (excused.excused, excused.penalty) == (True, 0)


@pytest.mark.parametrize(("flag", "needs_review"), [(True, True), (None, True), (False, False)])
def test_without_a_time_it_says_so_and_takes_nothing(flag, needs_review):
    lateness = assessed(None, flag)
    assert (lateness.penalty, lateness.needs_review) == (0, needs_review)
    assert "time" in lateness.note


def test_a_time_that_the_lms_does_not_call_late_needs_review():
    assert assessed("2026-10-07 12:00", False).needs_review


@pytest.mark.parametrize(
    ("lms_due", "days"), [("2026-10-07 18:00", 0), ("2026-10-06 18:00", 1), ("2026-10-01 18:00", 2)]
)
def test_the_lms_can_extend_a_due_time_and_never_shorten_it(lms_due, days):
    handed_in = datetime(2026, 10, 7, 12)
    assert assess(LatePolicy(**BERLIN), ADA, handed_in, None, [datetime.fromisoformat(lms_due)]).days == days


def test_no_policy_has_nothing_to_say():
    assert assess(LatePolicy(), ADA, datetime(2030, 1, 1), None) == Lateness()


def test_mistyped_and_shared_names_are_unknown():
    roster = Roster("id", (ADA, Student("bob", "", {"email": "ada@example.edu"})))
    policy = LatePolicy(**BERLIN, extensions={"adda": "2026-10-08T23:59"}, excused=["BOB", "ada@example.edu"])
    assert "'adda' is not on the roster" in policy.problem_with(roster)
    assert "'ada@example.edu'" in policy.model_copy(update={"extensions": {}}).problem_with(roster)


def test_a_policy_survives_being_stored():
    policy = LatePolicy(**BERLIN, extensions={"ada": "2026-10-08T23:59"})
    assert LatePolicy.model_validate_json(policy.model_dump_json()) == policy


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("due = 2026-10-05T23:59:00", "named time zone"),
        ("due = 2026-10-05\ntimezone = 'UTC'", "time of day"),
        ("timezone = 'EST'", "not a named time zone"),
        ("timezone = 'Europe/Berlim'", "not a named time zone"),
        ("penalty_per_day = 10", "less than or equal to 1"),
        ("penalty = 0.1", "Extra inputs"),
        ("extensions.ada = 2", "time of day"),
        ("extensions.ada = 2026-10-05T23:59:00", "need a due time"),
        (
            "due = 2026-10-05T23:59:00\ntimezone = 'UTC'\nextensions.ada = 2025-10-08T23:59:00",
            "earlier than due",
        ),
    ],
)
def test_a_policy_that_would_misfire_is_refused(toml, cause):
    with pytest.raises(ValidationError, match=cause):
        LatePolicy(**tomllib.loads(toml))
