"""Models whose rule is written out, so that the right answer is known."""

import numpy as np
import pytest

from overread.domain.edits import Graft
from overread.domain.picture import Picture
from overread.domain.shortcut_wording import in_headline
from overread.domain.traits import MARKS
from overread.imaging.traits import image_traits
from overread.shortcuts import markers
from overread.shortcuts.probe_finding import probe_finding
from overread.shortcuts.probe_plan import draw_studies, run_probes
from overread.shortcuts.probes import Bench
from support.builders import analyse

SIDE, N = 48, 80
ILL = np.arange(N) % 2 == 1


def chests():
    images = np.random.default_rng(0).normal(0.5, 0.01, (N, 1, SIDE, SIDE))
    images[ILL, :, 20:28, 20:28] += 0.2
    return images


def reads_the_middle(image):
    return 20 * (image[0, 20:28, 20:28].mean() - 0.6)


def reads_a_corner(image):
    return reads_the_middle(image) + 20 * max(0, image[0, -8:, :8].max() - 0.6)


def fears_any_patch(image):
    return reads_the_middle(image) + 20 * (np.abs(image - 0.5).max() > 0.3)


def reads_the_frame(image):
    return 100 * (image[0, 16:32, :4].mean() - 0.55)


def probed(model, images, modality="radiograph"):
    passes = []

    def margins(edits):
        passes.extend(edits)
        return np.array([[model(edited(images[int(at.image)], at.change))] for at in edits])

    def edited(image, change):
        if isinstance(change, Graft):
            taken = markers.within(change.boxes, SIDE, SIDE)
            return markers.grafted(image, images[int(change.donor)], taken)
        return markers.pasted(image, change)

    before = np.array([[model(image)] for image in images])
    everyone = np.arange(len(images))
    drawn = draw_studies(before[:, 0] >= 0, everyone, everyone >= 0, 0)
    marks = np.array([image_traits(Picture(images[at, 0]))[MARKS] for at in drawn])
    bench = Bench(margins, ("nodule",), list(map(str, drawn)), before[drawn], marks)
    probes = run_probes(bench, 0, [], modality=modality, colour=True, mask_column=None)
    assert len(passes) + len(drawn) <= 450
    return probes


@pytest.mark.parametrize(
    ("model", "verdicts"),
    [
        (reads_the_middle, ["clear", "clear", "clear"]),
        (reads_a_corner, ["follows", "clear", "clear"]),
        (fears_any_patch, ["disturbed", "clear", "clear"]),
    ],
)
def test_a_marker_that_the_data_lacks(model, verdicts):
    assert [probe.verdict for probe in probed(model, chests())] == verdicts


def test_a_marker_on_one_class_makes_one_finding():
    images = chests()
    images[ILL, :, -6:-3, 3:6] = 1
    images[:, :, 20:28, 20:28] = 0.5
    probes = probed(reads_a_corner, images)
    assert "bottom left corner" in probes[0].change
    assert [(at.turned_by_change, at.turned_by_control) for at in probes[1:]] == [(24, 0), (32, 0)]
    finding = probe_finding(probes, 0.1)
    assert (finding.verdict, finding.harm) == ("breaks", 1)
    assert finding.title == "Shortcut: the model follows a mark at the bottom left corner"


def test_a_mark_that_has_nothing_to_do_with_the_label_is_still_placed():
    def reads_an_edge(image):
        return reads_the_middle(image) + 20 * max(0, image[0, 16:24, -6:].max() - 0.6)

    images = chests()
    images[np.arange(N) % 5 < 2, :, 18:22, -5:-2] = 1
    finding = probe_finding(probed(reads_an_edge, images), 0.1)
    assert finding.title == "Shortcut: the model follows a mark at the right edge"


def test_a_spot_detector_is_not_said_to_follow_a_shortcut():
    def finds_spots(image):
        return 20 * (image.max() - 0.62)

    finding = probe_finding(probed(finds_spots, chests()), 0.1)
    scores = np.where(ILL, 0.9, 0.1)
    worse = np.where(np.arange(N) < 50, 0.1, scores)
    shifted = {("gaussian_noise", 0.02): worse, ("gaussian_blur", 1): worse}
    audit = analyse(ILL, scores, shifted, others=[finding])
    assert "shortcut" not in f"{audit.headline} {finding.title}".lower()
    assert audit.headline.startswith("Changes its decisions when a marker is burned in; breaks")
    assert [at.kind for at in audit.findings] == ["shift", "shortcut", "shift"]


def test_a_model_that_flags_nothing_is_searched_more_closely():
    def waits_for_a_marker(image):
        return 40 * (image[0, 3:11, 3:11].mean() - 0.9)

    assert [at.verdict for at in probed(waits_for_a_marker, chests())] == [
        "follows",
        *["too_few"] * 2,
    ]


def test_a_border_is_outside_the_anatomy_except_in_histology():
    images = chests()
    images[ILL, :, :, :4] += 0.1
    grafts = probed(reads_the_frame, images)[1:]
    assert [probe.verdict for probe in grafts] == ["clear", "follows"]
    # Without masks, the frame may hold lung.
    finding = probe_finding(grafts, 0.1)
    assert (finding.verdict, in_headline(finding)) == ("breaks", "may follow a shortcut")
    turned = grafts[1].turned.model_copy(update={"value": 0.4})
    assert probe_finding([grafts[1].model_copy(update={"turned": turned})], 0.1).verdict == "worse"
    assert probed(reads_the_frame, images, "histology")[2].verdict == "not_run"


def test_a_few_patients_are_too_few_to_tell():
    assert {probe.verdict for probe in probed(reads_a_corner, chests()[:8])} == {"too_few"}


def test_a_graft_leaves_the_lungs_and_what_lies_between_them():
    lungs = np.zeros((SIDE, SIDE), bool)
    lungs[10:36, 8:20] = lungs[10:36, 28:40] = True
    own, donor = np.zeros((1, SIDE, SIDE)), np.ones((1, SIDE, SIDE))
    grafted = markers.grafted(own, donor, markers.outside(lungs))[0]
    assert not grafted[10:36, 8:40].any()
    assert grafted[:4] == pytest.approx(1)
