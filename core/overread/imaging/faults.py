import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from overread.domain.errors import InputError

CHANGED = "it has changed since it was added"
NOT_A_VOLUME = "it is a single image, and the model is a 3-D network that takes a whole volume"
NOT_HOUNSFIELD = "it is not in Hounsfield units, which the model's card asks for"
NOT_FOR_THE_MODEL = (NOT_HOUNSFIELD, NOT_A_VOLUME)
"""Sound images of another kind, whose loss leaves their study whole."""


class ImageFault(InputError):
    """The message is a reason that does not name the file."""


class NotAnImage(ImageFault):
    """A sound file that holds no image. It is skipped."""


class UnusableImage(ImageFault):
    """An image that is damaged or cannot be shown faithfully. It is refused."""


@contextmanager
def decoding() -> Iterator[None]:
    """Parsers and codecs raise almost any type on a damaged file."""
    try:
        # Their warnings quote header values, which may identify a patient.
        with warnings.catch_warnings(action="ignore"):
            yield
    except ImageFault:
        raise
    except MemoryError as error:
        raise UnusableImage("it needs more memory than this computer has free") from error
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnusableImage(f"it cannot be read: {error.strerror}") from error
        detail = " ".join(str(error).split())[:200] or type(error).__name__
        raise UnusableImage(f"it is damaged or cannot be decoded: {detail}") from error
