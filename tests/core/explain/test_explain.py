import shutil
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from PIL import Image

from overread import InputError
from overread.domain.case_pictures import CasePictures
from support.dated_site import beside
from support.explained import QUICK, a_case, disc_in, plain_score, read_png, stock
from support.pdf import everything_in_pdf, pdf_text


@pytest.fixture(scope="module")
def own(session, site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("explain")
    with beside(session, folder / "workspace") as opened:
        stock(opened, site, folder)
        yield opened


@pytest.fixture(scope="module")
def removed(own, tmp_path_factory):
    out = tmp_path_factory.mktemp("images")
    return own.run(
        "explain", **QUICK, label="nodule", split="test", limit=4, unmarked=True, out=out
    )


def as_onnx(network, path, example=(1, 3, 32, 32)):
    torch.onnx.export(network, (torch.zeros(example),), path, dynamo=False)
    return path


def test_the_files_give_the_reported_figures_under_plain_torch(removed, site):
    gains, changes = [], []
    for case in removed["cases"]:
        before, after = read_png(case["original"]), read_png(case["counterfactual"])
        assert np.abs(before - site.images[case["file"]]).max() < 0.003
        assert plain_score(site, before) >= 0.5 > plain_score(site, after)
        assert (after - before)[disc_in(before)].mean() < -0.05
        gains.append(plain_score(site, before) - plain_score(site, after))
        changes.append(np.abs(after - before).mean())
        assert {edit["generator"] for edit in case["candidates"]} == {"prior", "transplant"}
        assert case["similar"][0]["has_finding"]
    summary = removed["summary"]
    assert (summary["cfr"], summary["estimates"]["cfr"]["n"]) == (1, 4)
    assert summary["cpg"] == pytest.approx(np.mean(gains), abs=1e-4)
    assert summary["sip"] == pytest.approx(np.mean(changes), abs=1e-6)
    assert (removed["examples"]["split"], removed["examples"]["images"]) == ("train", 80)


def test_made_images_are_marked_unless_that_is_declined(own, removed, tmp_path):
    marked, plain = own.run("explanation show", run=removed["run"], out=tmp_path), removed
    marked, plain = marked["cases"][0], plain["cases"][0]
    assert (read_png(marked["original"]) == read_png(plain["original"])).all()
    mark = read_png(marked["counterfactual"]) != read_png(plain["counterfactual"])
    assert mark[20:].mean() > 0.5
    assert not mark[:16].any()


def test_a_finding_is_added_to_an_image_that_is_called_normal(own, site, tmp_path):
    made = own.run("explain", **QUICK, label="Normal", limit=1, unmarked=True, out=tmp_path)
    (case,) = made["cases"]
    assert (made["direction"], made["label"], site.truth[case["file"]]) == ("add", "nodule", 0)
    assert plain_score(site, read_png(case["counterfactual"])) > 0.5


def test_an_edit_that_is_held_away_from_the_lesion_fails_and_says_so(own, site, tmp_path):
    file, image = a_case(site, finding=True)
    assert not disc_in(image[0, 0].numpy())[:3].any()
    made = own.run("explain", **QUICK, case=file, box="0,0,32,3", out=tmp_path)
    (case,) = made["cases"]
    assert case["counterfactual"] is None
    assert all(at["objections"] and not at["outside_region"] for at in case["candidates"])
    assert (made["summary"]["cfr"], made["summary"]["cpg"]) == (0, 0)
    assert [path.name.rpartition("-")[2] for path in tmp_path.iterdir()] == ["original.png"]


def test_onnx_is_explained_without_gradients_and_confirmed_by_a_second_model(own, site, tmp_path):
    card = site.weights.with_suffix(".toml").read_text().replace("architecture", "# ")
    (tmp_path / "graph.toml").write_text(card)
    own.run("model add", file=as_onnx(site.network, tmp_path / "graph.onnx"), name="graph")
    made = own.run("explain", model="graph", data="site", limit=2, second_model="disc")
    assert made["summary"]["cfr"] == made["summary"]["estimates"]["second_model"]["value"] == 1
    assert {at["generator"] for case in made["cases"] for at in case["candidates"]} == {
        "transplant"
    }
    assert made["cases"][0]["findings"][0]["map"] == "occlusion"
    assert "gives no gradients" in " ".join(made["notes"])


def test_the_report_holds_the_pinned_cases_and_no_identifier(own, removed, tmp_path):
    first, *_, last = removed["cases"]
    own.run("explanation pin", run=removed["run"], case=last["file"])
    own.run("explanation report", model="disc", out=(pdf := tmp_path / "report.pdf"))
    text = " ".join(pdf_text(pdf)).lower()
    assert last["case"] in text
    assert first["case"] not in text
    assert "picked by a person" in text
    assert not any(at in everything_in_pdf(pdf.read_bytes()) for at in (b"MRN7", b"PLANTED"))
    assert own.run("verify", file=pdf)["intact"]
    own.run("explanation pin", run=removed["run"], case=last["file"], undo=True)
    with pytest.raises(InputError, match="No case has been added"):
        own.run("explanation report", model="disc", out=pdf)


def test_a_backup_holds_the_pictures(own, removed, tmp_path):
    own.run("backup", out=tmp_path / "backup.zip")
    kept = {Path(name).name for name in ZipFile(tmp_path / "backup.zip").namelist()}
    assert {at["pictures_sha256"] for at in (*removed["cases"], removed["mean_edit"])} <= kept


def test_a_question_is_answered_from_the_findings_alone(own, site):
    file, _ = a_case(site, finding=True)
    about = {"model": "disc", "data": "site", "segmenter": "none"}
    said = own.run("question", text="Any nodules?", case=file, **about)
    assert said["answer"].startswith("Nodule is flagged")
    assert said["findings"][0]["score"] == pytest.approx(site.plain_scores()[file], abs=0.01)
    normal = a_case(site, finding=False)[0]
    answer = own.run("question", text="Is there a fracture?", case=normal, **about)["answer"]
    assert "looks only for nodule, and nothing else in the image was assessed" in answer


def test_a_users_segmenter_names_the_region(own, site, tmp_path):
    class Halves(torch.nn.Module):
        def forward(self, images):
            top = (torch.arange(16) < 8).view(16, 1) + 0 * images
            return torch.cat([top, 1 - top], dim=1)

    file = as_onnx(Halves(), tmp_path / "halves.onnx", (1, 1, 16, 16))
    card = 'modality = "ct"\nanatomy = "the body"\ntrained_on = "Nothing."\n'
    card += 'output = "probabilities"\ninput = { size = 16, channels = 1 }\n'
    file.with_suffix(".toml").write_text(card + 'regions = ["north"]')
    with pytest.raises(InputError, match="gives 2 x 16 x 16, not a map for each of the 1 regions"):
        own.run("segmenter add", file=file, name="halves")
    file.with_suffix(".toml").write_text(card + 'regions = ["north", "south"]')
    own.run("segmenter add", file=file, name="halves")
    about = {"data": "site", "case": a_case(site, finding=True)[0], "segmenter": "halves"}
    regions = own.run("segment", **about, out=tmp_path / "mask.png")["regions"]
    assert [(at["name"], at["box"]["y"], at["share"]) for at in regions] == [
        ("north", 0, 0.5),
        ("south", 16, 0.5),
    ]
    made = own.run("explain", **QUICK | about, region="South", candidates=1)
    assert made["cases"][0]["region_text"] == "the south"
    own.run("segmenter remove", name="halves", yes=True)
    assert [at["name"] for at in own.run("segmenter list")["segmenters"]] == ["lungs"]


def test_a_damaged_cache_is_made_again(own, removed):
    cache = Path(own.workspace) / "cache" / "site"
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:-8] + b"damaged!")
    first = removed["cases"][0]
    (again,) = own.run("explain", **QUICK, case=first["file"])["cases"]
    assert again["candidates"][0]["sip"] == pytest.approx(first["candidates"][0]["sip"], abs=1e-4)
    shutil.rmtree(cache)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"label": "mass"}, "no label 'mass'. It has: normal, nodule"),
        ({"case": "nowhere"}, "no image called 'nowhere'"),
        ({"case": "IM1"}, "120 images called"),
        ({"region": "spleen"}, "Choose from: anatomy, salient, whole, right lung"),
        ({"region": "anatomy", "limit": 1}, "did not find the anatomy"),
        ({"box": "1,2,3,4"}, "--box goes with --case"),
        ({"box": "1,2,3", "case": "00880002/IM1"}, "is not a box"),
        ({"box": "50,50,9,9", "case": "00880002/IM1"}, "lies outside the image"),
        ({"direction": "add", "case": "00880002/IM1"}, "already flags that image"),
        ({"second_model": "disc"}, "same weights"),
        ({"generator": "text"}, "need --editor"),
    ],
)
def test_a_bad_request_names_its_cause(own, arguments, message):
    with pytest.raises(InputError, match=message):
        own.run("explain", **QUICK | {"generator": "transplant"} | arguments)


