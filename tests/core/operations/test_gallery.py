from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from overread.domain.audit import Example
from overread.domain.changes import consequence
from overread.domain.errors import InputError
from overread.domain.plan import CLEAN, Condition
from overread.domain.scores import UNKNOWN, Scores
from overread.operations.viewing import AuditScores
from overread_models.card import ModelCard

BLUR = Condition(shift="gaussian_blur", level=1)


def test_changes_leave_out_unsampled_studies_and_put_the_verdicts_errors_first():
    # truth, unchanged score, shifted score, in the sample
    studies = {
        "steady": (1, 0.9, 0.8, True),
        "now right": (1, 0.01, 0.99, True),
        "unscored": (1, 0.9, np.nan, False),
        "false flag": (0, 0.1, 0.9, True),
        "unlabelled": (UNKNOWN, 0.9, 0.4, True),
        "just missed": (1, 0.6, 0.4, True),
        "scored for another finding": (1, 0.9, 0.1, False),
        "badly missed": (1, 0.9, 0.3, True),
    }
    truth, before, after, sampled = map(np.array, zip(*studies.values(), strict=True))
    values = np.stack([before, after])
    scores = Scores(
        tuple(studies),
        (CLEAN, BLUR),
        np.stack([1 - values, values], axis=-1),
        used=np.stack([np.ones_like(sampled), sampled])[..., None],
    )
    card = ModelCard(
        architecture="timm/resnet18",
        task="binary",
        labels=("normal", "nodule"),
        input={"size": (32, 32)},
        thresholds={"nodule": 0.5},
    )
    audit = SimpleNamespace(
        model=SimpleNamespace(card=card), cell=lambda *_: SimpleNamespace(measure="sensitivity")
    )
    changes = AuditScores(audit, scores, truth[:, None], {}).changes(BLUR, "nodule")
    assert [scores.images[case] for case in changes.order] == [
        "badly missed",
        "just missed",
        "false flag",
        "unlabelled",
        "now right",
        "steady",
    ]
    assert changes.text == "5 of 6 scored studies changed"
    assert changes.detail.startswith("3 became wrong and 1 became right. Sampled by class from 8")


@pytest.mark.parametrize(
    ("label", "has_label", "called_now", "words"),
    [
        ("nodule", True, False, "Now missed"),
        ("nodule", False, True, "Now a false flag"),
        ("nodule", False, False, "Now right"),
        ("nodule", None, False, "Flag lost"),
        ("normal", True, False, "Now a false flag"),
        ("normal", False, True, "Now missed"),
        ("normal", None, False, "New flag"),
    ],
)
def test_a_changed_call_is_named_as_the_clinic_meets_it(label, has_label, called_now, words):
    example = Example(
        image="",
        has_finding=has_label,
        baseline_score=0,
        shifted_score=0,
        baseline_flagged=not called_now,
        shifted_flagged=called_now,
    )
    assert consequence(example, label).text == words


@pytest.fixture(scope="module")
def run(session):
    request = {"shift": ["brightness=0.3,1.001"], "exhaustive": True, "no_probes": True}
    return session.run("audit", model="disc", data="site", **request)["run"]


def test_the_gallery_holds_the_cases_that_plain_torch_flips(session, site, run, tmp_path):
    before, after = site.plain_scores(), site.plain_scores(lambda images: images * 0.3)
    flipped = [file for file in before if (before[file] >= 0.5) != (after[file] >= 0.5)]
    gallery = session.run("gallery", run=run, shift="brightness", limit=2, out=tmp_path / "pairs")
    assert (gallery["level"], gallery["scored"], gallery["changed"]) == (0.3, 120, len(flipped))
    assert len(list((tmp_path / "pairs").iterdir())) == 4

    pair = gallery["pairs"][0]
    original, shifted = (np.asarray(Image.open(pair[at])) / 255 for at in ("original", "shifted"))
    file = min(flipped, key=lambda at: np.abs(site.images[at] - original[::6, ::6]).max())
    assert np.allclose(site.images[file], original[::6, ::6], atol=0.005)
    assert pair["has_finding"] == bool(site.truth[file])
    assert pair["shifted_score"] == pytest.approx(after[file], abs=0.01)
    assert np.allclose(shifted[:170], 0.3 * original[:170], atol=0.005)
    # Only the mark is white.
    assert shifted[170:].max() > 0.9 > original.max()


def test_a_level_that_flips_nothing_writes_nothing(session, run, tmp_path):
    gallery = session.run("gallery", run=run, shift="brightness=1.001", out=tmp_path / "pairs")
    assert (gallery["summary"], gallery["pairs"]) == ("None of the 120 scored studies changed.", [])
    assert not (tmp_path / "pairs").exists()


@pytest.mark.parametrize(
    ("wrong", "remedy"),
    [
        ({"shift": "rotation"}, "It tested brightness"),
        ({"shift": "brightness=0.5"}, "1.001, 0.3"),
        ({"shift": "brightness", "label": "normal"}, "Choose from nodule"),
    ],
)
def test_a_cell_that_the_audit_lacks_is_refused(session, run, tmp_path, wrong, remedy):
    with pytest.raises(InputError, match=remedy):
        session.run("gallery", run=run, out=tmp_path, **wrong)
