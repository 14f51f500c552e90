"""Errors for a definition that a SerDe refuses, and for a file that is damaged or of another format."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from hive_kernel.core.errors import DdlError, ExecutionError, UnsupportedError

_SIGNATURES = {b"PAR1": "PARQUET", b"ORC": "ORC", b"Obj\x01": "AVRO", b"SEQ\x06": "SEQUENCEFILE", b"RCF\x01": "RCFILE"}
_OLD_RCFILE = b"org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer"
_HEAD_BYTES = 64
_DAMAGED = "The file is damaged or cut short. Load a whole copy again."
_UNDECODED = (
    "The file may be incomplete, or may use a feature that this reader lacks. "
    "If the program that wrote it can read it, write it again from there with other options."
)


class DamageError(Exception):
    """Corrupt data: bytes that break their format's rules. `reading` turns it into an error that names the file."""

    def __init__(self, reason: str, hint: str | None = None) -> None:
        super().__init__(reason)
        self.hint = hint


def refused(reason: str, hint: str | None = None) -> ExecutionError:
    return DdlError(f"SerDeException {reason}", hint=hint)


def stored_as(head: bytes) -> str | None:
    """The binary format that starts with these bytes, as STORED AS names it."""
    if head.startswith(b"SEQ") and _OLD_RCFILE in head[:_HEAD_BYTES]:
        return "RCFILE"
    # Text can start with the letters ORC too, but no control character follows them there.
    if head.startswith(b"ORC") and min(head[:_HEAD_BYTES]) >= ord("\t"):
        return None
    return next((name for signature, name in _SIGNATURES.items() if head.startswith(signature)), None)


def stored_as_in(path: Path) -> str | None:
    with path.open("rb") as stream:
        return stored_as(stream.read(_HEAD_BYTES))


@contextmanager
def reading(path: Path, expected: str, *library_errors: type[Exception]) -> Iterator[None]:
    """Name the file in errors. pyarrow raises the same ones for damage and for features that it lacks."""
    damage: tuple[type[Exception], ...] = (DamageError, *library_errors)
    try:
        yield
    except (FileNotFoundError, PermissionError, MemoryError):
        raise
    except UnsupportedError as error:
        raise UnsupportedError(f"Cannot read {path}: {error.message}", hint=error.hint) from None
    except pa.ArrowNotImplementedError as error:
        raise UnsupportedError(f"Cannot read {path}: {error}", hint=_UNDECODED) from error
    except damage as error:
        reason = str(error).partition("\n")[0] or type(error).__name__
        message = f"java.io.IOException: Cannot read {path} as {expected}: {reason}"
        is_damage = isinstance(error, DamageError) or expected not in ("ORC", "PARQUET")
        hint = error.hint if isinstance(error, DamageError) else None
        hint = hint or _other_format(path, expected) or (_DAMAGED if is_damage else _UNDECODED)
        raise ExecutionError(message, hint=hint) from error


def _other_format(path: Path, expected: str) -> str | None:
    found = stored_as_in(path)
    if found == expected or expected not in _SIGNATURES.values():
        return None
    return (
        f"LOAD DATA copies a file and converts nothing. Load this one into a table that is STORED AS "
        f"{found or 'TEXTFILE'}, then INSERT OVERWRITE this table with a SELECT from that one."
    )
