from typing import Literal

from overread.domain.record import Record


class Trial(Record):
    """One part of the self-test."""

    name: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str

    def __str__(self) -> str:
        shown = "FAILED" if self.outcome == "failed" else self.outcome
        return f"{shown:<8}{self.name}: {self.detail}"


class Gpus(Record):
    """What each library sees. Either can see a GPU that the other does not."""

    torch: tuple[str, ...]
    torch_built_for: str | None
    """Such as "CUDA 13.0"; None for a build that knows only processors."""
    llama_cpp: bool | None = None
    """None if it is not installed, or will not start."""
    llama_cpp_features: tuple[str, ...] = ()

    def __str__(self) -> str:
        built = f"for {self.torch_built_for}" if self.torch_built_for else "without CUDA"
        torch = f"torch sees {', '.join(self.torch) or 'no GPU'} (built {built})"
        if self.llama_cpp is None:
            return f"{torch}; llama.cpp is not available"
        cuda = "with" if "CUDA" in self.llama_cpp_features else "without"
        return f"{torch}; llama.cpp sees {'a' if self.llama_cpp else 'no'} GPU (built {cuda} CUDA)"
