"""Where machine code is kept between runs. Whatever state it is in, the cost is one compile.

Numba's own cache does not notice an edit to what a function calls, and reads its files unchecked.
Here a file is named after every source that its function can reach, and starts with a checksum.
"""

import functools
import hashlib
import re
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba
import platformdirs

_config: Any = numba.config
_IMPORT = re.compile(r"^from (\S+) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def note_sources(function: Callable[..., Any]) -> None:
    """Read them as the function is imported, for an edit before it is compiled is not in it."""
    _reachable(function.__module__)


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
    sources = sorted(_source(name)[0] for name in _reachable(function.__module__))
    switches = bool(_config.BOUNDSCHECK), repr(_config.OPT), _config.DEBUGINFO_DEFAULT
    build = numba.__version__, sys.version, switches, variant
    digest = hashlib.sha256(repr((function.__module__, sources, build)).encode()).hexdigest()
    folder = Path(_config.CACHE_DIR or platformdirs.user_cache_dir("wildsuit"))
    return folder / f"{function.__name__}-{digest[:24]}.nbc"


@functools.cache
def _reachable(module: str) -> set[str]:
    """The module, and those of ours that it imports, however indirectly."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _source(name)[1]
    return found


@functools.cache
def _source(name: str) -> tuple[bytes, list[str]]:
    """A digest of the module's source, and the modules of ours that it imports."""
    module: Any = sys.modules[name]
    text, imported = Path(module.__file__).read_text("utf-8"), []
    for origin, names in _IMPORT.findall(text):
        base = resolve_name(origin, module.__package__)
        imported += [base, *(f"{base}.{each}" for each in re.findall(r"\w+", names))]
    ours = [each for each in imported if each.startswith("wildsuit.") and each in sys.modules]
    return hashlib.sha256(text.encode()).digest(), ours
