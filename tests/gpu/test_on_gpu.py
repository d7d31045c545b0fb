import numpy as np
import pytest
import torch
import torchvision

from overread.demo.phantom_files import write_phantom
from overread.domain import catalogue
from overread.domain.plan import CLEAN, Condition
from overread.imaging.read import Reader
from overread.imaging.survey import source_of_file
from overread.inference.devices import available_devices, choose_device
from overread.inference.scorer import Scorer, open_scorer
from overread.inference.volumes import prepared_volume
from overread.shifts.apply import SHIFTS, apply_shift
from overread_models.card import InputSpec
from support.builders import card
from support.networks import IMAGES, SAVERS, plain_card, settled

GPU = available_devices()[0].type
pytestmark = [pytest.mark.gpu, pytest.mark.skipif(GPU == "cpu", reason="There is no GPU.")]


@pytest.fixture(scope="module")
def ct_volume(tmp_path_factory):
    with Reader() as reader:
        return source_of_file(reader, write_phantom("ct", tmp_path_factory.mktemp("ct")))[0]


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("name", SHIFTS)
def test_a_shift_stays_on_the_gpu_and_matches_the_cpu(name, channels):
    images = torch.rand(4, channels, 96, 128, generator=torch.Generator().manual_seed(0))
    for level in catalogue.shift(name).levels:
        condition = Condition(shift=name, level=level)
        on_gpu = apply_shift(images.to(choose_device(GPU)), condition, 0, "abcd")
        assert on_gpu.device.type == GPU
        # On average, because JPEG and the thresholds may round a few values the other way.
        assert (on_gpu.cpu() - apply_shift(images, condition, 0, "abcd")).abs().mean() < 1e-4


@pytest.mark.parametrize("name", [*catalogue.shifts(), *catalogue.scenarios()])
def test_a_whole_ct_volume_is_shifted_on_the_gpu_as_on_the_cpu(name, ct_volume):
    conditions = [Condition(shift=name, level=at) for at in catalogue.shift(name).levels]
    spec = InputSpec(size=(8, 64, 80), intensity="hu", window=[[40, 80], [80, 200], [40, 400]])
    with Reader() as reader:
        whole = prepared_volume(reader, ct_volume, spec, conditions)
    volume, around = whole.pixels, [whole.surroundings]
    for condition in conditions:
        on_cpu, on_gpu = (
            apply_shift(at, condition, 0, "a", around)
            for at in (volume, volume.to(choose_device(GPU)))
        )
        assert on_gpu.device.type == GPU
        assert (on_gpu.cpu() - on_cpu).abs().mean() < 1e-4


def test_an_audit_finds_the_same_on_both(session):
    request = {"model": "disc", "data": "site", "shift": ["gaussian_noise", "rotation", "jpeg"]}
    on_cpu, on_gpu = (session.run("audit", device=at, **request) for at in ("cpu", GPU))
    assert on_gpu["provenance"]["devices"][0].startswith(GPU)
    assert on_gpu["findings"]
    assert [at["verdict"] for at in on_gpu["cells"]] == [at["verdict"] for at in on_cpu["cells"]]


@pytest.mark.parametrize("form", SAVERS)
def test_every_format_scores_as_on_the_cpu_and_names_its_device(tmp_path, form):
    network = settled(torchvision.models.resnet18(num_classes=2))
    expected = network(IMAGES).softmax(1).numpy()
    SAVERS[form](network, tmp_path / "model")
    scorer = open_scorer(tmp_path / "model", plain_card(), GPU)
    scores = scorer.score(IMAGES, [""] * len(IMAGES), CLEAN, 0)
    assert np.abs(scores - expected).max() < 1e-4
    assert scorer.device_name.startswith("cpu (onnxruntime" if "onnx" in form else GPU)


@pytest.mark.parametrize("name", ["resnet18", "densenet121"])
def test_a_fused_network_scores_on_the_gpu_as_the_plain_one_on_the_cpu(tmp_path, name):
    network = settled(torchvision.models.get_model(name, num_classes=2))
    SAVERS["state dict"](network, tmp_path / "model")
    scorer = open_scorer(tmp_path / "model", card(architecture=name), GPU, accelerate=True)
    scores = scorer.score(IMAGES, [""] * len(IMAGES), CLEAN, 0)
    assert np.abs(scores - network(IMAGES).softmax(1).numpy()).max() < 1e-4
    assert scorer.acceleration.startswith("batch norm fused")
    placed = {(each.device.type, each.dtype) for each in scorer.module.parameters()}
    assert placed == {(GPU, torch.float32)}


@pytest.mark.skipif(GPU != "cuda", reason="Only CUDA can be given a memory allowance.")
@pytest.mark.parametrize(("megabytes", "ends_on"), [(250, "cuda"), (10, "cpu, after cuda")])
def test_out_of_memory_halves_the_batch_then_falls_back_and_says_so(megabytes, ends_on):
    network, model = torchvision.models.resnet18(num_classes=2).eval(), card(input={"size": 224})
    images, hashes = torch.rand(128, 1, 224, 224), [""] * 128
    expected = Scorer(network, model, torch.device("cpu")).score(images, hashes, CLEAN, 0)
    scorer = Scorer(network, model, choose_device("cuda"))
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(megabytes * 1e6 / torch.cuda.mem_get_info()[1])
    try:
        scores = scorer.score(images, hashes, CLEAN, 0)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert scorer.batch_size < 128
    assert scorer.device_name.startswith(ends_on)
    assert np.abs(scores - expected).max() < 1e-4
