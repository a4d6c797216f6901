from datetime import date, datetime, timedelta

import pytest

from scenesift_client.api import Lesson, Status
from scenesift_client.api.models import ImportProgress
from scenesift_client.app.state import wording
from scenesift_client.app.state.search import query
from scenesift_client.app.state.search.dates import DayPicker, Days
from scenesift_client.app.state.wording import needs_text, trained_text
from tests.app.fakes import make_photo


@pytest.mark.parametrize(
    ("q", "text", "rest"),
    [
        ("flooded houses, road -boat", "boat", "flooded houses, road"),
        ("-boat, flood", "boat", "flood"),
        ("flood -boat bridge", "boat", "flood bridge"),
        ("-boat ramp, -boat", "boat", "-boat ramp"),
        ("house-boat -boat", "boat", "house-boat"),
        ('flood -"red  car (old)"', '"red car (old)"', "flood"),
        ("flood -car or boat", "car or boat", "flood"),
        ("-car or -boat", "car", "-boat"),
        ("flood -car or -boat", "boat", "flood -car"),
        ("flood", "boat", "flood"),
    ],
)
def test_removing_an_exclusion_leaves_the_rest(q, text, rest):
    assert query.without_exclusion(q, text) == rest


@pytest.mark.parametrize(("q", "longer"), [("", "road"), ("flood, ", "flood, road")])
def test_a_suggestion_becomes_a_further_term(q, longer):
    assert query.with_concept(q, "road") == longer


@pytest.mark.parametrize(
    ("taken", "now", "text"),
    [
        ("2024-05-14T23:30-05:00", "2024-08-01T12:00+09:00", "14 May, 23:30"),
        ("2024-05-14T23:30-05:00", "2024-05-15T13:45+09:00", "Today 23:30"),
        ("2024-05-14T23:30-05:00", "2024-05-15T14:15+09:00", "Yesterday 23:30"),
        ("2023-05-14T23:30", "2024-05-14T12:00+09:00", "14 May 2023, 23:30"),
    ],
)
def test_times_stay_on_the_photo_s_own_clock(taken, now, text):
    assert wording.time_text(datetime.fromisoformat(taken), datetime.fromisoformat(now)) == text


@pytest.mark.parametrize(
    ("offset", "text"),
    [("-05:00", "UTC−5"), ("+05:45", "UTC+5:45"), ("Z", "UTC"), ("", "Time zone unknown")],
)
def test_offsets(offset, text):
    assert wording.offset_text(datetime.fromisoformat(f"2024-05-14T23:30{offset}")) == text


def test_a_title_is_the_subject_or_else_keywords_or_else_the_filename():
    keywords = ("flood", "road")
    photos = [make_photo(1, subject="Ford", keywords=keywords), make_photo(2, keywords=keywords)]

    titles = [wording.photo_title(photo) for photo in [*photos, make_photo(3)]]

    assert titles == ["Ford", "Flood, road", "3.jpg"]


def test_zero_longitude_is_a_position():
    photo = make_photo(1, latitude=-5.5, longitude=0.0)

    assert wording.coordinates_text(photo) == "−5.5000, 0.0000"


def test_counts_in_pins_are_short():
    counts = [999, 1000, 1999, 999_999, 1_250_000]

    assert list(map(wording.short_count, counts)) == ["999", "1k", "1.9k", "999k", "1.2M"]


def test_progress_counts_what_is_done_and_what_failed():
    status = Status(120, 180, 1, 0, ImportProgress(1, total=300, remaining=180, skipped=0))

    assert wording.progress_text(status) == "Importing 120 of 300 · 1 photo could not be analysed"


def test_two_taps_pick_a_range_in_either_order_and_a_third_starts_again():
    picker = DayPicker(date(2024, 5, 1))
    picker.pick(date(2024, 5, 14))
    picker.pick(date(2024, 4, 30))
    assert picker.days.label == "30 Apr – 14 May 2024"

    picker.pick(date(2024, 6, 2))
    assert picker.days == Days(date(2024, 6, 2), date(2024, 6, 2))


def test_the_calendar_turns_from_a_long_month_to_a_short_one():
    picker = DayPicker(date(2023, 12, 31))
    picker.move_months(2)

    # February 2024 ran from a Thursday to a Thursday.
    cells = picker.cells()
    assert (cells[0, 3], cells[4, 3], len(cells)) == (date(2024, 2, 1), date(2024, 2, 29), 29)


@pytest.mark.parametrize(
    ("yes", "no", "text"),
    [
        (3, 11, "Needs 7 more Yes"),
        (10, 9, "Needs 1 more No"),
        (1, 2, "Needs 9 Yes, 8 No"),
        (10, 12, ""),
    ],
)
def test_a_lesson_says_which_answers_it_lacks(yes, no, text):
    assert needs_text(Lesson("debris", yes, no, 10, None, None)) == text


@pytest.mark.parametrize(
    ("minutes", "text"),
    [
        (-3, "just now"),
        (0.9, "just now"),
        (9, "9 min ago"),
        (1500, "25 h ago"),
        (4400, "3 days ago"),
    ],
)
def test_training_is_dated_from_now(minutes, text):
    now = datetime.now().astimezone()
    assert trained_text(now - timedelta(minutes=minutes), now) == f"Trained {text}"
