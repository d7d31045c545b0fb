"""One network in every format, and files that hold none."""

import io
import pickle
import shutil
import zipfile

import pytest
import timm
import torch

from overread.inference.inspection import facts_of
from overread_models.errors import ModelError
from overread_models.model_files import as_one_file
from support.networks import IMAGES, SAVERS, assert_scores, plain_card, settled, tiny

torch.manual_seed(0)
NETWORK = settled(timm.create_model("test_resnet", num_classes=2, zero_init_last=False))


@pytest.mark.parametrize("form", SAVERS)
def test_every_format_gives_the_networks_own_scores_after_its_source_is_gone(tmp_path, form):
    (source := tmp_path / "source").mkdir()
    SAVERS[form](NETWORK, source / "model")
    stored = shutil.copy(as_one_file(source / "model", tmp_path), tmp_path / "stored")
    shutil.rmtree(source)
    assert_scores(stored, plain_card(), NETWORK(IMAGES).softmax(1))


@pytest.mark.parametrize(
    "form", ["state dict", "legacy", "safetensors", "traced", "pt2", "onnx of batch 3"]
)
def test_a_file_cut_short_is_called_damaged(tmp_path, form):
    SAVERS[form](tiny(), path := tmp_path / "model")
    whole = path.read_bytes()
    for kept in (0, 5, len(whole) // 2, len(whole) - 9):
        path.write_bytes(whole[:kept])
        with pytest.raises(ModelError, match="damaged"):
            facts_of(path)


def test_one_changed_weight_fails_the_checksum(tmp_path):
    torch.save(NETWORK.state_dict(), path := tmp_path / "model")
    content = bytearray(path.read_bytes())
    content[content.index(NETWORK.fc.weight.numpy().tobytes())] ^= 1
    path.write_bytes(content)
    with pytest.raises(ModelError, match="damaged"):
        facts_of(path)


def zipped(*names):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "text")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "a web page"),
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "Keras.*ONNX"),
        (bytes(128) + b"DICM" + bytes(99), "an image"),
        (b"\x1f\x8b\x08" + bytes(99), "Unpack it"),
        (b"file,label\n", "not a model"),
        (pickle.dumps({"a": 1}), "not written by torch.save"),
        (zipped("notes.txt"), "No model file"),
        (zipped("a.pth", "b.pth", "__MACOSX/._a.pth"), "2 model files"),
        (zipped("b/configs/metadata.json"), "no models/model.pt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_named(tmp_path, content, cause):
    (tmp_path / "model.pth").write_bytes(content)
    with pytest.raises(ModelError, match=cause):
        facts_of(tmp_path / "model.pth")
