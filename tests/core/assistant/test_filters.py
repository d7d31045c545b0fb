from datetime import date

import pytest

from overread.assistant.filters import filters_in

STRATA = {
    "scanner": ("Room 1", "Room 1 East", "Room 10", "Siemens Ysio", "Chart", "Annex"),
    "site": ("St Mary's", "A", "Annex"),
    "version": ("2.0", "2.1"),
    "patient_class": ("Inpatient", "Emergency"),
    "sex": ("F", "M"),
    "age": ("65-79", "80+"),
}


def read(text):
    return filters_in(text, STRATA, {"chart", "room", "a"})


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("chart a site against last year, by scanner", {}),
        ("is it above 2.1%?", {}),
        ("on room-1 at St Mary's", {"scanner": "Room 1", "site": "St Mary's"}),
        ("for Room 10", {"scanner": "Room 10"}),
        ("for Room 1 East", {"scanner": "Room 1 East"}),
        ("site A, v2.1", {"site": "A", "version": "2.1"}),
        (
            "women aged 65 to 79 in the ED",
            {"sex": "F", "age": "65-79", "patient_class": "Emergency"},
        ),
    ],
)
def test_filters_are_read_as_the_results_spell_them(text, where):
    filters = read(text)
    assert (filters.where, filters.compared, filters.unread) == (where, (), ())


@pytest.mark.parametrize(
    ("text", "factor"),
    [
        ("Room 1 vs Room 10", "scanner"),
        ("Room 1 and 10", "scanner"),
        ("Room 1 against the others", "scanner"),
        ("men and women", "sex"),
        ("since version 2.1", "version"),
    ],
)
def test_several_values_are_compared_and_none_is_chosen(text, factor):
    assert (read(text).where, read(text).compared) == ({}, (factor,))


@pytest.mark.parametrize(
    "words",
    [
        "except Room 1",
        "non-emergency",
        "Room 12",
        "Siemens",
        "Annex",
        "outpatients",
        "over 70",
        "in March",
        "as of 2025-02-30",
        "at Riverside",
    ],
)
def test_what_cannot_be_applied_is_named(words):
    filters = read(f"flag rate, {words}")
    assert (filters.where, filters.as_of, filters.unread) == ({}, None, (words,))


def test_half_of_an_exclusion_is_not_applied():
    assert read("not Room 1 or Room 10").where == {}


def test_the_last_day_is_read():
    assert read("as of 30 June 2025").as_of == read("up to 2025-06-30").as_of == date(2025, 6, 30)
