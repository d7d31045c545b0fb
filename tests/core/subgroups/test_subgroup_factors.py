import numpy as np
import pytest

from overread.domain.errors import InputError
from overread.subgroups.factors import Described, check_asked, factors_of
from support.subgrouped import cases

COUNT = 120
ROWS = np.arange(COUNT)
TRUTH = ROWS % 2


def cycle(*values, run=2):
    return [values[at // run % len(values)] for at in ROWS]


def found(asked=(), patients=ROWS, **columns):
    described = Described([[case] for case in cases(patients, **columns)])
    factors, passed_over = factors_of(described, asked, ["pneumonia"], TRUTH[:, None])
    groups = {each.name: list(each.groups.values) for each in factors}
    return groups, {each.column: each.reason for each in passed_over}


def test_headers_and_the_usual_columns_divide_the_studies():
    groups, _ = found(
        sex=cycle("F", "M", ""),
        age_years=cycle(17.9, 18, 64.9, 65, 91, None, run=5),
        view=["PA"] * COUNT,
        site=["Anonymised"] * COUNT,
        Hospital=cycle("North", "north", "South", run=7),
        StationName=cycle("CT10", "CT2", run=11),
    )
    assert groups == {
        "sex": ["F", "M", "not stated"],
        "age": ["0-17", "18-39", "40-64", "65-79", "80+", "not stated"],
        "scanner": ["CT2", "CT10"],
        "site": ["North", "South"],
    }


def test_children_and_other_numbers_are_cut_at_quartiles():
    groups, _ = found(age_years=ROWS % 12 * 1.0, bmi=[f"{20 + at % 40 / 2:.1f}" for at in ROWS])
    assert groups["age"] == ["under 3", "3 to 5", "6 to 8", "9 or over"]
    assert groups["bmi"] == ["under 25", "25 to under 30", "30 to under 35", "35 or over"]


def test_ages_that_are_already_bands_are_kept():
    assert found(Age=cycle("20-49", "50-79"))[0] == {"Age": ["20-49", "50-79"]}


def test_the_table_speaks_where_every_header_says_the_same():
    assert found(sex=["O"] * COUNT, Gender=cycle("F", "M"))[0] == {"Gender": ["F", "M"]}


def test_a_study_has_all_the_views_of_its_images():
    images = cases(ROWS // 2, view=cycle("PA", "LL", "AP", "AP", run=1))
    studies = [images[at : at + 2] for at in range(0, COUNT, 2)]
    (view,), _ = factors_of(Described(studies), (), (), None)
    assert view.groups.texts()[:2] == ["LL + PA", "AP"]


@pytest.mark.parametrize(
    ("column", "values", "reason"),
    [
        ("Pneumonia", cycle(0, 1), "holds the labels"),
        ("sick", ["no", "yes"] * 60, "repeats the labels"),
        ("Surname", cycle("Smith", "Jones"), "could identify a patient"),
        ("post_code", cycle("AB1", "AB2"), "could identify a patient"),
        ("ReferringPhysician", cycle("Smith", "Jones"), "names people"),
        ("episode", ROWS + 70_000, "holds identifiers"),
        ("who", [f"Smith {at}" for at in ROWS], "has too many different values"),
        ("taken", cycle("2024-01-02", "2024-03-04"), "holds dates"),
        ("picture", cycle("a.png", "b.png"), "holds file names"),
        ("why", cycle("cough " * 10, "fall"), "holds free text"),
        ("history", cycle("fell at home, see MRN 99812", "fall"), "holds free text"),
        ("seen", cycle("2 March 2024", "Mar 3, 2024"), "holds dates"),
        ("cover", cycle("Dr Smith", "Jones^Ada"), "names people"),
        ("split", cycle("train", "test"), "is the split"),
        ("ai_flag", cycle(0, 1), "looks like a model's output"),
        ("country", ["UK"] * COUNT, "has one value for all these studies"),
    ],
)
def test_unfit_columns_are_passed_over_with_the_reason(column, values, reason):
    assert found(**{column: values}) == ({}, {column: reason})


def test_a_code_that_gives_one_of_three_classes_is_passed_over():
    codes = [f"{'ABC'[at % 3]}{at // 3 % 2}" for at in ROWS]
    studies = cases(ROWS, code=codes, room=cycle("DR Room 1", "DR Room 2", run=7))
    described = Described([[case] for case in studies])
    (room,), (code,) = factors_of(described, (), (), np.eye(3, dtype=int)[ROWS % 3])
    assert (room.name, code.reason) == ("room", "repeats the labels")
    asked, _ = factors_of(described, ["code"], (), np.eye(3, dtype=int)[ROWS % 3])
    assert {at.name: at.searched for at in asked} == {"code": False, "room": True}


def test_a_value_of_few_patients_is_never_shown_however_many_studies_they_have():
    wards = ["Mrs Smith's room"] * 40 + ["A"] * 40 + ["B"] * 40
    groups, _ = found(["ward"], patients=ROWS // 10 * (ROWS < 40) + ROWS * (ROWS >= 40), ward=wards)
    assert groups == {"ward": ["A", "B", "rare values"]}


def test_a_column_that_is_asked_for_is_used_and_its_dates_become_years():
    groups, _ = found(
        ["SPLIT", "taken"], split=cycle("a", "b"), taken=cycle("1/2/2023", "2024-03-04")
    )
    assert groups == {"split": ["a", "b"], "taken": ["2023", "2024"]}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("wards", "no column named 'wards'.*Did you mean ward?"),
        ("patient_id", "could identify a patient"),
        ("who", "No value of 'who' is shared by 5"),
        ("sex", "No value of 'sex' is shared by 5"),
    ],
)
def test_a_bad_choice_is_refused(asked, message):
    studies = cases(ROWS, ward=cycle("A", "B"), patient_id=ROWS, who=[f"x{at}" for at in ROWS])
    check_asked(["Ward"], studies)
    with pytest.raises(InputError, match=message):
        check_asked([asked], studies)
