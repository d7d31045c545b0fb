import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint, proportion_effectsize

from overread.domain.cases import Case
from overread.domain.date_range import DateRange
from overread.domain.errors import InputError
from overread.drift.comparison import compare
from overread.drift.differences import compare_measure, judged
from overread.drift.distances import Distances
from overread.drift.measures import Measure
from overread.drift.sides import Sides
from support.builders import facts


def difference(reference, current, patients=None):
    values = [*reference, *current]
    column = values if isinstance(values[0], str) else np.array(values, float)
    sides = Sides(patients or range(len(values)), np.arange(len(values)) >= len(reference), 0, 1999)
    return judged([compare_measure(Measure("m", "M", "metadata", column), sides)])[0]


def test_a_change_of_shares_agrees_with_textbook_figures():
    found = difference(["old"] * 85 + ["new"] * 15, ["old"] * 70 + ["new"] * 30)
    assert (found.outcome, found.size, found.what) == ("changed", "small", "new")
    assert found.effect == pytest.approx(proportion_effectsize(0.3, 0.15))
    assert found.p_adjusted == pytest.approx(stats.fisher_exact([[85, 15], [70, 30]])[1], abs=0.008)
    jeffreys = proportion_confint(30, 100, method="jeffreys")
    assert (found.current.low, found.current.high) == pytest.approx(jeffreys, abs=0.015)


def test_a_trivial_difference_in_a_large_sample_is_no_alarm():
    found = difference(["F"] * 1500 + ["M"] * 1500, ["F"] * 1650 + ["M"] * 1350)
    assert found.p_adjusted < 0.01
    assert found.outcome == "negligible"


def test_copies_of_a_few_patients_are_no_evidence():
    sides = np.repeat(list("FFFFMM"), 30).tolist(), np.repeat(list("FFMMMM"), 30).tolist()
    assert difference(*sides).outcome == "changed"
    assert difference(*sides, np.repeat(range(12), 30).tolist()).outcome == "not_shown"


def test_a_patient_on_both_sides_is_their_own_control():
    # Seven patients all move to the new scanner: one in 2**7 deals does so, and one the reverse.
    found = difference(["old"] * 7, ["new"] * 7, [*range(7)] * 2)
    assert found.p_adjusted == pytest.approx(2 / 2**7, abs=0.007)


def test_a_change_of_spread_alone_is_found():
    quantiles = stats.norm.ppf(np.linspace(0.002, 0.998, 300))
    assert difference(60 + 5 * quantiles, 60 + 15 * quantiles).outcome == "changed"


@pytest.mark.parametrize(
    ("reference", "current", "reason"),
    [
        ([120] * 20, [120] * 20, "it is 120 in every image"),
        ([np.nan] * 20, [np.nan] * 20, "no image states it"),
        (range(20), [np.nan] * 20, "no current image states it"),
        (["a"] * 20, ["b", "b", ""], "fewer than 5 current patients"),
    ],
)
def test_constant_and_missing_columns_are_not_estimable(reference, current, reason):
    found = difference(reference, current)
    assert (found.outcome, found.p_adjusted) == ("not_estimable", None)
    assert found.not_estimable.startswith(reason)


def test_one_constant_in_place_of_another_is_a_large_change():
    assert difference([120] * 20, [80] * 20).size == "large"


def test_a_value_that_most_images_share_still_divides_them():
    found = difference([125] * 400, [*range(80, 90), *[125] * 30])
    assert (found.outcome, found.current.value) == ("changed", 0.25)


def test_an_image_is_never_near_the_reference_through_its_own_patient():
    positions = np.array([*range(6), *[100] * 5, 100.0], np.float32)[:, None]
    sides = Sides([*"abcdef", *"zzzzz", "z"], np.arange(12) == 11, 0, 9)
    assert Distances(positions, sides).to_reference()[6:] == pytest.approx([97] * 6)


def test_a_few_odd_images_raise_the_alarm_and_lead_the_gallery():
    features = np.random.default_rng(0).normal(size=(800, 20))
    cases = [
        Case(file=str(at), image=facts(str(at)), patient=str(at), patient_known=True)
        for at in range(800)
    ]
    assert (
        compare(cases, np.arange(800) >= 400, {"generic": [features]}, [], 0).verdict == "not_shown"
    )
    features[-24:] *= 3
    found = compare(cases, np.arange(800) >= 400, {"generic": [features]}, [], 0)
    assert (found.verdict, found.differences[0].measure) == ("changed", "unusual")
    assert all(int(at.file) >= 776 and at.beyond == 1 for at in found.unusual)
    assert (
        compare(cases[:40], np.arange(40) >= 20, {"generic": [features[:40]]}, [], 0).verdict
        == "inconclusive"
    )


def test_each_kind_of_features_shows_its_own_odd_images():
    fixed, learned = np.random.default_rng(0).normal(size=(2, 200, 20))
    fixed[197:] *= 3
    learned[100:130] *= 30
    cases = [
        Case(file=str(at), image=facts(str(at)), patient=str(at), patient_known=True)
        for at in range(200)
    ]
    found = compare(cases, np.arange(200) >= 100, {"generic": [fixed], "model": [learned]}, [], 0)
    shown = [int(at.file) for at in found.unusual]
    assert {197, 198, 199} <= set(shown)
    assert sum(at < 130 for at in shown) >= 6


def test_periods_are_days_months_or_years():
    def ends(text):
        return tuple(map(str, vars(DateRange.read(text)).values()))

    assert ends("2024-01..2024-02") == ("2024-01-01", "2024-02-29")
    assert ends("2024") == ("2024-01-01", "2024-12-31")
    assert ends("2024-03-05..") == ("2024-03-05", "9999-12-31")
    for text in ("01/02/2024..", "2024-13", "2025..2024", "2024...2025", " "):
        with pytest.raises(InputError, match="period"):
            DateRange.read(text)
