"""The bots that this user has trained lately. Each has a note of its own, so none needs a lock."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wildsuit.agents.spec import BOT_FILE, BUILT_IN, from_anywhere, parse_spec
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, reading
from wildsuit.envs.narration.sentences import game_title

from . import stored

FORMAT, VERSION = "wildsuit-own-bot", 1
MOST_KEPT = 10


class _StoredBot(schema.Schema):
    file: str
    game: str | None  # None for a generalist.


class OwnBot(NamedTuple):
    file: str
    game: str  # In words.


def note_run(folder: Path, game: str | None) -> None:
    """Put this run's bot first among the recent ones."""
    file = from_anywhere(os.fspath(folder.absolute() / BOT_FILE))
    name = hashlib.sha256(os.fsencode(file)).hexdigest()[:16]
    stored.write(_folder() / f"{name}.json", schema.dump(_StoredBot(file, game), FORMAT, VERSION))
    stored.keep_newest(_folder(), MOST_KEPT)


def read_note(path: Path) -> OwnBot:
    with reading(path):
        note = schema.read(path, MEGABYTE, _StoredBot, FORMAT, VERSION)
        return OwnBot(note.file, game_title(note.game) if note.game else "any game")


def recent(complain: Callable[[str], object]) -> dict[str, OwnBot]:
    """Those that are still there, newest first. Each goes by its folder's name, or if that is
    taken by as much of its path as tells it apart."""
    named: dict[str, OwnBot] = {}
    for bot in stored.read_each(stored.newest_first(_folder()), read_note, "a bot", complain):
        if os.path.isfile(bot.file):  # noqa: PTH113 (it never raises)
            parts = Path(bot.file).parent.parts
            endings = (str(Path(*parts[-count:])) for count in range(1, len(parts) + 1))
            free = (name for name in endings if name not in named and name.lower() not in BUILT_IN)
            named[next(free, bot.file)] = bot
    return named


def agent_for(typed: str, own: dict[str, OwnBot]) -> str:
    """The file of the bot that has this name, unless what is typed is a file itself."""
    return own[typed].file if typed in own and not parse_spec(typed).file else typed


def _folder() -> Path:
    return stored.data_folder() / "bots"
