"""What a repair settles before it trains."""

import pytest

from overread.domain.errors import InputError
from overread.jobs.job import Job
from overread.operations.operation import Context
from overread.operations.repairing.repairing import repair
from overread.operations.repairing.requests import RunRepair
from overread.operations.repairing.setup import set_up
from overread.store.files import sha256_of
from support.builders import card
from support.cohorts import row, rows, stock


def settled(engine, labels=("mass",), **fields):
    weights = engine.workspace.folder.parent / "weights"
    weights.write_text("weights")
    engine.workspace.blobs.put_file(weights, sha256 := sha256_of(weights))
    task = "multilabel" if labels[1:] else "binary"
    model = engine.workspace.tools.add("m", sha256, card(task, labels), "timm", 1)
    request = RunRepair(**{"model": "m", "data": "d", "new_data": "new", "name": "n"} | fields)
    return set_up(Context(engine, repair, request, Job(), approved=True), request, model)


def read_twice(count, prefix):
    """The later reading finds twice as many masses."""
    return [
        row(f"{prefix}{at}.png", f"{prefix}{at}", mass=int(at % 4 == 0), Consensus=at % 2)
        for at in range(count)
    ]


def masses(setup, population):
    return sum(part.present["mass"] for part in setup.parts if part.population == population)


def test_the_chosen_column_is_read_in_both_data_sets_however_it_is_spelt(engine):
    stock(engine, read_twice(40, "a"))
    stock(engine, read_twice(60, "b"), "new")
    setup = settled(engine, label_column="consensus")
    assert (masses(setup, "old"), masses(setup, "new")) == (20, 30)


def test_new_cases_without_the_chosen_column_say_which_was_read(engine):
    stock(engine, read_twice(40, "a"))
    stock(engine, rows(60), "new")
    notes = settled(engine, label_column="Consensus").notes
    assert any("no column 'Consensus'" in at and "column mass" in at for at in notes)


def test_findings_that_no_test_study_has_are_named(engine):
    stock(engine, rows(40, prefix="a"))
    stock(engine, rows(40, prefix="b"), "new")
    (note,) = settled(engine, ("hernia", "mass", "effusion")).unwatched_notes()
    assert "scores for hernia and effusion," in note


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"allow_shift": ["horizontal_flip"]}, "needs --from-audit"),
        ({"allow_shift": ["gaussian_noise"], "new_data": None}, "needs no allowing"),
    ],
)
def test_a_shift_that_cannot_be_allowed_is_refused_before_any_case_is_read(engine, asked, cause):
    with pytest.raises(InputError, match=cause):
        settled(engine, **asked)
