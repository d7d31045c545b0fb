"""A variational autoencoder of the site's own images."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from overread.explain.filters import resized

STRIDE = 16
"""The sides of its images are multiples of this."""
_LATENT_CHANNELS = 16
_BATCH_SIZE = 12
_LEARNING_RATE = 3e-3
_PIXEL_ERROR = 0.035
"""The error that the decoder is taken to make, which weighs likeness against the latent's cost."""


def _layer(given: int, made: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(given, made, 3, stride, 1), nn.SiLU())


class Prior(nn.Module):
    """It draws at half the resolution, so it cannot make the fine grain of an attack."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Conv2d(channels, 24, 6, 2, 2),
            nn.SiLU(),
            _layer(24, 48, 2),
            _layer(48, 96, 2),
            nn.Conv2d(96, 2 * _LATENT_CHANNELS, 3, padding=1),
        )
        self.decoder = nn.Sequential(
            _layer(_LATENT_CHANNELS, 96),
            _layer(96, 4 * 48),
            nn.PixelShuffle(2),
            _layer(48, 4 * 24),
            nn.PixelShuffle(2),
            nn.Conv2d(24, 4 * channels, 3, padding=1),
            nn.PixelShuffle(2),
        )

    def encode(self, images: Tensor) -> Tensor:
        return self.posterior(images)[0]

    def posterior(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The latent's mean, and the logarithm of its spread."""
        mean, log_spread = self.encoder((_halved(images) - 0.5) * 4).chunk(2, dim=1)
        return mean * 3, log_spread.clamp(-4, 2) - 2

    def decode(self, latent: Tensor) -> Tensor:
        return self.decoder(latent) / 2 + 0.5  # type: ignore[no-any-return]

    def error(self, images: Tensor) -> float:
        """The mean absolute error with which it draws these images again."""
        with torch.no_grad():
            errors = [(self.decode(self.encode(at)) - _halved(at)).abs() for at in images.split(16)]
        return float(torch.cat(errors).mean())


def fit_prior(prior: Prior, images: Tensor, steps: int) -> Iterator[float]:
    """Yields the share that is done. `images` are bytes, and stay on the CPU."""
    device, chance = next(prior.parameters()).device, torch.Generator().manual_seed(0)
    optimiser = torch.optim.Adam(prior.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, steps, pct_start=0.1)
    for step in range(steps):
        drawn = images[torch.randint(len(images), (_BATCH_SIZE,), generator=chance)]
        batch = _jittered(drawn / 255, chance).to(device)
        mean, log_spread = prior.posterior(batch)
        noise = torch.randn(mean.shape, generator=chance).to(device)
        drawn_again = prior.decode(mean + noise * log_spread.exp())
        misfit = (drawn_again - _halved(batch)).square().sum() / (2 * _PIXEL_ERROR**2)
        cost = (0.5 * (mean.square() + (2 * log_spread).exp() - 1) - log_spread).sum()
        optimiser.zero_grad()
        torch.autograd.backward((misfit + cost) / drawn_again.numel())
        nn.utils.clip_grad_norm_(prior.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        yield (step + 1) / steps


def _halved(images: Tensor) -> Tensor:
    return resized(images, [side // 2 for side in images.shape[2:]])


def _jittered(images: Tensor, chance: torch.Generator) -> Tensor:
    """So that no edge is tied to the latent's grid."""
    top, left = torch.randint(STRIDE, (2,), generator=chance).tolist()
    padded = functional.pad(images, [STRIDE // 2] * 4, mode="replicate")
    return padded[..., top : top + images.shape[2], left : left + images.shape[3]]
