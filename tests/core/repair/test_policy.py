from types import SimpleNamespace

import pytest

from overread.domain import catalogue
from overread.domain.audit import Cell, Estimate
from overread.domain.errors import InputError
from overread.domain.plan import AuditPlan, Condition
from overread.repair.policy import policy_from_audit
from overread_resources import read_toml
from support.builders import card


def policy_of(*cells, modality="radiograph", allowed=()):
    """Each cell is a shift, its level, a verdict and a fall."""
    made = [
        Cell(
            shift=shift,
            level=level,
            label="pneumonia",
            verdict=verdict,
            plausible=catalogue.shift(shift).is_plausible(level, modality),
            measure="sensitivity",
            change=Estimate(value=-fall, n=50, patients=50),
        )
        for shift, level, verdict, fall in cells
    ]
    model = SimpleNamespace(card=card(modality=modality))
    audit = SimpleNamespace(run="r", cells=made, findings=(), plan=AuditPlan(), model=model)
    return policy_from_audit(audit, allowed)


def ranges(policy):
    return {at.shift: (at.low, at.high) for at in policy.shifts}


def test_a_policy_spans_the_levels_that_failed_and_no_shift_that_held():
    policy = policy_of(
        ("zoom_in", 0.9, "holds", 0),
        *(("zoom_in", level, "breaks", 0.5) for level in (0.8, 0.7, 0.6)),
        *(("gaussian_noise", level, "breaks", 0.5) for level in (0.02, 0.05, 0.1)),
        *(("gaussian_blur", level, "breaks", 0.5) for level in (2, 3)),
        ("rotation", 10, "worse", 0.08),
        ("jpeg", 15, "holds", 0.01),
    )
    assert ranges(policy) == {
        "rotation": (-10, 10),
        "zoom_in": (0.6, 1),
        "gaussian_blur": (0, 2),
        "gaussian_noise": (0, 0.05),
    }
    assert Condition(shift="zoom_in", level=0.8) in policy.targets


def test_a_doubtful_shift_is_drawn_less_and_is_no_target():
    policy = policy_of(("brightness", 0.75, "breaks", 0.3), ("contrast", 0.5, "inconclusive", 0.07))
    assert {at.shift: at.probability for at in policy.shifts} == {
        "brightness": 0.5,
        "contrast": 0.2,
    }
    assert policy.targets == [Condition(shift="brightness", level=0.75)]


def test_a_chest_is_mirrored_only_when_asked_and_a_slide_always():
    flip = ("horizontal_flip", None, "breaks", 0.4)
    chest = policy_of(flip)
    assert (chest.shifts, chest.left_out[0].shift) == ((), "horizontal_flip")
    assert ranges(policy_of(flip, allowed=["horizontal_flip"])) == {"horizontal_flip": (None, None)}
    assert policy_of(flip, modality="histology").shifts
    with pytest.raises(InputError, match="needs no allowing"):
        policy_of(flip, allowed=["jpeg"])


def test_a_scenario_is_taken_apart():
    assert ranges(policy_of(("low_dose_ct", 1, "breaks", 0.3), modality="ct")) == {
        "reconstruction_kernel": (0.8, 1),
        "low_dose": (0.25, 1),
    }


def test_every_shift_of_a_finished_image_has_one_family():
    families = read_toml("catalogue/policy.toml")["families"].values()
    named = [name for family in families for name in family["shifts"]]
    assert sorted([*named, "hu_offset", "slice_thickness"]) == sorted(catalogue.shifts())