def test_no_split_but_train_is_learnt_from(session):
    with pytest.raises(InputError, match="has no split named 'train'"):
        session.run("explain", model="disc", data="site", limit=1)


def test_a_slice_that_already_has_the_other_call_is_not_credited_with_a_flip(own, site, tmp_path):
    clear, nodule = (a_case(site, finding=at)[1][0, 0].numpy() for at in (False, True))
    (tmp_path / "volumes").mkdir()
    volume = np.rint(np.stack([clear, clear, nodule, clear, clear]) * 255).astype(np.uint8)
    np.savez(tmp_path / "volumes" / "one.npz", test_images=volume[None])
    own.run("data add", folder=tmp_path / "volumes", name="volumes")
    file = own.run("score", model="disc", data="volumes", out=tmp_path / "s.csv")["out"]
    about = {"data": "volumes", "case": Path(file).read_text().splitlines()[1].split(",")[0]}
    asked = QUICK | about | {"learn_from": "site", "generator": "transplant"}
    assert own.run("explain", **asked)["cases"][0]["slice"] == 2
    with pytest.raises(InputError, match="already gets the call"):
        own.run("explain", **asked, slice=1)
    said = own.run("question", model="disc", **about, slice=1)
    assert said["answer"].startswith("On slice 1: The model flags nothing.")
    assert "In the whole volume the model flags nodule" in said["notes"][-1]


