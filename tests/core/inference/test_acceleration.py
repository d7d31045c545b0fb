import pytest
import timm
import torch
import torchvision
from torch import nn

from overread.inference.acceleration import accelerated

IMAGES = torch.rand(5, 3, 64, 64, generator=torch.Generator().manual_seed(0))


def with_learned_norms(network):
    torch.manual_seed(0)
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            for values in (layer.running_var, layer.running_mean, layer.weight, layer.bias):
                values.data.uniform_(0.5, 1.5)
    return network.eval()


def norms_in(network):
    return sum(isinstance(layer, nn.BatchNorm2d) for layer in network.modules())


class Forked(nn.Module):
    """The first convolution's output also goes round its norm."""

    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Conv2d(3, 4, 3), nn.Conv2d(4, 4, 3)
        self.first_norm, self.second_norm = nn.BatchNorm2d(4), nn.BatchNorm2d(4)

    def forward(self, images):
        made = self.first(images)
        return self.second_norm(self.second(self.first_norm(made) + made)).mean(dim=(2, 3))


@pytest.mark.parametrize("on_cpu", [True, False])
@pytest.mark.parametrize(
    ("build", "norms_left"),
    [
        (torchvision.models.resnet18, 0),
        (lambda: timm.create_model("test_efficientnet"), 0),
        (Forked, 1),
    ],
)
def test_the_outputs_stay_and_the_original_is_untouched(build, norms_left, on_cpu):
    network = with_learned_norms(build())
    norms = norms_in(network)
    faster, done = accelerated(network, IMAGES[:2], on_cpu=on_cpu)
    assert done == ("float32, compiled by ONNX Runtime" if on_cpu else "batch norm fused")
    assert (norms_in(faster), norms_in(network)) == (0 if on_cpu else norms_left, norms)
    assert not any(layer.training for layer in network.modules())
    with torch.no_grad():
        expected, got = network(IMAGES[2:]), faster(IMAGES[2:])
    assert got.dtype == torch.float32
    assert (got - expected).abs().max() < 1e-5 * expected.abs().max()


def test_a_network_that_would_change_is_left_alone_and_says_so():
    class Peeking(Forked):
        def forward(self, images):
            return super().forward(images) + self.second.weight.sum()

    network = with_learned_norms(Peeking())
    assert accelerated(network, IMAGES, on_cpu=False) == (
        network,
        "not accelerated, as no faster copy gave the same outputs",
    )


def test_a_network_that_cannot_be_exported_is_fused_instead():
    class Spectral(Forked):
        def forward(self, images):
            return torch.fft.fft(super().forward(images)).abs()

    assert accelerated(with_learned_norms(Spectral()), IMAGES, on_cpu=True)[1] == "batch norm fused"
