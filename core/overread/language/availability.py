"""Whether a language model can run, for processes that must never import llama.cpp."""

from importlib.util import find_spec

INSTALL_RUNTIME = "Install it with `pip install llama-cpp-python`, which needs a C++ compiler."


def missing_runtime() -> str | None:
    """What is lacking to run a language model, and the remedy; None when nothing is."""
    if find_spec("llama_cpp") is None:
        return f"llama-cpp-python, which runs language models, is not installed. {INSTALL_RUNTIME}"
    return None
