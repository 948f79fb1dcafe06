"""Who sits at the table, under which rules, and to what score they play."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from wildsuit.agents.spec import from_anywhere
from wildsuit.envs.files.record import Record
from wildsuit.envs.games.match import MAX_TARGET
from wildsuit.envs.narration.players import shown_names
from wildsuit.envs.narration.sentences import title
from wildsuit.envs.narration.words import listed, mid_sentence
from wildsuit.envs.rules import Rules
from wildsuit.envs.rules.changes import rule_changes
from wildsuit.envs.utils.checks import quoted, whole_number

DEFAULT_BOT = "expert"
MAX_NAME = 40
MAX_AGENT = 4096


@dataclass(frozen=True)
class Seat:
    """A person, or a bot. A bot's name is what `load_agent` takes."""

    name: str
    bot: bool = False

    def __post_init__(self) -> None:
        what, most = ("an agent", MAX_AGENT) if self.bot else ("a player's name", MAX_NAME)
        if not (isinstance(self.name, str) and self.name.strip() and len(self.name) <= most):
            raise ValueError(f"{what} needs 1 to {most:,} characters, not {quoted(self.name)}")

    @property
    def label(self) -> str:
        """The name for the table. A run's bot goes by its folder."""
        if not self.bot:
            return self.name
        path = PurePath(self.name)
        return (path.parent if path.stem == "bot" else path).name[:MAX_NAME] or "bot"


@dataclass(frozen=True)
class Lineup:
    """All that is settled before a match starts."""

    rules: Rules
    seats: tuple[Seat, ...]
    target: int | None = None  # The tally that wins the match.

    def __post_init__(self) -> None:
        if len(self.seats) != self.rules.players:
            raise ValueError(f"{len(self.seats)} players are named for {self.rules.players} seats")
        if self.target is not None:
            whole_number("the score to play to", self.target, 1, MAX_TARGET)

    @cached_property
    def names(self) -> list[str]:
        return shown_names([seat.label for seat in self.seats])

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self.seats) if not seat.bot]

    @property
    def summary(self) -> str:
        goal = f", to {self.target:,} points" if self.target else ""
        sides = (side_name(self.rules, self.names, seat) for seat in range(self.rules.sides))
        players = " against ".join(sides) if self.rules.teams else listed(sides)
        return f"{title(self.rules)} for {players}{goal}"


def house_rules_lines(rules: Rules) -> list[str]:
    """What goes under a heading that says "with house rules"."""
    changes = "; ".join(rule_changes(rules))
    return [f"House rules: {changes}."] if changes else []


def bot_seat(agent: str) -> Seat:
    """A file is named by its whole path, as a saved game has to find it again from any folder."""
    return Seat(from_anywhere(agent), bot=True)


def fill_seats(
    people: Sequence[str], bots: Sequence[str], players: int, usual_bot: str = DEFAULT_BOT
) -> tuple[Seat, ...]:
    """The people first, then the bots, which repeat until the table is full."""
    agents = [bot_seat(bot) for bot in bots or [usual_bot]]
    free = max(players - len(people), len(bots))
    return (
        *(Seat(name) for name in people),
        *(agents[number % len(agents)] for number in range(free)),
    )


def side_name(rules: Rules, names: Sequence[str], seat: int) -> str:
    """The seat's name and any partner's, as they are written in mid-sentence."""
    return listed(mid_sentence(names[each]) for each in rules.side_of(seat))


def record_names(record: Record) -> list[str]:
    """A record's names, or seat numbers if it has none."""
    seats = range(record.game.players)
    return shown_names(
        [name[: MAX_NAME + 3] for name in record.names] or [f"Seat {n}" for n in seats]
    )
