"""The networks that come with the package, and which of them suits a game."""

import functools
from pathlib import Path

from wildsuit.envs.rules import Rules

from .bot import Bot

FOLDER = Path(__file__).parent / "weights"


def shipped_bot(rules: Rules, reward: str = "win") -> Bot:
    """The network for this deck from the nearest table size, for this reward if there is one."""

    def distance(file: Path) -> tuple[float, bool]:
        players, trained_for = file.stem.split("-")[-2:]
        ratio = (int(players.removesuffix("p")) - 1.5) / (rules.players - 1.5)
        return max(ratio, 1 / ratio), trained_for != reward

    return _load(min(sorted(FOLDER.glob(f"{rules.deck.name}-*.safetensors")), key=distance))


_load = functools.cache(Bot.load)
