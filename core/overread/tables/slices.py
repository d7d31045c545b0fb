"""A table or a folder may name any of the files that a volume is made of."""

from collections import defaultdict
from collections.abc import Mapping

from overread.domain.cases import ImageFacts

BY_SLICE = "If the labels are for single slices, make no volumes (--separate-slices)."


def by_file(images: Mapping[str, ImageFacts]) -> tuple[dict[str, ImageFacts], dict[str, list[str]]]:
    """Each file as if it were an image of its own, and the images or volumes that it is in."""
    files, owners = {}, defaultdict(list)
    for name, image in images.items():
        parts = [part for part in image.parts if not part.array]
        for part in parts:
            files[part.file] = image.model_copy(update={"instance_uid": part.instance_uid})
            owners[part.file].append(name)
        if name not in owners:
            files[name], owners[name] = image, [name]
    return files, owners
