import csv

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from overread.domain.errors import InputError
from overread_models.card_file import card_text
from support.networks import save_traced
from support.volumes import SHAPE, VOLUMES, tiny_3d, volume_card

PIXELS = np.random.default_rng(0).integers(0, 256, (24, 4, 12, 16)).astype(float)
PIXELS = (PIXELS * np.linspace(0.3, 1, 24)[:, None, None, None]).astype(np.uint8)


@pytest.fixture(scope="module")
def expected(session, tmp_path_factory):
    """Adds the model "solid" and the data set "blocks", and gives torch's own scores."""
    folder = tmp_path_factory.mktemp("blocks")
    save_traced(network := tiny_3d(), folder / "solid.ts", VOLUMES[:2])
    (folder / "solid.toml").write_text(card_text(volume_card(mean=0.1, std=0.8)))
    (images := folder / "images").mkdir()
    np.savez(images / "a.npz", val_images=PIXELS, val_labels=np.arange(24)[:, None] // 12)
    Image.fromarray(PIXELS[0, 0]).save(images / "scout.png")
    session.run("model add", file=folder / "solid.ts", name="solid")
    session.run("data add", folder=images, name="blocks")
    volumes = functional.interpolate(torch.tensor(PIXELS)[:, None] / 255, SHAPE, mode="trilinear")
    yield network((volumes - 0.1) / 0.8).softmax(1)[:, 1].numpy()
    session.run("model remove", name="solid", yes=True)
    session.run("data remove", name="blocks", yes=True)


def test_scores_are_torchs_own_and_a_single_image_is_named(session, expected, tmp_path):
    result = session.run("score", model="solid", data="blocks", out=tmp_path / "scores.csv")
    with (tmp_path / "scores.csv").open() as table:
        scores = {row["file"]: row["pneumonia"] for row in csv.DictReader(table)}
    assert np.ptp(expected) > 0.01
    written = [float(scores[f"a.npz/val_images/{at}"]) for at in range(24)]
    assert written == pytest.approx(expected, abs=1e-5)
    ((file, reason),) = [(each["file"], each["reason"]) for each in result["unreadable"]]
    assert (file, scores[file], "3-D network" in reason) == ("scout.png", "", True)
    assert result["pooling"] == "A volume is scored whole, resampled to 6 slices."


def test_a_data_set_of_single_images_is_refused(session, expected, tmp_path):
    with pytest.raises(InputError, match=r"single image.*Choose a data set of volumes"):
        session.run("score", model="solid", data="site", out=tmp_path / "scores.csv")


def test_an_audit_says_what_it_left_out(session, expected):
    audit = session.run("audit", model="solid", data="blocks", shift=["contrast=0.5"], probes=True)
    assert "Left out as single images, which a 3-D network cannot take: 1." in audit["notes"]
    assert ["whole volumes" in at["change"] for at in audit["shortcuts"]["probes"]] == [True] * 3


def test_the_check_finds_the_scaling_that_gives_the_authors_scores(session, expected, tmp_path):
    table = tmp_path / "author.csv"
    given = functional.interpolate(torch.tensor(PIXELS)[:, None] / 255, SHAPE, mode="trilinear")
    scores = tiny_3d()(2 * given - 1).softmax(1)[:, 1].tolist()
    rows = (f"a.npz/val_images/{at},{score}" for at, score in enumerate(scores))
    table.write_text("\n".join(["file,pneumonia", *rows]))
    check = session.run("model check", model="solid", data="blocks", reference_scores=table)
    assert check["reference_scores"]["better"]["changes"] == ["−1 to 1 scaling"]
