"""SmolVLM as a GGUF and its projector, converted once per user from its makers' safetensors."""

import json
import shutil
from importlib.util import find_spec

import gguf
import platformdirs
import pytest
from safetensors.torch import load_file, save_file

from overread_models import hub
from overread_models.gguf_convert import convert_to_gguf

REPOSITORY = "HuggingFaceTB/SmolVLM-256M-Instruct"
REVISION = "d039ab0d4b9311b617e8ffec1d06c8464364aeb3"
SOURCES = {
    "config.json": (7353, "b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52"),
    "tokenizer.json": (3548256, "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a"),
    "tokenizer_config.json": (
        28336,
        "8a68fb58021bc3df79d70f3d5fa79d2e709083872be1f6965cc9bcd12f3ba66a",
    ),
    "model.safetensors": (
        513028808,
        "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
    ),
}


def small_vision_model():
    """Skips the test where it cannot be had."""
    if find_spec("llama_cpp") is None:
        pytest.skip("llama-cpp-python is not installed.")
    folder = platformdirs.user_cache_path("overread-tests") / "vision"
    model, projector = folder / "SmolVLM-256M.gguf", folder / "mmproj.gguf"
    if not projector.exists():
        source = folder / "source"
        shutil.rmtree(source, ignore_errors=True)
        source.mkdir(parents=True)
        try:
            for name, (size, sha256) in SOURCES.items():
                wanted = hub.SourceFile(name=name, size=size, sha256=sha256)
                list(hub.download(REPOSITORY, REVISION, wanted, source / name))
        except hub.DownloadFailed as error:
            pytest.skip(f"SmolVLM cannot be downloaded: {error}")
        config = json.loads((source / "config.json").read_text())
        tensors = load_file(source / "model.safetensors")
        _write_projector(config, tensors, source / projector.name)
        _write_text_model(config, tensors, source, model)
        (source / projector.name).replace(projector)
        shutil.rmtree(source)
    return model, projector


def _write_text_model(config, tensors, source, target):
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]
    vocabulary["vocab"] |= {at["content"]: at["id"] for at in tokenizer["added_tokens"]}
    vocabulary["merges"] = [" ".join(pair) for pair in vocabulary["merges"]]
    text = config["text_config"] | {"eos_token_id": vocabulary["vocab"]["<end_of_utterance>"]}
    (source / "tokenizer.json").write_text(json.dumps(tokenizer))
    (source / "config.json").write_text(json.dumps(text))
    own = {
        name.replace("text_model.", ""): weights.clone()
        for name, weights in tensors.items()
        if "text_model" in name or "lm_head" in name
    }
    (source / "model.safetensors").unlink()
    save_file(own, source / "model.safetensors")
    list(convert_to_gguf(source, target, "SmolVLM-256M-Instruct"))


def _write_projector(config, tensors, target):
    vision, writer = config["vision_config"], gguf.GGUFWriter(target, "clip")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for name, weights in tensors.items():
        if "vision_model" in name or "connector" in name:
            is_matrix = weights.ndim == 2 and "embeddings" not in name
            values = weights.half() if is_matrix else weights.float()
            writer.add_tensor(names.get_name(name, (".weight", ".bias")), values.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
