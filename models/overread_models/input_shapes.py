"""What the declared shape of a graph's input says about the images that it takes."""

from collections.abc import Sequence

from overread_models.errors import ModelError, three_dimensional
from overread_models.network import Network

_CHANNELS = (1, 3)


def describe_input(network: Network, shape: Sequence[int | None]) -> None:
    """None is a side that may vary."""
    if len(shape) == 5:
        raise three_dimensional()
    if len(shape) == 4:
        network.channels_at_end = shape[3] in _CHANNELS and shape[1] not in _CHANNELS
        order = (0, 3, 1, 2) if network.channels_at_end else (0, 1, 2, 3)
        network.batch, network.channels, rows, columns = (shape[at] for at in order)
        network.size = (rows, columns) if rows and columns else None
    if len(shape) != 4 or network.channels not in (None, *_CHANNELS):
        sides = " x ".join(str(side or "any") for side in shape)
        raise ModelError(
            f"The model's input is {sides}, not a batch of images with one or three channels. "
            "Choose an image classifier."
        )


def one_input_only(count: int) -> None:
    if count != 1:
        raise ModelError(
            f"The model takes {count} inputs, and Overread gives it only an image. "
            "Ask its author for an export that takes the image alone."
        )
