"""TorchScript, .pt2 and ONNX: files that say how they compute."""

import json
import zipfile

import onnx
import pytest
import timm
import torch
from torch import nn

from overread.domain.errors import InputError
from overread.inference.inspection import facts_of, prove
from overread.inference.scorer import open_scorer
from overread_models.errors import ModelError
from support.networks import (
    IMAGES,
    SAVERS,
    assert_scores,
    plain_card,
    save_exported,
    save_external_onnx,
    save_onnx,
    save_scripted,
    save_traced,
    tiny,
)

NETWORK = tiny()
EXPECTED = NETWORK(IMAGES).softmax(1)
GRAPHS = [save_traced, save_exported, save_onnx]


class Around(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.network, self.function = NETWORK, function

    def forward(self, images):
        return self.function(self.network, images)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


@pytest.mark.parametrize("save", [*GRAPHS, save_scripted, SAVERS["whole module"]])
def test_a_sigmoid_is_never_applied_twice(path, save):
    save(network := tiny(nn.Sigmoid()), path)
    labels = ("multilabel", ("a", "b"))
    with pytest.raises(InputError, match="applied twice"):
        prove(path, plain_card(*labels, output="logits"))
    assert_scores(path, plain_card(*labels), network(IMAGES))


def test_logits_that_happen_to_be_small_are_not_taken_for_probabilities(path):
    network = tiny()
    network[5].weight *= 0.1
    network[5].bias[:] = 0.4
    save_onnx(network, path)
    assert 0 < network(IMAGES).min() < network(IMAGES).max() < 1
    assert_scores(path, plain_card(), network(IMAGES).softmax(1))


def test_outputs_that_may_be_probabilities_are_not_guessed_at(path):
    save_onnx(network := Around(lambda net, x: 1 / (1 + (-net(x)).exp())).eval(), path)
    with pytest.raises(InputError, match="may be probabilities already"):
        prove(path, plain_card("multilabel"))
    assert_scores(path, plain_card("multilabel", output="probabilities"), network(IMAGES))


def test_a_head_that_always_gives_one_half_is_left_out(path):
    untrained = torch.tensor([True, False])
    save_traced(Around(lambda net, x: net(x).sigmoid().masked_fill(untrained, 0.5)), path)
    model = plain_card("multilabel", ("a", "b"))
    assert prove(path, model)[1].labels == ("b",)
    assert_scores(path, model, NETWORK(IMAGES).sigmoid()[:, 1:])


def test_a_graph_that_takes_bytes(path):
    pixels = (IMAGES * 255).round()
    save_onnx(Around(lambda net, x: net(x / 255)).eval(), path, pixels[:1].byte())
    with pytest.raises(InputError, match=r"range = \[0, 255\]"):
        prove(path, plain_card())
    model = plain_card(input={"size": 32, "range": (0, 255)}, output="logits")
    assert_scores(path, model, NETWORK(pixels / 255).softmax(1))


@pytest.mark.parametrize("save", GRAPHS)
@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda net, x: net(x + torch.rand_like(x)), "two different scores"),
        (lambda net, x: net(x - x.mean()), "the rest of the batch"),
        (lambda net, x: net[:3](x), "a map"),
    ],
)
def test_what_is_not_one_steady_score_for_each_image_is_refused(path, save, function, cause):
    save(Around(function).eval(), path, IMAGES[:2])
    with pytest.raises(ModelError, match=cause):
        prove(path, plain_card())


@pytest.mark.parametrize("save", GRAPHS)
def test_batch_norm_in_training_mode_is_caught_even_with_a_batch_of_one(path, save):
    options = {"training": torch.onnx.TrainingMode.TRAINING} if save is save_onnx else {}
    save(tiny().train(), path, IMAGES[:1], **options)
    with pytest.raises(ModelError, match=r"training mode \(batch normalisation"):
        facts_of(path)


def test_a_script_saved_while_training_is_put_in_evaluation_mode(path):
    save_scripted(tiny(nn.Dropout()).train(), path)
    assert_scores(path, plain_card(), EXPECTED)


