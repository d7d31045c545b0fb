"""A GGUF model that also sees, through llama.cpp's multimodal library. Only for workers."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from overread.language.errors import LanguageModelUnavailable, UnusableReply
from overread.language.model import Message
from overread.language.runtime import LlamaModel, usable_threads

_LONGEST_REPLY = 200
_REPEAT = 8
"""So many tokens, said a second time, mean that a greedy model has begun to go round."""


class VisionModel(LlamaModel):
    _remedy = "Install it again, or another model, with `overread vision install`."

    def __init__(self, path: Path, projector: Path) -> None:
        super().__init__(path)
        self._eyes: Any = None
        try:
            self._mtmd = self._import_mtmd()
            self._eyes = self._load_projector(projector)
        except LanguageModelUnavailable:
            self.close()
            raise

    def look(self, pixels: NDArray[np.uint8], question: str) -> Iterator[str]:
        """The reply so far, after each token. The pixels are rows x columns x RGB."""
        marker = self._mtmd.mtmd_default_marker().decode()
        turn = Message("user", marker + question.replace(marker, " ").replace("\0", " "))
        self._read(pixels, self._template.render([turn]))
        reply: list[int] = []
        said: set[tuple[int, ...]] = set()
        while not self._library.llama_vocab_is_eog(self._vocabulary, token := self._likeliest()):
            reply.append(token)
            if len(reply) > _LONGEST_REPLY or tuple(reply[-_REPEAT:]) in said:
                yield f"{self._text(reply[:-_REPEAT]).strip()} [cut short]"
                return
            said.add(tuple(reply[-_REPEAT:]))
            yield self._text(reply).strip()
            self._llama.eval([token])

    def close(self) -> None:
        if self._eyes:
            self._mtmd.mtmd_free(self._eyes)
            self._eyes = None
        super().close()

    def _read(self, pixels: NDArray[np.uint8], prompt: str) -> None:
        mtmd, llama, text = self._mtmd, self._llama, prompt.encode()
        self._library.llama_memory_clear(self._library.llama_get_memory(llama.ctx), True)
        opens_itself = llama.tokenize(text, add_bos=False, special=True)[0] == llama.token_bos()
        given = mtmd.mtmd_input_text(text, len(text), not opens_itself, True)
        data = (ctypes.c_uint8 * pixels.size).from_buffer_copy(pixels.tobytes())
        position = self._library.llama_pos(0)
        with ExitStack() as freeing:
            bitmap = mtmd.mtmd_bitmap_init(pixels.shape[1], pixels.shape[0], data)
            freeing.callback(mtmd.mtmd_bitmap_free, bitmap)
            chunks = mtmd.mtmd_input_chunks_init()
            freeing.callback(mtmd.mtmd_input_chunks_free, chunks)
            bitmaps = (mtmd.mtmd_bitmap_p_ctypes * 1)(bitmap)
            if mtmd.mtmd_tokenize(
                self._eyes, chunks, ctypes.byref(given), bitmaps, 1
            ) or mtmd.mtmd_helper_eval_chunks(
                self._eyes, llama.ctx, chunks, 0, 0, llama.n_batch, True, ctypes.byref(position)
            ):
                raise UnusableReply(f"{self.name} could not take in this image and question.")
        llama.n_tokens = position.value

    def _likeliest(self) -> int:
        logits = self._library.llama_get_logits_ith(self._llama.ctx, -1)
        return int(np.ctypeslib.as_array(logits, (self._llama.n_vocab(),)).argmax())

    def _import_mtmd(self) -> Any:
        try:
            mtmd = import_module("llama_cpp.mtmd_cpp")
        except (ImportError, OSError, RuntimeError) as error:
            raise LanguageModelUnavailable(
                "This llama.cpp was built without support for images. Install llama-cpp-python "
                "again, without -DLLAVA_BUILD=OFF."
            ) from error
        # Its own log would print the question.
        mtmd.mtmd_helper_log_set(import_module("llama_cpp._logger").llama_log_callback, None)
        return mtmd

    def _load_projector(self, projector: Path) -> Any:
        settings = self._mtmd.mtmd_context_params_default()
        settings.use_gpu, settings.n_threads = self.on_gpu, usable_threads()
        settings.print_timings = settings.warmup = False
        eyes = self._mtmd.mtmd_init_from_file(bytes(projector), self._llama.model, settings)
        if not eyes or not self._mtmd.mtmd_support_vision(eyes):
            raise LanguageModelUnavailable(
                f"{projector.name} is damaged, or is not the image projector of {self.name}. Give "
                "the mmproj file that was published with that model."
            )
        return eyes
