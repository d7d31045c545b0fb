"""On a pipeline with random weights: this shows that one loads and runs, not what it draws."""

import pytest
import torch

from overread import InputError
from overread.explain.checks import Goal
from overread.explain.text_edits import TextEditor
from overread.jobs.explain_orders import TextEdit

diffusers = pytest.importorskip("diffusers", reason="The `editing` extra is not installed.")
transformers = pytest.importorskip("transformers", reason="The `editing` extra is not installed.")


def tiny_pipeline():
    words = {word: at for at, word in enumerate(["<|startoftext|>", "<|endoftext|>", *"no"])}
    text = transformers.CLIPTextConfig(
        vocab_size=4,
        hidden_size=8,
        intermediate_size=8,
        num_attention_heads=1,
        num_hidden_layers=1,
        bos_token_id=0,
        eos_token_id=1,
    )
    small = {"block_out_channels": (8,), "norm_num_groups": 4, "layers_per_block": 1}
    unet = diffusers.UNet2DConditionModel(
        sample_size=8,
        down_block_types=("CrossAttnDownBlock2D",),
        up_block_types=("CrossAttnUpBlock2D",),
        cross_attention_dim=8,
        attention_head_dim=2,
        **small,
    )
    return diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(**small),
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=transformers.CLIPTokenizer(vocab=words, merges=[], model_max_length=8),
        unet=unet,
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    )


def test_a_local_pipeline_edits_only_the_region(tmp_path):
    tiny_pipeline().save_pretrained(tmp_path)
    image, region = torch.full((1, 1, 32, 32), 0.5), torch.zeros(1, 1, 32, 32)
    region[..., :16] = 1
    editor = TextEditor(TextEdit(tmp_path, "no"), torch.device("cpu"))
    change = next(editor.edits(Goal(None, "nodule", "remove", image, region, None))) - image
    assert change.shape == image.shape
    assert change[..., :16].any()
    assert not change[..., 16:].any()


def test_pickled_weights_are_refused(tmp_path):
    tiny_pipeline().save_pretrained(tmp_path)
    (weights,) = (tmp_path / "unet").glob("*.safetensors")
    weights.rename(weights.with_suffix(".bin"))
    with pytest.raises(InputError, match="needs safetensors weights"):
        TextEditor(TextEdit(tmp_path, "no"), torch.device("cpu"))
