"""What the declared shape of a graph's input says about the images that it takes."""

from collections.abc import Sequence

from overread_models.errors import ModelError
from overread_models.network import Network

_CHANNELS = (1, 3)


def describe_input(network: Network, shape: Sequence[int | None]) -> None:
    """None is a side that may vary."""
    if len(shape) in (4, 5):
        network.channels_at_end = shape[-1] in _CHANNELS and shape[1] not in _CHANNELS
        network.batch, *rest = shape
        network.channels = rest.pop(-1 if network.channels_at_end else 0)
        *depths, rows, columns = rest
        network.is_3d, network.depth = bool(depths), next(iter(depths), None)
        network.size = (rows, columns) if rows and columns else None
    if len(shape) not in (4, 5) or network.channels not in (None, *_CHANNELS):
        sides = " x ".join(str(side or "any") for side in shape)
        raise ModelError(
            f"The model's input is {sides}, not a batch of images or volumes with one or three "
            "channels. Choose an image classifier."
        )


def check_depth(network: Network, depth: int | None) -> None:
    if network.is_3d and not depth:
        raise ModelError(
            "This is a 3-D network, which takes a whole volume. Under [input] on its card, give "
            f"the number of slices that it takes, as in depth = {network.depth or 64}."
        )
    if depth and network.is_3d is False:
        raise ModelError(
            "This is a 2-D network, which takes one slice at a time, but its card gives a depth. "
            "Under [input], give only size = [rows, columns]."
        )
    if network.depth not in (None, depth):
        raise ModelError(
            f"The model takes only volumes of {network.depth} slices, and its card says {depth}. "
            "Correct depth under [input]."
        )


def one_input_only(count: int) -> None:
    if count != 1:
        raise ModelError(
            f"The model takes {count} inputs, and Overread gives it only an image. "
            "Ask its author for an export that takes the image alone."
        )
