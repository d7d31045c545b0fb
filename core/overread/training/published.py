"""Pretrained weights from huggingface.co. They are downloaded once, and only when asked for."""

from collections.abc import Iterator
from pathlib import Path

import timm

from overread.domain.errors import InputError
from overread.jobs.job import Progress
from overread.jobs.starting_orders import FetchWeights, Published
from overread.training.naming import meant_by
from overread_models import hub
from overread_models.architectures import Architecture

_FILE = "model.safetensors"
# Where timm's name for a torchvision architecture is another.
_IN_TIMM = {
    **{f"efficientnet_v2_{scale}": f"tf_efficientnetv2_{scale}" for scale in "sml"},
    **{f"mobilenet_v3_{scale}": f"mobilenetv3_{scale}_100" for scale in ("small", "large")},
    "mobilenet_v2": "mobilenetv2_100",
    "vit_b_16": "vit_base_patch16_224",
}


def fetch_published(order: FetchWeights) -> Iterator[Published | Progress]:
    repository, architecture = source_of(meant_by(order.architecture), order.repository)
    target = order.folder / f"{repository.replace('/', '--')}.safetensors"
    if not target.is_file():
        try:
            yield from _download(repository, target)
        except (hub.DownloadFailed, OSError) as error:
            raise InputError(
                f"The weights {repository} could not be downloaded: {error}. Check the name, or "
                f"fetch its {_FILE} elsewhere and give that file as --weights."
            ) from error
    yield Published(target, repository, architecture)


def source_of(architecture: Architecture, repository: str | None) -> tuple[str, str]:
    """The repository, and the architecture under the name that its weights were made for."""
    name = _IN_TIMM.get(architecture.name, architecture.name)
    if repository is None:
        settings = timm.models.get_pretrained_cfg(name) if timm.is_model(name) else None
        if settings is None or not settings.hf_hub_id:
            raise InputError(
                f"No published weights are known for {architecture}. Give --weights a name on the "
                "hub or a file, or leave it out to train from scratch."
            )
        repository = settings.hf_hub_id
    owner, _, published = repository.partition("/")
    if owner != "timm" or published not in timm.list_pretrained():
        return repository, str(architecture)
    if published.partition(".")[0] != name.partition(".")[0]:
        raise InputError(
            f"The weights {repository} are not those of a {architecture}. Give --architecture "
            f"{published.partition('.')[0]}, or other weights."
        )
    return repository, repository


def _download(repository: str, target: Path) -> Iterator[Progress]:
    yield Progress(f"Downloading {repository}")
    revision, source = hub.look_up(repository, _FILE)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_suffix(".part")
    for held in hub.download(repository, revision, source, partial):
        yield Progress(f"Downloading {repository}", held / source.size)
    partial.replace(target)
