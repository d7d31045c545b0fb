"""Columns against plain lists, which do the same slowly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from overread.domain.columns import Coded
from overread.domain.results import ANALYSED, UNDATED, Results
from overread.domain.scores import UNKNOWN
from overread.store.column_format import decode, encode

TEXTS = st.lists(st.sampled_from(["", "007", "7", "a", "A", "胸", "a\0"]), max_size=8)
seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@seeded
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_joining_keeps_every_row_and_gives_equal_text_one_code(parts):
    joined = Coded.joined([Coded.of(part) for part in parts])
    assert joined.texts() == [text for part in parts for text in part]
    assert len(set(joined.values)) == len(joined.values)


@seeded
@given(TEXTS, TEXTS)
def test_text_is_found_in_another_column_exactly_as_it_is_spelt(ours, theirs):
    other = Coded.of(theirs)
    found = [other.values[at] if at >= 0 else None for at in Coded.of(ours).codes_in(other)]
    assert found == [text if text in theirs else None for text in ours]
    assert other.equals("7").tolist() == [text == "7" for text in theirs]


@seeded
@given(TEXTS)
def test_a_selection_is_stored_without_the_text_that_it_left_out(texts):
    stored = decode(encode(Coded.of(texts)[np.arange(0, len(texts), 2)]))
    assert stored.texts() == texts[::2]
    assert sorted(stored.values) == sorted(set(texts[::2]))


@pytest.mark.parametrize("distinct", [255, 256, 257, 65_537])
def test_codes_survive_the_edges_of_their_stored_width(distinct):
    texts = [str(number) for number in range(distinct)]
    assert decode(encode(Coded.of(texts))).texts() == texts


def test_columns_that_are_not_given_are_unknown():
    results = Results.build(accession=["a", "b"])
    assert results.scanner.texts() == ["", ""]
    assert (results.day[0], results.status[0], results.flag[0]) == (UNDATED, ANALYSED, UNKNOWN)
    assert np.isnan(results.score).all()
    assert len(Results.build()) == 0


@pytest.mark.parametrize("wrong", [{"flag": [1]}, {"colour": ["red", "blue"]}])
def test_ragged_or_unknown_columns_are_refused(wrong):
    with pytest.raises(ValueError, match="columns of Results"):
        Results.build(accession=["a", "b"], **wrong)


def test_rows_stay_together_through_joining_and_choosing():
    first = Results.build(accession=["a", "b"], site=["x", "y"], score=[0.1, 0.2])
    second = Results.build(accession=["c"], site=["y"], score=[0.3])
    joined = Results.joined([first, Results.build(), second])
    for rows in (joined.site.equals("y"), np.array([1, 2])):
        assert joined[rows].accession.texts() == ["b", "c"]
        assert joined[rows].score.tolist() == [0.2, 0.3]
        assert joined[rows].site.used() == ["y"]
