from overread.domain.errors import InputError

MAX_PIXELS = 150_000_000


class NotAnImage(InputError):
    """A sound file that holds no image. It is skipped."""


class UnusableImage(InputError):
    """An image that is damaged or cannot be shown faithfully. It is refused."""


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise UnusableImage(
            f"it has {columns:,} x {rows:,} pixels, over the limit of {MAX_PIXELS:,} in all"
        )
