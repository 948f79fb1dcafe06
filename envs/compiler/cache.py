"""Where machine code is kept between runs. Whatever state it is in, the cost is one compile.

Numba's own cache does not notice an edit to what a function calls, and reads its files unchecked.
Here a file is named after all the source that its function could import, and has a checksum.
"""

import hashlib
import secrets
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs

_config: Any = numba.config
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _digest(files: Iterable[Path]) -> bytes:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).digest()


# Read now, since an edit that is made while a program runs is not in what it compiles.
_ENVS, _AGENTS = (
    _digest((Path(__file__).parents[2] / folder).rglob("[!.]*.py")) for folder in ("envs", "agents")
)


def load(function: Callable[..., Any], variant: object) -> bytes | None:
    """What was saved for this function, unless it is missing or damaged."""
    with suppress(OSError):
        data = _file(function, variant).read_bytes()
        if hashlib.sha256(data[_CHECKSUM_BYTES:]).digest() == data[:_CHECKSUM_BYTES]:
            return data[_CHECKSUM_BYTES:]
    return None


def save(function: Callable[..., Any], variant: object, data: bytes) -> None:
    """Keep the data if there is room and permission."""
    file = _file(function, variant)
    draft = file.with_suffix(f".{secrets.token_hex(8)}")
    with suppress(OSError):
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(hashlib.sha256(data).digest() + data)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def _file(function: Callable[..., Any], variant: object) -> Path:
    sources = _sources(function)
    switches = bool(_config.BOUNDSCHECK), repr(_config.OPT), _config.DEBUGINFO_DEFAULT
    build = numba.__version__, sys.version, switches, variant
    digest = hashlib.sha256(repr((function.__module__, sources, build)).encode()).hexdigest()
    folder = Path(_config.CACHE_DIR or platformdirs.user_cache_dir("wildsuit"))
    return folder / f"{function.__name__}-{digest[:24]}.nbc"


def _sources(function: Callable[..., Any]) -> list[bytes]:
    if function.__module__.startswith("wildsuit.envs."):
        return [_ENVS]
    if function.__module__.startswith("wildsuit.agents."):
        return [_ENVS, _AGENTS]
    return [_ENVS, _AGENTS, _digest([Path(function.__code__.co_filename)])]
