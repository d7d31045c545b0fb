"""Sentences as unit vectors, by a small ONNX network. Only for workers."""

import hashlib
import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from overread.domain.errors import InputError
from overread.domain.record import Floats
from overread.language.errors import LanguageModelUnavailable
from overread.store.files import write_whole
from overread.store.workspace import user_folder
from overread_models.embedder_files import FOLDER, NETWORK, TOKENIZER

_LONGEST, _BATCH = 96, 32
_WORTH_KEEPING = 100
"""So many texts at once are the product's own examples, and never what a user typed."""


class Embedder:
    def __init__(self, folder: Path) -> None:
        # A model pack may be read-only.
        self._cache = folder if os.access(folder, os.W_OK) else user_folder() / f"{FOLDER}-cache"
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            self._network = onnxruntime.InferenceSession(
                folder / NETWORK, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Both libraries raise bare exceptions.
            raise LanguageModelUnavailable(
                f"The embedder in {folder} will not load. Delete that folder, and run "
                "`overread assistant install embedder`."
            ) from error
        self._tokenizer.enable_truncation(_LONGEST)
        self._tokenizer.enable_padding()

    def __call__(self, texts: Sequence[str]) -> Floats:
        if len(texts) < _WORTH_KEEPING:
            return self._embed(texts)
        digest = hashlib.sha256(repr(list(texts)).encode()).hexdigest()
        kept = self._cache / f"{digest[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(kept))
        np.save(stream := io.BytesIO(), vectors := self._embed(texts))
        with suppress(InputError):
            write_whole(kept, stream.getvalue())
        return vectors

    def _embed(self, texts: Sequence[str]) -> Floats:
        order, rows = np.argsort([len(text) for text in texts], kind="stable"), []
        for start in range(0, len(texts), _BATCH):
            encoded = self._tokenizer.encode_batch([texts[at] for at in order[start:][:_BATCH]])
            ids = np.array([each.ids for each in encoded], np.int64)
            mask = np.array([each.attention_mask for each in encoded], np.int64)
            given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            rows.append((self._network.run(None, given)[0] * mask[..., None]).sum(axis=1))
        vectors = np.concatenate(rows)[np.argsort(order)]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)
