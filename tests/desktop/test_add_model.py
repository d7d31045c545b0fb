import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from overread import Session
from overread.domain.tools import ModelFacts
from overread.operations.card_drafting import OpenedModel
from overread_desktop.dialogs.add_model.dialog import NAME, REPORTS, AddModelDialog
from overread_desktop.dialogs.add_model.draft import Draft
from overread_desktop.dialogs.add_model.file_step import is_model
from overread_desktop.dialogs.add_model.reports_step import ReportsStep
from overread_models.card_file import build_card, card_text
from support.bands import FINDINGS, IMAGENET, SIDE, Department


@pytest.fixture(scope="module")
def bands(tmp_path_factory):
    return Department(tmp_path_factory.mktemp("bands"))


def begin(user, file):
    user.window.take_files([file])
    dialog = user.dialog(AddModelDialog)
    user.press("Next", dialog)
    user.wait()
    return dialog


def pick(box, text):
    box.setCurrentText(text)
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())


def shown_text(dialog):
    return " ".join(each.text() for each in dialog.findChildren(QLabel) if each.isVisible())


def test_a_bare_model_is_previewed_checked_and_put_right(open_window, bands, tmp_path):
    with Session(tmp_path) as session:
        session.run("data add", folder=bands.root / "images", name="ward", labels=bands.table)
    user = open_window(tmp_path)
    dialog = begin(user, bands.two)
    reports, images = dialog.reports, dialog.images
    pick(reports.task, "One finding: present or absent")
    user.type(reports.labels, "nodule, normal")
    user.type(reports.thresholds.lone, "0,4")
    user.press("Next", dialog)
    assert "'0,4' cannot be read" in dialog.problem.headline.text()
    assert (dialog.step, reports.labels.toPlainText()) == (REPORTS, "nodule, normal")
    user.type(reports.thresholds.lone, "0.4")
    user.press("Next", dialog)

    assert "A guess" in shown_text(dialog)
    images.rows.setValue(SIDE)
    images.columns.setValue(SIDE)
    pick(images.fitting, "Pad with black")
    user.wait(lambda: images.preview.seen.picture)
    assert not images.preview.seen.picture.values[:, :4].any()
    pick(images.brightness, "CT, lung (W 1500 L -600)")
    user.wait()
    assert images.preview.seen.picture is None
    pick(images.brightness, "As a viewer shows it")
    pick(images.fitting, "Stretch to fit")
    pick(images.scaling, "−1 to 1")
    user.wait(lambda: images.preview.seen.picture)
    assert np.allclose(images.preview.seen.picture.values[0], bands.pixels[0, 0, 0] / 255)
    user.press("Next", dialog)

    user.press("Run the check", dialog)
    user.press("Stop", dialog)
    user.wait()
    user.press("Run the check", dialog)
    user.wait()
    assert "far better with ImageNet scaling and the labels in the order" in shown_text(dialog)
    user.press("Keep my settings", dialog)
    assert "the order of the labels" in dialog.naming.guesses.headline.text()
    user.press("Add tool", dialog)
    assert "tick 'Add it although" in dialog.problem.headline.text()
    user.press("Back", dialog)
    user.press("Use that instead", dialog)
    user.wait()
    assert dialog.check.outcome == "passed"
    user.press("Next", dialog)
    assert (dialog.width() <= 1366, dialog.height() <= 700) == (True, True)
    user.press("Add tool", dialog)
    user.wait()
    (model,) = user.window.backend.contents.models
    assert (model.card.labels, model.card.thresholds) == (("normal", "nodule"), {"nodule": 0.4})
    assert list(model.card.input.mean) == IMAGENET["mean"]
    assert "chosen to fit the labels of 'ward'" in user.window.notice.headline.text()


def test_with_no_studies_a_card_keeps_all_that_was_not_edited(open_window, bands, tmp_path):
    fields = {
        "task": "multilabel",
        "labels": ["nodule, solid", *FINDINGS[1:]],
        "author": "Someone",
        "training": {"epochs": 4},
        "input": {"size": SIDE, "mean": [0.123456789], "std": [0.2], "range": [0, 2]}
        | {"intensity": "hu", "window": [[40, 80], [80, 200], [600, 2800]]},
        "loading": {"transposed": True},
        "pooling": {"slices": 7},
        "thresholds": {"mass": 0.0123456789},
    }
    (file := tmp_path / "six.ts").write_bytes(bands.six.read_bytes())
    (tmp_path / "six.toml").write_text(card_text(build_card(fields)))
    user = open_window(tmp_path / "workspace")
    dialog = begin(user, file)
    user.type(dialog.reports.thresholds.by_label["edema"], "0.25")
    user.press("Next", dialog)
    user.press("Next", dialog)
    assert "no studies to check it on" in shown_text(dialog)
    user.press("Next", dialog)
    assert "have not been checked" in shown_text(dialog)
    user.type(dialog.naming.name, "x" * 101)
    user.press("Add tool", dialog)
    assert (dialog.step, dialog.problem.isVisible()) == (NAME, True)
    user.type(dialog.naming.name, "Head CT")
    user.qtbot.keyClick(dialog.naming.name, Qt.Key.Key_Return)
    user.wait(lambda: user.window.backend.contents.models)
    fields["thresholds"]["edema"] = 0.25
    added = user.window.backend.contents.models[0].card.model_dump(exclude={"architecture"})
    assert added == build_card(fields).model_dump(exclude={"architecture"})


def test_what_a_file_leaves_open_must_be_answered(qtbot):
    questions = {"architecture": "Which?", "loading.head": "Which layers?"}
    facts = ModelFacts(format="x", outputs=1, architectures=("a", "b"), questions=questions)
    draft = Draft.of(OpenedModel(facts, None, ()))
    qtbot.addWidget(step := ReportsStep())
    step.show_draft(draft)
    step.labels.setPlainText("bleed")
    with pytest.raises(Exception, match="Answer 'Network'"):
        step.require_answers()
    pick(step.questions.fields["architecture"], "b")
    step.questions.fields["loading.head"].setText("linear, ReLU, linear")
    step.require_answers()
    card = draft.card(step.edits())
    assert (card.architecture, card.loading.head) == ("b", ("linear", "relu", "linear"))
    assert {"output", "input.mean"} <= set(card.unconfirmed)


def test_a_dropped_bundle_is_a_model_and_a_dropped_archive_is_not(tmp_path):
    (tmp_path / "configs").mkdir()
    assert not is_model(tmp_path)
    (tmp_path / "configs" / "metadata.json").write_text(json.dumps({}))
    names = (".", "m.pth.tar", "m.ONNX", "m.pt2", "m.zip")
    assert [is_model(tmp_path / name) for name in names] == [True] * 4 + [False]
