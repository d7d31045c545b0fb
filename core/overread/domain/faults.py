"""What the user, and what the log, may be told of an exception."""

import errno
import sys
import traceback

from overread.domain.errors import InputError, OverreadError

_FRAMES_KEPT = 12
_CAUSES_KEPT = 4
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def shortage(error: BaseException) -> InputError | None:
    """A lack of disk, memory or rights can surface anywhere, and is no fault of the program."""
    if isinstance(error, MemoryError):
        return InputError("The computer ran out of memory. Close other programs and try again.")
    if not isinstance(error, OSError):
        return None
    where = f" at {error.filename}" if isinstance(error.filename, str) else ""
    if error.errno in _NO_ROOM:
        return InputError(
            f"There is no room to write{where}: {error.strerror}. Free some space and try again."
        )
    if error.errno == errno.EROFS:
        return InputError(f"The disk{where} is read-only. Make it writable and try again.")
    if error.errno == errno.EACCES and where:
        return InputError(f"Access is denied{where}. Check your rights there and try again.")
    if "No usable temporary directory" in str(error):
        return InputError(
            "No temporary file can be written, so the disk is probably full. Free some space and "
            "try again."
        )
    return None


def trail(error: BaseException) -> tuple[str, ...]:
    """The kinds of an exception and of its causes, and where in the code each arose.

    Every word is a name from source code. Messages, values and file paths are never read.
    """
    words: list[str] = []
    cause: BaseException | None = error
    for _ in range(_CAUSES_KEPT):
        if cause is None:
            break
        words += [type(cause).__name__, *_codes(cause), *_places(cause)[-_FRAMES_KEPT:]]
        if isinstance(cause, OverreadError):
            words += cause.worker_trail
        cause = cause.__cause__
    return tuple(words)


def _codes(error: BaseException) -> list[str]:
    if isinstance(error, OSError) and error.errno and error.errno in errno.errorcode:
        return [errno.errorcode[error.errno]]
    return [code] if (code := getattr(error, "sqlite_errorname", None)) else []


def _places(error: BaseException) -> list[str]:
    # Generated code may be named after its input, so only imported modules count.
    return [
        f"{module}:{frame.f_code.co_name}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (module := frame.f_globals.get("__name__")) in sys.modules
    ]
