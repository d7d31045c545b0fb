"""The sentence embedder's files, which lie in a folder beside a language model."""

from collections.abc import Iterator
from pathlib import Path

from overread_models import hub
from overread_models.errors import ModelError
from overread_resources import read_toml

FOLDER, NETWORK, TOKENIZER = "embedder", "model.onnx", "tokenizer.json"


def embedder_in(*folders: Path) -> Path | None:
    found = (folder / FOLDER for folder in folders)
    return next(
        (at for at in found if (at / NETWORK).is_file() and (at / TOKENIZER).is_file()), None
    )


def fetch_embedder(folder: Path) -> Iterator[tuple[str, float] | Path]:
    """Yield (message, fraction done), and last its folder. An interrupted download resumes."""
    entry = read_toml("catalogue/embedder.toml")
    try:
        (folder / FOLDER).mkdir(parents=True, exist_ok=True)
        for source in (hub.SourceFile(**at) for at in entry["sources"]):
            target = folder / FOLDER / Path(source.name).name
            if not target.is_file():
                partial = target.with_suffix(".partial")
                for held in hub.download(entry["repository"], entry["revision"], source, partial):
                    yield f"Downloading {entry['title']}", held / source.size
                partial.replace(target)
    except (hub.DownloadFailed, OSError) as error:
        raise ModelError(f"{entry['title']} was not installed: {error}.") from error
    yield folder / FOLDER