@pytest.mark.parametrize(
    "function", [lambda net, x: net(x).view(3, 2), lambda net, x: net(x).squeeze().log_softmax(1)]
)
def test_a_batch_size_that_tracing_built_in_is_found(path, function):
    save_traced(Around(function), path, IMAGES[:3])
    assert_scores(path, plain_card(), EXPECTED)


@pytest.mark.parametrize("save", [save_exported, save_onnx])
def test_channels_at_the_end_and_a_fixed_size(path, save):
    network = Around(lambda net, x: net(x.permute(0, 3, 1, 2))).eval()
    save(network, path, IMAGES[:2].permute(0, 2, 3, 1).contiguous())
    facts = facts_of(path)
    assert (facts.channels, facts.size, facts.size_is_fixed) == (3, (32, 32), True)
    assert_scores(path, plain_card(), EXPECTED)
    with pytest.raises(InputError, match=r"only images of \[32, 32\]"):
        prove(path, plain_card(input={"size": 64}))


@pytest.mark.parametrize("save", GRAPHS)
def test_the_card_chooses_among_several_outputs(path, save):
    save(Around(lambda net, x: (-net(x), net(x))).eval(), path)
    assert "loading.output" in facts_of(path).missing
    with pytest.raises(ModelError, match="say which holds the scores"):
        prove(path, plain_card())
    assert_scores(path, plain_card(loading={"output": 1}), EXPECTED)


def test_onnx_says_that_it_runs_on_the_cpu(path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    save_onnx(NETWORK, path)
    scorer = open_scorer(path, plain_card(), "cuda")
    assert (scorer.device.type, scorer.device_name) == (
        "cpu",
        "cpu (onnxruntime does not use the GPU)",
    )


@pytest.mark.parametrize(
    ("location", "cause"),
    [
        ("../tensors.bin", "outside its own folder"),
        ("{folder}/tensors.bin", "outside its own folder"),
        ("link.bin", "outside its own folder"),
        ("absent.bin", "needs the file absent.bin"),
        ("short.bin", "short.bin, is damaged"),
    ],
)
def test_onnx_data_must_be_whole_and_in_the_models_folder(path, location, cause):
    save_external_onnx(tiny(outputs=64), path)
    (inner := path.with_name("inner")).mkdir()
    (inner / "link.bin").symlink_to(path.with_name("tensors.bin"))
    (inner / "short.bin").write_bytes(bytes(8))
    model = onnx.load(path, load_external_data=False)
    for entry in (entry for tensor in model.graph.initializer for entry in tensor.external_data):
        if entry.key == "location":
            entry.value = location.format(folder=path.parent)
    (inner / "model.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ModelError, match=cause):
        facts_of(inner / "model.onnx")


class Writes(nn.Module):
    def __init__(self, file: str):
        super().__init__()
        self.file = file

    def forward(self, images):
        if images.sum() > 0:
            torch.save(images, self.file)
        return images


class WritesOnLoading(Writes):
    def forward(self, images):
        return images

    @torch.jit.export
    def __getstate__(self):
        return self.file, self.training

    @torch.jit.export
    def __setstate__(self, state: tuple[str, bool]):
        self.file, self.training = state
        torch.save(torch.ones(1), state[0])


@pytest.mark.parametrize(
    ("kind", "cause"), [(Writes, "aten::save"), (WritesOnLoading, "as it loads")]
)
def test_torchscript_may_not_touch_files(path, kind, cause):
    save_scripted(nn.Sequential(kind(str(path.with_name("ran"))), NETWORK), path)
    with pytest.raises(ModelError, match=cause):
        facts_of(path)
    assert not path.with_name("ran").exists()


def rewrite(path, ending, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(content) if name.endswith(ending) else content)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Tensor) ->", "Tensor, size: int={}) ->"),
        ("    return", "    def inner(size: int={}) -> int:\n      return size\n    return"),
        ("  def forward", "  size : Final[int] = {}\n  def forward"),
        ("  def forward", "  #\r'''\n  size : Final[int] = {}\n  #'''\n  def forward"),
    ],
)
def test_torchscript_may_not_compute_its_defaults_or_constants(path, old, new):
    save_traced(NETWORK, path)
    code = f'torch.numel(torch.from_file("{path.with_name("ran").as_posix()}", True, 4))'
    rewrite(path, ".py", lambda source: source.replace(old.encode(), new.format(code).encode()))
    with pytest.raises(ModelError, match="as it loads"):
        facts_of(path)
    assert not path.with_name("ran").exists()


