"""`Setup`: what the menu shows, kept from one start to the next."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wildsuit.agents.spec import names_code
from wildsuit.envs.files import schema
from wildsuit.envs.files.disk import MEGABYTE, reading
from wildsuit.envs.narration.words import YOU
from wildsuit.envs.rules import Rules, make_rules, named_rules
from wildsuit.envs.utils.checks import at

from . import first_game, stored
from .lineup import Lineup, Seat

FORMAT, VERSION = "wildsuit-setup", 1


class _StoredSetup(schema.Schema):
    game: str
    house_rules: dict[str, Any]
    seats: list[stored.StoredSeat]
    target: int | None


def _usual_seats() -> tuple[Seat, ...]:
    return Seat(YOU), Seat(first_game.usual_bot(), bot=True)


@dataclass(frozen=True)
class Setup:
    """Unlike a `Lineup`, it holds only the rules that were changed, and so suits any table."""

    game: str = "crazy-eights"
    house_rules: dict[str, Any] = field(default_factory=dict)
    seats: tuple[Seat, ...] = field(default_factory=_usual_seats)
    target: int | None = None

    def lineup(self) -> Lineup:
        return Lineup(
            rules_for(self.game, len(self.seats), self.house_rules), self.seats, self.target
        )


def rules_for(game: str, players: int, house_rules: dict[str, Any]) -> Rules:
    """The rules at a table of this size, with a second deck if only that makes them playable."""
    try:
        return make_rules(game, players=players, **house_rules)
    except ValueError as refusal:
        try:
            return make_rules(game, players=players, **{"decks": 2} | house_rules)
        except ValueError:
            raise refusal from None


def remember(setup: Setup) -> None:
    kept = _StoredSetup(
        setup.game, setup.house_rules, stored.store_seats(setup.seats), setup.target
    )
    stored.write(_path(), schema.dump(kept, FORMAT, VERSION))


def recall() -> Setup:
    """The last set-up, or the usual one if there is none. A damaged file raises `ValueError`.

    An agent that runs code gives way to the usual bot: only a user may name one, never a file.
    """
    with reading(_path()):
        if not _path().exists():
            return Setup()
        kept = schema.read(_path(), MEGABYTE, _StoredSetup, FORMAT, VERSION)
        with at("house_rules"):
            house_rules = named_rules(kept.house_rules)
            if "players" in house_rules:
                raise ValueError("the number of players is that of the seats")
        lineup = Setup(kept.game, house_rules, stored.load_seats(kept.seats), kept.target).lineup()
    seats = (_usual_seats()[1] if s.bot and names_code(s.name) else s for s in lineup.seats)
    checked = {name: lineup.rules.as_dict()[name] for name in house_rules}
    return Setup(lineup.rules.game, checked, tuple(seats), lineup.target)


def _path() -> Path:
    return stored.data_folder() / "setup.json"