def test_a_padded_colour_image_is_edited_only_where_it_is(own, site, tmp_path):
    (tmp_path / "photos").mkdir()
    for number, image in enumerate(list(site.images.values())[:24]):
        tinted = np.stack([image[4:28], image[4:28], image[4:28] + 0.02 * (number % 2)], axis=-1)
        Image.fromarray(np.uint8(tinted * 255)).save(tmp_path / "photos" / f"{number}.png")
    card = site.weights.with_suffix(".toml").read_text()
    (tmp_path / "card.toml").write_text(card.replace("[input]", '[input]\nresize = "pad"'))
    own.run("model add", file=site.weights, card=tmp_path / "card.toml", name="padded")
    own.run("data add", folder=tmp_path / "photos", name="photos")
    for name, is_colour in (("2.png", False), ("3.png", True)):
        asked = {"case": name, "region": "whole", "prior_steps": 20, "candidates": 2}
        (case,) = own.run("explain", model="padded", data="photos", **asked)["cases"]
        blob = Path(own.workspace) / "blobs" / case["pictures_sha256"]
        edits = CasePictures.unpacked(blob.read_bytes()).candidates
        assert edits.ndim == 3 + is_colour
        assert not edits[:, :4].any()


def test_pins_go_with_their_model(own, site):
    own.run("model add", file=site.weights, name="brief")
    run = own.run("explain", **QUICK | {"model": "brief"}, limit=1, generator="transplant")["run"]
    own.run("explanation pin", run=run)
    own.run("model remove", name="brief", yes=True)
    assert "brief" not in [tool["name"] for tool in own.run("list")["tools"]]
    with pytest.raises(InputError, match="has been removed"):
        own.run("explanation pin", run=run)
