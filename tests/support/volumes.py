"""Made-up volumes, and a small 3-D network."""

import torch
from torch import nn

from support.networks import plain_card, settled

SHAPE = (6, 12, 16)
"""All sides differ, so that exchanged axes show."""
VOLUMES = torch.rand(7, 1, *SHAPE, generator=torch.Generator().manual_seed(1)).cumsum(2) / 6
VOLUMES = (VOLUMES * torch.linspace(0.5, 1.8, 7).view(-1, 1, 1, 1, 1)).clamp(0, 1)


def tiny_3d():
    torch.manual_seed(0)
    body = (nn.Conv3d(1, 4, 3), nn.BatchNorm3d(4), nn.ReLU(), nn.AdaptiveAvgPool3d(2))
    return settled(nn.Sequential(*body, nn.Flatten(), nn.Linear(32, 2)), VOLUMES)


def volume_card(architecture="", **spec):
    return plain_card(architecture=architecture, input={"size": SHAPE, "channels": 1} | spec)
