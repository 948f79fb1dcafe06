"""How an agent is written: a built-in name, a path or `module:attribute`, then any options."""

import os
from pathlib import Path
from typing import NamedTuple

from wildsuit.envs.utils.checks import assigned, quoted

BUILT_IN = ("beginner", "random", "simple", "heuristic", "reference", "trained", "expert")
BOT_FILE = "bot.safetensors"


class Spec(NamedTuple):
    name: str
    options: str  # As in `temperature=1,objective=points`.
    built_in: bool = False
    file: str | None = None  # Where it is on disk, if it is.

    @property
    def is_code(self) -> bool:
        source, _, attribute = self.name.rpartition(":")
        named = bool(source) and all(part.isidentifier() for part in attribute.split("."))
        return named and not self.built_in and self.file is None


def parse_spec(spec: str | os.PathLike[str]) -> Spec:
    """A built-in name hides a file of that name, and a file hides a module."""
    text = os.fspath(spec)
    name, _, options = text.strip().partition(":")
    if isinstance(spec, str) and name.casefold() in BUILT_IN:
        return Spec(name.casefold(), options, built_in=True)
    if file := _on_disk(text):
        return Spec(text, "", file=file)
    name, _, options = text.strip().rpartition(":")
    # What follows a drive letter can have an equals sign too, but then it has a slash.
    are_options = "=" in options and not {"/", "\\"} & set(options)
    has_weights = name.casefold().endswith((".zip", ".safetensors")) and _on_disk(name)
    if name and (are_options or has_weights):
        return Spec(name, options, file=_on_disk(name))
    return Spec(text.strip(), "")


def names_code(spec: str) -> bool:
    """Whether loading this agent would import Python code, which a stored file must never cause."""
    return parse_spec(spec).is_code


def from_anywhere(spec: str) -> str:
    """The same agent, written so that it is found from any folder."""
    parsed = parse_spec(spec)
    if parsed.file is None:
        return spec
    path = os.path.abspath(parsed.file)  # noqa: PTH100 (links stay)
    return f"{path}:{parsed.options}" if parsed.options else path


_EXAMPLES = {"objective": "objective=points", "temperature": "temperature=1"}


def read_options(agent: str, text: str, known: tuple[str, ...]) -> dict[str, str]:
    """The value of each option that is given, under its proper name."""
    if not text.strip():
        return {}
    if not known:
        raise ValueError(f"{agent} takes no options, but was given {quoted(text)}")
    form = f"{agent}'s options look like {_EXAMPLES[known[0]]}"
    return assigned(f"{agent} option", filter(str.strip, text.split(",")), known, form)


def _on_disk(path: str) -> str | None:
    """Stable-Baselines3 saves `ppo` as `ppo.zip`, often beside a folder `ppo` of logs."""
    # These functions of `os.path` never raise, as `Path`'s do for a name that is too long.
    exists, is_file = os.path.exists(path), os.path.isfile  # noqa: PTH110
    if not (is_file(path) or is_file(Path(path, BOT_FILE))) and is_file(f"{path}.zip"):
        return f"{path}.zip"
    return path if exists else None
