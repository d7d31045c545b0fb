"""The optional generator: a diffusion model in a local diffusers folder, guided by text."""

from collections.abc import Iterator
from itertools import count

import torch
from torch import Tensor

from overread.domain.errors import InputError
from overread.explain.checks import Goal
from overread.explain.filters import in_the_colours_of, resized
from overread.explain.regions import feathered
from overread.jobs.explain_orders import TextEdit

_STEPS, _GUIDANCE = 30, 7.5
_MILDEST, _FURTHER = 0.4, 0.15


class TextEditor:
    def __init__(self, edit: TextEdit, device: torch.device) -> None:
        import diffusers

        self._prompt = edit.prompt
        try:
            # No code from the folder is run, and no pickled weights are read.
            self._pipeline = diffusers.StableDiffusionInpaintPipeline.from_pretrained(
                edit.folder,
                local_files_only=True,
                use_safetensors=True,
                safety_checker=None,
                requires_safety_checker=False,
            ).to(device)
        except (OSError, ValueError, TypeError, KeyError, AttributeError, RuntimeError) as error:
            raise InputError(
                f"{edit.folder} does not load as a Stable Diffusion pipeline "
                f"({str(error).partition(chr(10))[0]}). It needs safetensors weights, and no code "
                "of its own."
            ) from error
        self._pipeline.set_progress_bar_config(disable=True)

    def edits(self, goal: Goal) -> Iterator[Tensor]:
        """Ever stronger. What the autoencoder alone would change is taken off again."""
        pipeline, image = self._pipeline, goal.image
        size = [pipeline.unet.config.sample_size * pipeline.vae_scale_factor] * 2
        given = resized(image, size).expand(-1, 3, -1, -1)
        with torch.no_grad():
            unchanged = pipeline.vae(2 * given - 1).sample / 2 + 0.5
        for strength in count():
            drawn = pipeline(
                prompt=self._prompt,
                image=given,
                mask_image=resized(goal.region, size),
                strength=min(1.0, _MILDEST + _FURTHER * strength),
                num_inference_steps=_STEPS,
                guidance_scale=_GUIDANCE,
                generator=torch.Generator().manual_seed(strength),
                output_type="pt",
            ).images
            change = resized(drawn.to(image) - unchanged.clamp(0, 1), image.shape[2:])
            change = in_the_colours_of(image, change)
            yield (image + feathered(goal.region) * change).clamp(0, 1)
