import numpy as np
import pytest
import torch
from PIL import Image

from overread.demo.phantom import chest_phantom
from overread.domain.boxes import Box, Framing
from overread.domain.picture import Picture
from overread.explain.anatomy import Anatomy, Outliner
from overread.explain.box_to_mask import box_to_mask
from overread.explain.places import places_of
from overread.explain.saliency import grad_cams, occlusions
from overread.imaging.frame import plain_frame
from overread.inference.preprocess import to_input_size
from overread.operations.explaining.segmenters import segmenter_for
from overread_models.card import InputSpec
from support.explained import a_case, disc_in, judge_of
from support.shared import shared


@pytest.fixture(scope="module")
def lungs_in():
    segmenter = segmenter_for(None, "radiograph")
    assert segmenter.file.stat().st_size < 5e6
    outliner = Outliner(segmenter.file, segmenter.card)
    return lambda image: outliner.outline(plain_frame(image, Picture(image), "full_range"), None)


def dice(one, other):
    return 2 * (one & other).sum() / (one.sum() + other.sum())


def test_the_lungs_of_a_phantom_are_found_and_noise_has_none(lungs_in):
    phantom = chest_phantom(3, finding=True, size=192)
    anatomy = lungs_in(phantom.image)
    assert anatomy.mask[0, 0].numpy()[phantom.lungs].mean() > 0.85
    assert not anatomy.regions["right lung"][..., 110:].any()
    assert lungs_in(np.random.default_rng(0).random((128, 128), np.float32)) is None
    assert lungs_in(np.full((128, 128), 0.5, np.float32)) is None


def test_real_lungs_agree_with_their_published_masks(lungs_in):
    pack, overlaps = shared("data/cxr-pneumonia"), []
    for mask in sorted(pack.glob("masks/test_*.png"))[::10]:
        image = Image.open(pack / "images" / f"{mask.stem}.jpg").convert("L")
        found = lungs_in(np.asarray(image, np.float32) / 255).mask[0, 0].numpy() > 0
        overlaps.append(dice(found, np.asarray(Image.open(mask).convert("L")) > 127))
    assert np.mean(overlaps) > 0.92


@pytest.mark.parametrize(
    ("rows", "columns", "where"),
    [
        ((55, 68), (15, 30), "right lower zone"),
        ((12, 25), (60, 75), "left upper zone"),
        ((10, 70), (60, 75), "left lung"),
        ((78, 88), (2, 12), "bottom left of the image, outside the lungs"),
    ],
)
def test_a_place_is_named_by_the_patients_side(rows, columns, where):
    right, left, spot = torch.zeros(3, 1, 1, 90, 90)
    right[..., 10:70, 10:40] = left[..., 10:70, 50:80] = 1
    spot[..., slice(*rows), slice(*columns)] = 1
    lungs = {"right lung": right, "left lung": left}
    anatomy = Anatomy("the lungs", lungs, dict.fromkeys(lungs, (10, 60)))
    (place,) = places_of(spot, anatomy, Framing(180, 900, InputSpec(size=90)))
    assert place.where == where
    assert (place.box.x, place.box.y) == (10 * columns[0], 2 * rows[0])


@pytest.mark.parametrize("resize", ["stretch", "center_crop", "pad"])
def test_a_box_falls_where_its_pixels_do(resize):
    spec, box = InputSpec(size=(64, 48), resize=resize), Box(x=130, y=60, width=40, height=80)
    image = np.zeros((200, 300), np.float32)
    image[box.within(200, 300)] = 1
    rows, columns = np.nonzero(to_input_size(Picture(image), spec)[0, 0].numpy() > 0.5)
    placed = Framing(200, 300, spec).to_input(box)
    found = (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
    assert tuple(placed.model_dump().values()) == pytest.approx(found, abs=1.1)
    assert Framing(200, 300, spec).to_image(placed) == box


@pytest.mark.parametrize("colour", [(0.25,), (-0.25,), (0.2, -0.1, 0)])
def test_a_loose_box_gives_the_outline_of_what_is_in_it(colour):
    y, x = np.mgrid[:120, :160]
    blob = np.hypot((x - 70) / 22, (y - 55) / 14) < 1
    noise = np.random.default_rng(0).normal(0.5, 0.04, (len(colour), 120, 160))
    image = torch.tensor(noise + np.multiply.outer(colour, blob)).float()[None]
    mask = box_to_mask(image, Box(x=38, y=30, width=70, height=52))
    assert dice(mask[0, 0].numpy() > 0, blob) > 0.9
    assert box_to_mask(image, Box(x=110, y=75, width=40, height=40)) is None


def test_both_maps_point_at_the_lesion(site):
    judge, (_, image) = judge_of(site), a_case(site, finding=True)
    disc = disc_in(image[0, 0].numpy())
    (covered,) = occlusions(judge, image, ["nodule"])
    assert disc.flatten()[covered.argmax()]
    (cam,) = grad_cams(judge, image, ["nodule"])
    cam = torch.nn.functional.interpolate(cam, 32, mode="bilinear")
    assert cam[0, 0][disc].mean() > cam[0, 0][~disc].mean()
