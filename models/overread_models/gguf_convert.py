"""Converting SmolLM2, a Llama with a byte-pair vocabulary, from safetensors to a Q8_0 GGUF."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np
from numpy.typing import NDArray

from overread_models.errors import ModelError

Weights = NDArray[np.float32]

_Q8_0 = gguf.GGMLQuantizationType.Q8_0
_F32 = gguf.GGMLQuantizationType.F32


def convert_to_gguf(source: Path, target: Path, title: str) -> Iterator[float]:
    """Write `target` from the folder `source` a tensor at a time, yielding the fraction done."""
    config = _read_json(source / "config.json")
    if config.get("model_type") != "llama" or config.get("rope_scaling"):
        raise ModelError(f"{title} is not a plain Llama model. Install a ready-made GGUF of it.")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    try:
        writer.add_name(title)
        _describe_architecture(writer, config)
        _describe_vocabulary(writer, source, config)
        with (source / "model.safetensors").open("rb") as file:
            tensors = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            tensors.pop("__metadata__", None)
            data_start = file.tell()
            for name, entry in tensors.items():
                _declare(writer, names.get_name(name, (".weight",)), name, entry["shape"])
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_ti_data_to_file()
            for done, (name, entry) in enumerate(tensors.items(), 1):
                weights = _read_tensor(file, data_start, entry)
                if (projection := name.split(".")[-2]) in heads:
                    weights = _pair_rotary_rows(weights, heads[projection])
                writer.write_tensor_data(gguf.quantize(weights, _storage(entry["shape"])))
                yield done / len(tensors)
    finally:
        writer.close()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _describe_architecture(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_vocabulary(writer: gguf.GGUFWriter, source: Path, config: dict[str, Any]) -> None:
    tokenizer = _read_json(source / "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    # Names llama.cpp's rule for splitting text before merging: each digit stands alone.
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(source / "tokenizer_config.json")["chat_template"])


def _storage(shape: list[int]) -> gguf.GGMLQuantizationType:
    return _Q8_0 if len(shape) == 2 else _F32


def _declare(writer: gguf.GGUFWriter, gguf_name: str | None, name: str, shape: list[int]) -> None:
    if gguf_name is None:
        raise ModelError(f"The tensor {name} has no place in a Llama. Install a ready-made GGUF.")
    size = math.prod(gguf.quant_shape_to_byte_shape(shape, _storage(shape)))
    writer.add_tensor_info(gguf_name, shape, np.dtype(np.float32), size, _storage(shape))


def _read_tensor(file: BinaryIO, data_start: int, entry: dict[str, Any]) -> Weights:
    if entry["dtype"] != "BF16":
        raise ModelError(f"{entry['dtype']} weights are not converted. Install a ready-made GGUF.")
    start, end = entry["data_offsets"]
    file.seek(data_start + start)
    # NumPy has no bfloat16, which is the upper half of a float32.
    upper_halves = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32)
    return (upper_halves << 16).view(np.float32).reshape(entry["shape"])


def _pair_rotary_rows(weights: Weights, heads: int) -> Weights:
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    rows = np.arange(len(weights)).reshape(heads, 2, -1)
    return weights[rows.transpose(0, 2, 1).ravel()]
