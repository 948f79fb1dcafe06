"""Reading and writing users' files: bounded, atomic, and with errors that name the file."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MEGABYTE = 1 << 20
FilePath = str | os.PathLike[str]


@contextmanager
def reading(path: FilePath) -> Iterator[None]:
    """Turn whatever goes wrong with this file into a `ValueError` that starts with its name."""
    if not os.fspath(path):  # An unset shell variable, most likely. Path would read it as ".".
        raise ValueError("an empty name is no file")
    try:
        yield
    except OSError as error:
        raise ValueError(f"{os.fspath(path)}: {error.strerror or error}") from error
    except RecursionError:
        raise ValueError(f"{os.fspath(path)}: nested too deeply") from None
    except UnicodeDecodeError as error:
        cause = f"not UTF-8 text (byte {error.start}): save it as UTF-8"
        raise ValueError(f"{os.fspath(path)}: {cause}") from error
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from error


def read_bytes(path: FilePath, limit: int) -> bytes:
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"larger than the limit of {limit:,} bytes")
    if not data:
        raise ValueError("the file is empty")
    return data


def read_text(path: FilePath, limit: int) -> str:
    return read_bytes(path, limit).decode("utf-8-sig")


def require_writable(path: FilePath) -> None:
    """Refuse an output file now, rather than when the work is done."""
    with reading(path):
        target = Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
        if os.fspath(path).endswith(("/", os.sep)) or (target.exists() and not target.is_file()):
            raise ValueError("a folder or a device, not a file that can be replaced")
        _refuse_read_only(target)
        # Not `tempfile`: on Windows it takes a refusal for a name in use, and tries on for hours.
        draft = _draft_beside(target)
        draft.touch(exist_ok=False)
        draft.unlink()


def write_atomically(path: FilePath, data: bytes | str) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one whole.

    It keeps its permissions. A file that a user names goes through `outputs` instead.
    """
    target = Path(os.path.realpath(path))  # Write through a link, not over it.
    if target.exists() and not target.is_file() and not target.is_dir():
        raise OSError(errno.EINVAL, "not a regular file", os.fspath(path))
    draft = _draft_beside(target)
    try:
        _refuse_read_only(target)
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def _refuse_read_only(target: Path) -> None:
    """Renaming over a file asks only its folder, and `os.access` lets root write anything."""
    if target.is_file() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "the file is read-only")


def _draft_beside(target: Path) -> Path:
    return target.parent / f".{secrets.token_hex(8)}.tmp"
