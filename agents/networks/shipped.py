"""The networks that come with the package, and which of them suits a game."""

import functools
from pathlib import Path

from wildsuit.envs.rules import Rules

from .bot import Bot

FOLDER = Path(__file__).parent / "weights"
# A network's values stay usable when only these differ, and the table is of about its size.
_MINOR_RULES = {"players", "hand_size", "uno_call", "max_moves", "lead"}
_MAX_TABLE_RATIO = 1.5


def shipped_bot(rules: Rules, reward: str = "win") -> Bot:
    """The nearest network for this deck: by its rules, then its table size, then its reward."""

    def distance(bot: Bot) -> tuple[bool, int, float, bool]:
        # A skip is an extra turn between two players, which no house rule comes near in weight.
        other_kind = (bot.rules.players == 2) != (rules.players == 2)
        differences = len(_major_differences(bot, rules))
        return other_kind, differences, _table_ratio(bot, rules), bot.reward != reward

    return min((bot for bot in _all_bots() if bot.rules.deck.name == rules.deck.name), key=distance)


def values_hold(bot: Bot, rules: Rules, reward: str) -> bool:
    """Whether the bot's estimates can be trusted for this reward in this game."""
    close = not _major_differences(bot, rules) and _table_ratio(bot, rules) <= _MAX_TABLE_RATIO
    return close and bot.reward == reward


def _major_differences(bot: Bot, rules: Rules) -> set[str]:
    return set(rules.differences(bot.rules)) - _MINOR_RULES


def _table_ratio(bot: Bot, rules: Rules) -> float:
    fewer, more = sorted((bot.rules.players - 1, rules.players - 1))
    return more / fewer


@functools.cache
def _all_bots() -> list[Bot]:
    return [Bot.load(file) for file in sorted(FOLDER.glob("*.safetensors"))]
