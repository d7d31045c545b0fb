"""Which files make up the model that a path names, and packing them into one."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

from overread_models.containers import (
    Archive,
    Container,
    Folder,
    inside,
    open_archive,
    read_file,
    write_archive,
)
from overread_models.errors import ModelError
from overread_models.formats import format_of

_SUFFIXES = (".pt", ".pth", ".ckpt", ".bin", ".safetensors", ".ts", ".pt2", ".onnx", ".pth.tar")
_METADATA = "configs/metadata.json"
_CONFIGS = (_METADATA, *(f"configs/inference.{suffix}" for suffix in ("json", "yaml", "yml")))
# A graph says how it computes, which tensors alone do not.
_BUNDLE_MODELS = ("models/model.ts", "models/model.onnx", "models/model.pt")


@dataclass(frozen=True)
class ModelFiles:
    container: Container
    main: str
    content: bytes
    configs: tuple[str, ...] = ()
    """A MONAI bundle's."""

    def beside(self, name: str) -> str:
        return posixpath.join(posixpath.dirname(self.main), inside(name))

    def read_beside(self, name: str) -> bytes:
        return self.container.read(self.beside(name))


def find_model(path: Path) -> ModelFiles:
    if path.is_dir():
        return _search(Folder(path))
    content = read_file(path)
    if format_of(content, path.name) == "archive":
        return _search(Archive(open_archive(content)))
    return ModelFiles(Folder(path.parent), path.name, content)


def as_one_file(path: Path, folder: Path) -> Path:
    """The file itself if it needs no other, or else an archive written in the folder."""
    files = find_model(path)
    needed = list(files.configs)
    if format_of(files.content, files.main) == "onnx":
        from overread_models.onnx_graphs import external_files, parse_onnx

        needed += [files.beside(name) for name in external_files(parse_onnx(files.content))]
    if not path.is_dir() and (not needed or isinstance(files.container, Archive)):
        return path
    members = {name: files.container.read(name) for name in needed}
    # Under a suffix that will be found again, whatever it was called.
    main = files.main if files.main.lower().endswith(_SUFFIXES) else f"{files.main}.onnx"
    packed = folder / "model.zip"
    try:
        write_archive(packed, members | {main: files.content})
    except OSError as error:
        raise ModelError(
            f"{packed} could not be written: {error.strerror}. Check the free space."
        ) from error
    return packed


def _search(container: Container) -> ModelFiles:
    names = container.names()
    models = [name for name in names if name.lower().endswith(_SUFFIXES)]
    roots = [name.removesuffix(_METADATA) for name in names if f"/{name}".endswith(f"/{_METADATA}")]
    configs: tuple[str, ...] = ()
    if len(roots) == 1:
        configs = tuple(roots[0] + name for name in _CONFIGS if roots[0] + name in names)
        models = [roots[0] + at for at in _BUNDLE_MODELS if roots[0] + at in names][:1] or models
    elif len(graphs := [name for name in models if name.lower().endswith(".onnx")]) == 1:
        # Its external data, which it names, may be called like a checkpoint.
        graph = container.read(graphs[0])
        models = [
            at for at in models if at in graphs or posixpath.basename(at).encode() not in graph
        ]
    if not models:
        raise ModelError(
            "The bundle has no models/model.pt. Download it with its weights."
            if configs
            else "No model file is in this folder or archive. Choose the model's own file."
        )
    if len(models) > 1:
        raise ModelError(
            f"There are {len(models)} model files here, such as {models[0]} and {models[1]}. "
            "Choose one of them, after unpacking if this is an archive."
        )
    return ModelFiles(container, models[0], container.read(models[0]), configs)
