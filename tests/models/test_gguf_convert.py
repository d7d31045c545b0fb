"""The expected tokens and log probabilities come from the tokenizers and transformers libraries,
run in float32 on the original files of SmolLM2-360M-Instruct."""

import json

import gguf
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy.special import log_softmax

from overread_models.errors import ModelError
from overread_models.gguf_convert import convert_to_gguf
from support.language import small_gguf


@pytest.fixture(scope="module")
def llama():
    path = small_gguf()
    from llama_cpp import Llama

    model = Llama(str(path), n_ctx=64, n_threads=1, n_threads_batch=1, verbose=False)
    yield model
    model.close()


def test_text_is_split_as_by_the_original_tokenizer(llama):
    tokens = llama.tokenize("In  2024, 120 kVp; naïve café's X-ray\n\n  ok".encode())
    assert tokens[:12] == [788, 256, 34, 32, 34, 36, 28, 216, 33, 34, 32, 501]
    assert tokens[12:] == [70, 96, 43, 15486, 46494, 37366, 506, 2273, 29, 1484, 8866, 10907]


def test_the_next_token_is_predicted_as_by_the_original_weights(llama):
    from llama_cpp import llama_get_logits_ith

    text = b"The radiologist looked at the chest radiograph of the child and saw an opacity in the"
    llama.eval(llama.tokenize(text + b" left lower"))
    logits = np.ctypeslib.as_array(llama_get_logits_ith(llama.ctx, -1), (llama.n_vocab(),))
    expected = {8349: -1.059, 5377: -1.601, 29268: -1.732, 36452: -2.868, 45871: -3.477}
    assert log_softmax(logits)[list(expected)] == pytest.approx(list(expected.values()), abs=0.3)


def write_tiny_model(folder, **changes):
    config = {
        **{"model_type": "llama", "num_hidden_layers": 1, "hidden_size": 32, "vocab_size": 2},
        **{"num_attention_heads": 8, "num_key_value_heads": 2, "intermediate_size": 32},
        **{"max_position_embeddings": 8, "rms_norm_eps": 1e-5, "rope_theta": 1e4},
        **{"bos_token_id": 0, "eos_token_id": 0, **changes},
    }
    tokenizer = {
        "model": {"vocab": {"a": 1, "<s>": 0}, "merges": ["a a"]},
        "added_tokens": [{"content": "<s>", "special": True}],
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "tokenizer_config.json").write_text(json.dumps({"chat_template": "x"}))
    numbered_rows = torch.arange(32.0)[:, None].repeat(1, 32).bfloat16()
    tensors = {
        f"model.layers.0.self_attn.{name}_proj.weight": numbered_rows[:rows].clone()
        for name, rows in {"q": 32, "k": 8, "v": 8}.items()
    }
    save_file(tensors, folder / "model.safetensors")


def test_query_and_key_rows_are_interleaved_within_each_head(tmp_path):
    write_tiny_model(tmp_path)
    assert list(convert_to_gguf(tmp_path, tmp_path / "tiny.gguf", "Tiny"))[-1] == 1
    reader = gguf.GGUFReader(tmp_path / "tiny.gguf")
    rows = {
        tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type)[:8, 0].round().tolist()
        for tensor in reader.tensors
    }
    assert rows == {
        "blk.0.attn_q.weight": [0, 2, 1, 3, 4, 6, 5, 7],
        "blk.0.attn_k.weight": [0, 2, 1, 3, 4, 6, 5, 7],
        "blk.0.attn_v.weight": [0, 1, 2, 3, 4, 5, 6, 7],
    }
    assert reader.fields["tokenizer.ggml.tokens"].contents() == ["<s>", "a"]
    assert reader.fields["tokenizer.ggml.pre"].contents() == "smollm"


def test_another_architecture_is_refused(tmp_path):
    write_tiny_model(tmp_path, model_type="qwen3")
    with pytest.raises(ModelError, match="not a plain Llama"):
        list(convert_to_gguf(tmp_path, tmp_path / "tiny.gguf", "Tiny"))
