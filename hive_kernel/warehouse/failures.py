"""The file system's refusals, as errors that name the file and the way out."""

from __future__ import annotations

import errno

from hive_kernel.errors import ExecutionError, OnError

_FULL = "Free some space on that disk and run the statement again."
_FORBIDDEN = "Check the permissions of that file and its folder, and that no other program holds it open."
_HINTS = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EACCES: _FORBIDDEN,
    errno.EPERM: _FORBIDDEN,
    errno.EROFS: "Copy the folder to a disk that can be written.",
    errno.ENAMETOOLONG: "A name has at most 255 bytes, and a partition's value is part of one.",
    errno.ENOTDIR: "A file stands where a directory is needed.",
}


def file_failure(error: OSError, fallback: object) -> ExecutionError:
    """`fallback` is the place to name if the error names none."""
    message = f"java.io.IOException: {error.strerror or error}: {error.filename or fallback}"
    return ExecutionError(message, hint=_HINTS.get(error.errno or 0))


def explaining_failures(place: object) -> OnError[OSError]:
    def explain(error: OSError) -> None:
        raise file_failure(error, place) from error

    return OnError(OSError, explain)
