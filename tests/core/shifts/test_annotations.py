import pytest
import torch

from overread.domain import catalogue
from overread.domain.plan import Condition
from overread.shifts.annotations import move_boxes, move_masks
from overread.shifts.apply import apply_shift

SIZE, HASHES = (96, 128), ["a", "b"]
BOX = torch.tensor([[40.0, 28, 58, 44]])


def blob():
    masks = torch.zeros(2, 1, *SIZE, dtype=torch.bool)
    masks[..., 28:44, 40:58] = True
    return masks


def centre(weights):
    places = torch.cartesian_prod(*map(torch.arange, SIZE)).float()
    return weights.flatten(1) @ places / weights.flatten(1).sum(1, keepdim=True)


@pytest.mark.parametrize("name", [*catalogue.shifts(), *catalogue.scenarios()])
def test_masks_and_boxes_go_where_a_bright_blob_goes(name):
    levels = catalogue.shift(name).levels
    condition = Condition(shift=name, level=levels[len(levels) // 2])
    plain, bright = (
        apply_shift(0.3 + lift * blob().float(), condition, 7, HASHES) for lift in (0, 0.3)
    )
    change = (bright - plain).abs()
    seen = change > change.amax((1, 2, 3), keepdim=True) / 2
    masks = move_masks(blob(), condition, 7, HASHES)
    assert masks.dtype == torch.bool
    assert (centre(masks.float()) - centre(seen.float())).abs().max() < 1.5
    boxes = move_boxes([BOX, BOX], SIZE, condition, 7, HASHES)
    for (box,), mask in zip(boxes, masks, strict=True):
        _, down, across = mask.nonzero().T
        assert box.tolist() == [across.min(), down.min(), across.max() + 1, down.max() + 1]


def test_boxes_worked_by_hand():
    def moved(name, level, *boxes):
        condition = Condition(shift=name, level=level)
        return move_boxes([torch.tensor(boxes).view(-1, 4)], SIZE, condition, 0, ["a"])[0]

    assert moved("horizontal_flip", None, [10, 20, 30, 50]).tolist() == [[98, 20, 118, 50]]
    inside, cut, lost = moved("zoom_in", 0.5, [54, 38, 64, 48], [0, 0, 40, 30], [0, 0, 9, 9])
    assert (inside.tolist(), cut.tolist()) == ([44, 28, 64, 48], [0, 0, 16, 12])
    assert lost.isnan().all()
    assert moved("zoom_out", 0.25, [65, 49, 66, 50]).tolist() == [[64, 48, 65, 49]]
    assert moved("rotation", 10).shape == (0, 4)
    assert moved("collimation", 0.4, [0.5, 0, 9, 9]).tolist() == [[0.5, 0, 9, 9]]


def test_the_regions_of_a_volume_keep_their_numbers():
    regions = torch.zeros(1, 1, 3, 32, 32, dtype=torch.uint8)
    regions[..., 4:12, 8:16], regions[..., 4:12, 16:24] = 1, 5
    quarter = move_masks(regions, Condition(shift="rotation", level=90), 0, ["a"])
    assert torch.equal(quarter, regions.rot90(1, (3, 4)))
    warped = move_masks(regions, Condition(shift="elastic", level=2), 0, ["a"])
    assert warped.unique().tolist() == [0, 1, 5]
    assert torch.equal(warped[:, :, 0], warped[:, :, 2])
