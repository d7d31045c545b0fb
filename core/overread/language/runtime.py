"""A GGUF model run by llama.cpp. Load one only in a worker: native code can crash."""

import ctypes
import json
import math
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from jinja2 import TemplateError

from overread.jobs.threads import share_the_processor
from overread.language.availability import INSTALL_RUNTIME, missing_runtime
from overread.language.chat_template import ChatTemplate
from overread.language.errors import LanguageModelUnavailable, UnusableReply
from overread.language.model import Message
from overread.language.schema import OneOf, ReplySchema, json_schema, read_reply, token_allowance
from overread_models.downloads import check_gguf
from overread_models.errors import ModelError

CONTEXT_TOKENS = 4096
_LONGEST_TOKEN_BYTES = 1024


class LlamaModel:
    """Decodes greedily, and reuses whatever a prompt shares with the start of the last one."""

    _remedy = "Install it again, or another model, with `overread assistant install`."

    def __init__(self, path: Path) -> None:
        self._library = _import_runtime()
        try:
            check_gguf(path)
        except ModelError as error:
            raise LanguageModelUnavailable(str(error)) from error
        self.name = path.stem
        self.on_gpu: bool = self._library.llama_supports_gpu_offload()
        """False also when the model did not fit on the GPU."""
        self._llama = self._load(path)
        self._vocabulary = self._library.llama_model_get_vocab(self._llama.model)
        try:
            self._template = self._read_template()
        except LanguageModelUnavailable:
            self.close()
            raise

    def ask(self, messages: Sequence[Message], schema: ReplySchema) -> dict[str, str]:
        allowance = token_allowance(schema)
        prompt = self._encode(self._template.render(messages), allowance)
        grammar = self._library.LlamaGrammar.from_json_schema(
            json.dumps(json_schema(schema)), verbose=False
        )
        reply = takewhile(
            lambda token: not self._library.llama_vocab_is_eog(self._vocabulary, token),
            islice(self._generate(prompt, grammar), allowance),
        )
        return read_reply(self._text(list(reply)), schema)

    def weigh(self, messages: Sequence[Message], field: str, choice: OneOf) -> dict[str, float]:
        prompt = self._template.render(messages)
        paths = {
            option: self._encode(prompt + json.dumps({field: option})) for option in choice.options
        }
        weights = self._weigh_branches(paths)
        if not all(map(math.isfinite, weights.values())):
            raise UnusableReply("its weights give no numbers, so the file may be damaged")
        return {option: weights[option] for option in choice.options}

    def write(self, messages: Sequence[Message], tokens: int) -> str:
        reply: list[int] = []
        prompt = self._encode(self._template.render(messages), tokens)
        for token in islice(self._generate(prompt), tokens):
            if self._library.llama_vocab_is_eog(self._vocabulary, token):
                break
            reply.append(token)
            if "\n" in self._text(reply).lstrip():
                break
        return self._text(reply).strip().partition("\n")[0]

    def shorten(self, text: str, tokens: int) -> str:
        pieces = self._llama.tokenize(text.encode("utf-8", "replace"), add_bos=False)
        if len(pieces) <= tokens:
            return text
        return self._text(pieces[:tokens]).strip()

    def forget(self) -> None:
        self._llama.reset()

    def close(self) -> None:
        self._llama.close()

    def _encode(self, prompt: str, allowance: int = 1) -> list[int]:
        tokens: list[int] = self._llama.tokenize(prompt.encode(), add_bos=False, special=True)
        bos = self._llama.token_bos()
        if self._library.llama_vocab_get_add_bos(self._vocabulary) and tokens[:1] != [bos]:
            tokens.insert(0, bos)
        if len(tokens) + allowance > CONTEXT_TOKENS:
            raise UnusableReply(f"the question is longer than its {CONTEXT_TOKENS} tokens of room")
        return tokens

    def _generate(self, prompt: list[int], grammar: object = None) -> Iterator[int]:
        try:
            yield from self._llama.generate(prompt, temp=0.0, grammar=grammar)
        except RuntimeError as error:
            raise LanguageModelUnavailable(
                f"llama.cpp failed while running {self.name} ({error}). {self._remedy}"
            ) from error

    def _weigh_branches(self, paths: dict[str, list[int]]) -> dict[str, float]:
        """The model is run only where replies part, so most questions cost a single pass."""
        if len(paths) == 1:
            return dict.fromkeys(paths, 0.0)
        columns = enumerate(zip(*paths.values(), strict=False))
        fork = next((at for at, column in columns if len(set(column)) > 1), None)
        if fork is None:
            raise UnusableReply("its vocabulary cannot tell the options apart")
        branches: dict[int, dict[str, list[int]]] = {}
        for option, path in paths.items():
            branches.setdefault(path[fork], {})[option] = path
        next(self._generate(next(iter(paths.values()))[:fork]))
        all_logits = self._library.llama_get_logits_ith(self._llama.ctx, -1)
        logits = {token: all_logits[token] for token in branches}
        top = max(logits.values())
        total = top + math.log(sum(math.exp(logit - top) for logit in logits.values()))
        return {
            option: logits[token] - total + within
            for token, branch in branches.items()
            for option, within in self._weigh_branches(branch).items()
        }

    def _text(self, tokens: list[int]) -> str:
        # Not Llama.detokenize, which mishandles tokens of more than 32 bytes.
        buffer = ctypes.create_string_buffer(_LONGEST_TOKEN_BYTES)
        text = b""
        for token in tokens:
            size = self._library.llama_token_to_piece(
                self._vocabulary, token, buffer, len(buffer), 0, False
            )
            text += buffer.raw[: max(size, 0)]
        return text.decode("utf-8", "ignore")

    def _load(self, path: Path) -> Any:
        try:
            return self._library.Llama(
                str(path),
                n_ctx=CONTEXT_TOKENS,
                n_gpu_layers=-1 if self.on_gpu else 0,
                n_threads=usable_threads(),
                n_threads_batch=usable_threads(),
                verbose=False,
            )
        except (ValueError, RuntimeError, MemoryError, TemplateError) as error:
            if self.on_gpu:
                self.on_gpu = False
                return self._load(path)
            raise LanguageModelUnavailable(
                f"{path.name} will not load: it is damaged, of a kind that this llama.cpp does "
                f"not know, or too large for the free memory. {self._remedy}"
            ) from error

    def _read_template(self) -> ChatTemplate:
        source = self._llama.metadata.get("tokenizer.chat_template")
        if not source:
            raise LanguageModelUnavailable(
                f"{self.name} has no chat template, so it is not an instruction model. "
                f"{self._remedy}"
            )
        library = self._library
        special = (
            library.LLAMA_TOKEN_ATTR_CONTROL
            | library.LLAMA_TOKEN_ATTR_USER_DEFINED
            | library.LLAMA_TOKEN_ATTR_UNKNOWN
        )
        markers = {
            token: library.llama_vocab_get_text(self._vocabulary, token).decode("utf-8", "replace")
            for token in range(self._llama.n_vocab())
            if library.llama_vocab_get_attr(self._vocabulary, token) & special
        }
        bos, eos = (
            markers.get(at, "") for at in (self._llama.token_bos(), self._llama.token_eos())
        )
        return ChatTemplate(source, markers.values(), bos, eos)


def runtime_facts() -> tuple[bool, tuple[str, ...]]:
    """Whether llama.cpp sees a GPU, and the back ends and instructions that it was built with."""
    library = _import_runtime()
    library.llama_backend_init()
    features = re.findall(r"(\w+) (?::|= 1)", library.llama_print_system_info().decode())
    return bool(library.llama_supports_gpu_offload()), tuple(features)


def _import_runtime() -> ModuleType:
    if lacking := missing_runtime():
        raise LanguageModelUnavailable(lacking)
    share_the_processor()
    try:
        import llama_cpp
    except (ImportError, OSError, RuntimeError) as error:
        raise LanguageModelUnavailable(
            f"llama-cpp-python is installed but will not start ({error}). {INSTALL_RUNTIME}"
        ) from error
    library: ModuleType = llama_cpp
    return library


def usable_threads() -> int:
    """llama.cpp's threads wait for each other, so more of them than real cores slows it."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    logical = usable or 1
    return min(logical, max(4, logical // 2), 16)
