"""Bytes in and out, with errors that a user can act on."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

from exactconley import limits
from exactconley.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


def label(path: PathLike) -> str:
    """What a message calls the file."""
    return "standard input" if path == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """A file's content; ``-`` is standard input."""
    too_large = InputError(
        f"{label(path)}: larger than the limit of {limits.FILE_BYTES:,} bytes; thin it out"
    )
    try:
        if path == "-":
            content = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        elif os.path.getsize(path) > limits.FILE_BYTES:
            raise too_large
        else:
            with open(path, "rb") as file:
                content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{label(path)}: cannot be read ({error.strerror})") from None
    if len(content) > limits.FILE_BYTES:
        raise too_large
    return content


def read_text(path: PathLike) -> str:
    """A file as UTF-8. Numbers are ASCII, so another encoding's accents can only mar labels."""
    return read_bytes(path).decode("utf-8-sig", errors="replace")


def write_whole(path: PathLike, content: str | bytes) -> None:
    """Write a file, replacing an existing one only once the new one is complete."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A pipe or a device must not be replaced.
            return
        target = Path(path).resolve()
        with TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be written ({error.strerror})") from None