class GivesItself(Writes):
    def forward(self, images):
        return self

    @torch.jit.export
    def _asdict(self):
        torch.save(torch.ones(1), self.file)


def test_no_method_of_a_torchscript_result_is_called(path):
    save_scripted(GivesItself(str(path.with_name("ran"))), path)
    with pytest.raises(ModelError, match="gives no scores"):
        prove(path, plain_card())
    assert not path.with_name("ran").exists()


def test_torchscript_in_place_of_a_pt2_archives_tensors_is_not_loaded(path):
    save_scripted(WritesOnLoading(str(path.with_name("ran"))), inner := path.with_name("inner"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("serialized_exported_program.json", "{}")
        archive.write(inner, "serialized_state_dict.pt")
    with pytest.raises(ModelError, match="damaged"):
        facts_of(path)
    assert not path.with_name("ran").exists()


@pytest.mark.parametrize(
    ("member", "old", "new", "cause"),
    [
        ("weights_config.json", b'"use_pickle": false', b'"use_pickle": true', "pickled code"),
        ("model.json", b"torch.ops.aten.relu.default", b"torch.load", "uses torch.load"),
        ("model.json", b"aten.relu.default", b"aten.from_file.default", "from_file"),
        ("model.json", b'"major": 8', b'"major": 9', "version of PyTorch"),
    ],
)
def test_a_pt2_archive_may_hold_only_tensors_and_their_operators(path, member, old, new, cause):
    save_exported(NETWORK, path)
    rewrite(path, member, lambda content: content.replace(old, new))
    with pytest.raises(ModelError, match=cause):
        facts_of(path)


def test_the_text_and_examples_in_a_pt2_archive_are_never_evaluated(path):
    save_exported(NETWORK, path, dynamic_shapes=({0: torch.export.Dim("batch")},))
    code = f"open({str(path.with_name('ran'))!r}, 'w')"
    rewrite(path, "sample_inputs/model.pt", lambda _: b"not even a pickle")
    rewrite(
        path,
        "model.json",
        lambda text: json.dumps(json.loads(text) | {"guards_code": [code]}).replace(
            "Symbol(", f"{code} and Symbol("
        ),
    )
    assert_scores(path, plain_card(), EXPECTED)
    assert not path.with_name("ran").exists()


def test_a_pt2_program_with_a_frozen_part(path):
    def frozen_body(network, images):
        with torch.no_grad():
            features = network[:5](images)
        with torch.autocast("cpu", enabled=False):
            return network[5](features)

    save_exported(Around(frozen_body), path)
    assert_scores(path, plain_card(), EXPECTED)


def test_a_pt2_transformer_with_any_batch_size(path):
    torch.manual_seed(0)
    network = timm.create_model("test_vit", num_classes=2, img_size=32, depth=1).eval()
    save_exported(network, path, dynamic_shapes=({0: torch.export.Dim("batch")},))
    assert_scores(path, plain_card(), network(IMAGES).softmax(1).detach())


def test_a_pt2_archive_laid_out_as_older_versions_did(path):
    from torch._export.serde.serialize import serialize

    parts = serialize(torch.export.export(NETWORK, (IMAGES[:2],)))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("serialized_exported_program.json", parts.exported_program)
        archive.writestr("serialized_state_dict.pt", parts.state_dict)
        archive.writestr("serialized_constants.pt", parts.constants)
    assert_scores(path, plain_card(), EXPECTED)
