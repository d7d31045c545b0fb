"""Maps of what speaks for a label (up to 1) and against it (down to -1)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from overread.explain.filters import blurred, smoothed
from overread.explain.judge import Judge

_FEWEST_CONVOLUTIONS = 3
_PATCHES_A_SIDE = 7
_PATCH_SHARE = 0.25


def grad_cams(judge: Judge, image: Tensor, labels: Sequence[str]) -> list[Tensor] | None:
    """Selvaraju and others, 2017, on the last map before the head, and at its size. None where
    there is no such map to listen to: in a compiled graph, or a transformer."""
    if not judge.has_gradients or not labels:
        return None
    maps: list[Tensor] = []
    convolutions: list[nn.Module] = []

    def listen(layer: nn.Module, _: object, output: object) -> None:
        is_map = isinstance(output, Tensor) and output.ndim == 4 and min(output.shape[2:]) > 1
        if isinstance(layer, nn.Conv2d):
            convolutions.append(layer)
        # VGG's adaptive pooling can enlarge a coarse map.
        is_map &= not isinstance(layer, nn.AdaptiveAvgPool2d)
        if is_map and isinstance(output, Tensor) and _is_like(output, image):
            maps.append(output)

    layers = judge.plain.module.modules()
    own = (at for at in layers if not isinstance(at, torch.jit.ScriptModule))
    hooks = [layer.register_forward_hook(listen) for layer in own]
    traced, found = image.clone().requires_grad_(), []
    try:
        for label in labels:
            lead = judge.traced_leads(traced, label)
            if len(convolutions) < _FEWEST_CONVOLUTIONS or not maps:
                return None
            (slope,) = torch.autograd.grad(lead.sum(), maps[-1])
            weighed = (slope.mean(dim=(2, 3), keepdim=True) * maps[-1].detach()).sum(1, True)
            weighed = weighed.mT if judge.card.loading.transposed else weighed
            found.append(_scaled(weighed.to(image.device)))
            maps.clear()
            convolutions.clear()
    finally:
        for hook in hooks:
            hook.remove()
    return found


def occlusions(judge: Judge, image: Tensor, labels: Sequence[str]) -> list[Tensor]:
    """How much each patch's loss lowers the label's lead. A patch is filled from its surroundings
    and has soft edges, since a model reacts to a grey square for its own sake."""
    covers = _covers(image)
    reach = _PATCH_SHARE * max(image.shape[2:]) / 2
    hidden = []
    for cover in covers.split(1):
        fill = blurred(image * (1 - cover), reach) / blurred(1 - cover, reach).clamp(min=1e-3)
        hidden.append(image.lerp(fill.clamp(0, 1), cover))
    scores = judge.scores(torch.cat([image, *hidden]))
    found = []
    for label in labels:
        leads = image.new_tensor(judge.leads(scores, label))
        drops = (leads[0] - leads[1:]).view(-1, 1, 1, 1)
        found.append(_scaled(smoothed((drops * covers).sum(0, True) / covers.sum(0, True), 6)))
    return found


def _is_like(layer_map: Tensor, image: Tensor) -> bool:
    """A transformer's tokens may have four axes too, with the channels last."""
    ratios = [max(at.shape[2:]) / min(at.shape[2:]) for at in (layer_map, image)]
    return layer_map.requires_grad and ratios[0] < 1.5 * ratios[1]


def _covers(image: Tensor) -> Tensor:
    centres = torch.linspace(_PATCH_SHARE / 2, 1 - _PATCH_SHARE / 2, _PATCHES_A_SIDE)[:, None]
    down, across = (
        ((torch.arange(side) + 0.5) / side - centres).abs() <= _PATCH_SHARE / 2
        for side in image.shape[2:]
    )
    squares = down[:, None, :, None] & across[None, :, None, :]
    return smoothed(squares.flatten(0, 1)[:, None].to(image), 4)


def _scaled(amounts: Tensor) -> Tensor:
    return amounts / amounts.abs().max().clamp(min=1e-12)
