"""From a data set and a request to a new model's card, policy and budget."""

import pytest

from overread.domain.errors import InputError
from overread.jobs.starting_orders import Start
from overread.operations.selection import select
from overread.operations.training.augmenting import policy_for
from overread.operations.training.budget import settings_for
from overread.operations.training.drafting import draft_card
from overread.operations.training.origins import local_origin
from overread.operations.training.target import target_of
from support.builders import card
from support.cohorts import context_of, row, stock

CLASSES = {"label": ["malignant", "Normal", "benign"]}
FINDINGS = {"mass": [1, 0, 1], "edema": [1, 0, 0]}
LISTED = {"label": ["mass|edema", "No Finding", "mass"]}
NUMBERED = {"label": [2, 0, 1]}


def drafted(engine, columns, source="table", header=None, known=None, **fields):
    cells = [dict(zip(columns, at, strict=True)) for at in zip(*columns.values(), strict=True)]
    listed = [row(f"{at}.png", header=header, **own) for at, own in enumerate(cells)]
    stock(engine, listed, "d", source, tuple(at for at in columns if at != "subtype"))
    request, selection = context_of(engine, **fields).request, select(engine.workspace, "d", None)
    target = target_of(selection, request)
    made = draft_card(request, target, selection.cases, known, [])
    return made, selection.reference(made, target.column).values.tolist()


@pytest.mark.parametrize(
    ("columns", "fields", "task", "findings", "truth"),
    [
        ({"mass": [1, 0, ""], "subtype": ["a", "", "b"]}, {}, "binary", "mass", "1 0 ?"),
        ({"normal": [1, 0]}, {}, "binary", "normal", "1 0"),
        ({"label": ["yes", "no"]}, {}, "binary", "positive", "1 0"),
        ({"label": [1, 0]}, {"label": ["mass"]}, "binary", "mass", "1 0"),
        ({"label": [1, 0]}, {"source": "arrays", "label": ["b", "a"]}, "binary", "a", "1 0"),
        ({"class": ["covid", "normal"]}, {"source": "folders"}, "binary", "covid", "1 0"),
        (CLASSES, {}, "multiclass", "Normal benign malignant", "001 100 010"),
        (CLASSES, {"label": ["malignant", "benign"]}, "binary", "malignant", "1 0 0"),
        (NUMBERED, {"source": "arrays"}, "multiclass", "0 1 2", "001 100 010"),
        (NUMBERED, {"label": ["c", "b", "a"]}, "multiclass", "c b a", "001 100 010"),
        (FINDINGS, {}, "multilabel", "mass edema", "11 00 10"),
        (LISTED | FINDINGS, {}, "multilabel", "mass edema", "11 00 10"),
        (LISTED, {}, "multilabel", "edema mass", "11 00 01"),
        (LISTED | FINDINGS, {"label": ["Edema"]}, "binary", "edema", "1 0 0"),
        (CLASSES | FINDINGS, {"label_column": "mass"}, "binary", "mass", "1 0 1"),
        ({"a": [1, 0], "b": [0, 1]}, {}, "multiclass", "a b", "10 01"),
        (FINDINGS, {"source": "arrays", "label": ["x", "y"]}, "multilabel", "x y", "11 00 10"),
    ],
)
def test_the_task_is_worked_out_from_the_labels(engine, columns, fields, task, findings, truth):
    made, values = drafted(engine, columns, **fields)
    assert (made.task, made.findings) == (task, tuple(findings.split()))
    assert values == [["?01".index(at) - 1 for at in each] for each in truth.split()]


@pytest.mark.parametrize(
    ("columns", "fields", "message"),
    [
        (CLASSES | FINDINGS, {}, "unclear what to learn.*--label-column"),
        (FINDINGS, {"label": ["mas"]}, "Not every --label"),
        (FINDINGS, {"task": "binary"}, "cannot be made of mass and edema"),
        (CLASSES, {"task": "binary"}, "cannot be made of"),
        (CLASSES, {"label": ["other"]}, "has no class 'other'"),
        (NUMBERED, {"label": ["a"]}, "3 numbered classes"),
        ({"label": ["a", "A"]}, {}, "only one class"),
        ({"label": ["", ""]}, {}, "no labelled study"),
        ({"label": ["2024-01-02", "2024-03-04"]}, {}, "gives no classes"),
        (CLASSES, {"window": ["lung"]}, "not in Hounsfield units"),
        (CLASSES, {"depth": 8}, "not volumes"),
    ],
)
def test_what_is_unclear_is_refused(engine, columns, fields, message):
    with pytest.raises(InputError, match=message):
        drafted(engine, columns, **fields)


def test_ct_is_seen_through_fixed_windows(engine):
    made, _ = drafted(engine, CLASSES, header={"hounsfield": True, "modality": "CT"})
    assert (made.modality, made.input.intensity) == ("ct", "hu")
    assert made.input.window == ((-600, 1500), (40, 400), (40, 80))


def test_the_card_of_the_starting_weights_fills_in_what_the_files_do_not_say(engine):
    known = card(modality="mr", input={"size": 32, "intensity": "min_max"})
    made, _ = drafted(engine, CLASSES, known=known)
    assert (made.modality, made.input.intensity) == ("mr", "min_max")


def test_only_images_without_a_left_or_right_are_mirrored_unasked():
    def shifts(modality, *names, colour=True):
        return {at.shift: at for at in policy_for(names, modality, notes, colour=colour).shifts}

    notes = []
    for modality in ("radiograph", "ct", "mr", "fundus", "other"):
        assert not [name for name in shifts(modality) if "flip" in name]
    assert {"horizontal_flip", "stain"} <= shifts("histology").keys()
    assert shifts("ct")["rotation"].high < shifts("ct", "rotation")["rotation"].high == 15
    assert not shifts("ct", "none")
    assert not notes
    assert list(shifts("ct", "jpeg", "horizontal_flip")) == ["horizontal_flip", "jpeg"]
    assert "changes what an image means" in notes[0]
    for names in (["stain"], ["hu_offset"], ["solarize"], ["none", "jpeg"], ["jpg"]):
        with pytest.raises(InputError):
            shifts("ct", *names, colour=False)


def test_the_budget_is_cut_only_on_a_cpu_and_that_is_said(engine):
    def budget(on_gpu=False, **fields):
        start, notes = Start(card(), 2_000_000_000, True, on_gpu, ()), []
        request = context_of(engine, **fields).request
        settings = settings_for(request, start, 1000, notes, pretrained=False)
        return round(settings.steps * settings.batch_size / 1000), settings.checks, len(notes)

    assert (budget(), budget(on_gpu=True), budget(epochs=9)) == ((5, 5, 1), (20, 20, 0), (9, 9, 0))


def test_few_images_are_not_given_up_on_within_a_hundred_steps(engine):
    def patience(images, **fields):
        request, start = context_of(engine, **fields).request, Start(card(), 1, True, False, ())
        return settings_for(request, start, images, [], pretrained=False).patience

    # A pass over 64 images is two steps of 32.
    assert (patience(64), patience(64, patience=3), patience(1000)) == (50, 3, 8)


@pytest.mark.parametrize("text", ["best.pth", "runs/best.ckpt", "/no/such/file", "imagenet"])
def test_a_missing_file_is_not_looked_for_on_the_hub(engine, text):
    context = context_of(engine, weights=text)
    with pytest.raises(InputError, match="There is no file"):
        local_origin(context, context.request)
