"""`Record`: a game as readable JSON. docs/formats.md describes the file.

A record holds the cards and not a seed, so it replays whatever becomes of our shuffling.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ..games.game import Game
from ..page.build import game_page, in_a_frame
from ..page.data import Reviewed
from ..rules import rules_from_dict
from ..rules.notation import parse_cards
from ..utils.checks import at, quoted, whole_number
from . import schema
from .disk import MEGABYTE, FilePath, read_text, reading
from .outputs import write_record
from .schema import Schema

FORMAT, VERSION = "wildsuit-record", 3
MAX_BYTES = 2 * MEGABYTE
MAX_MOVES = 20_000  # Loading replays every move, and a bad last one must still be refused soon.


class _Result(Schema):
    """Where the moves lead. An edit that leaves them legal still shows here."""

    moves: int
    phase: str
    top: str
    suit: str | None
    hands: list[str]
    winner: int | None
    points: list[int]


class _StoredRecord(Schema, kw_only=True):
    names: list[str] = []
    note: str = ""
    rules: dict[str, Any]
    leader: int = 0  # Version 1 has none.
    fines_change_hands: bool = False  # Versions 1 and 2 lack it, and there it is true.
    dealt: str | list[str]
    reshuffles: list[str]
    moves: list[str]
    result: _Result


@dataclass(frozen=True)
class Record:
    """A game, finished or not, with a name for each seat if they have any."""

    game: Game
    names: tuple[str, ...] = ()
    note: str = ""

    def __post_init__(self) -> None:
        names, seats = self.names, self.game.players
        if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
            raise ValueError(f"names must be a list of texts, not {quoted(names)}")
        if names and len(names) != seats:
            raise ValueError(f"names must have one for each of {seats} seats, not {len(names)}")
        if not isinstance(self.note, str):
            raise ValueError(f"note must be text, not {quoted(self.note)}")
        object.__setattr__(self, "names", tuple(names))

    def to_dict(self) -> dict[str, Any]:
        game = self.game
        _refuse_too_long(len(game.history))
        stored = _StoredRecord(
            names=list(self.names),
            note=self.note,
            rules=game.rules.as_dict(),
            leader=game.leader,
            fines_change_hands=bool(game.table.public["fines_change_hands"]),
            dealt=" ".join(game.dealt),
            reshuffles=[" ".join(stock) for stock in game.reshuffles],
            moves=[turn.text for turn in game.history],
            result=_result(game),
        )
        return schema.dump(stored, FORMAT, VERSION)

    @classmethod
    def from_dict(cls, data: object) -> Self:
        """Replay the data, and raise `ValueError` with the place where it does not hold up."""
        stored = schema.load(data, _StoredRecord, FORMAT, VERSION)
        with at("rules"):
            rules = rules_from_dict(stored.rules)
        _refuse_too_long(len(stored.moves))
        leader = whole_number("leader", stored.leader, 0, rules.players - 1)
        with at("dealt"):
            game = Game.from_deal(rules, parse_cards(rules.deck, stored.dealt), leader)
        older = schema.checked_version(data, FORMAT, VERSION)["version"] < 3
        if (older or stored.fines_change_hands) and rules.uno_call is True:
            game.table.public["fines_change_hands"] = game.table.book[0]["hands_move"]
        for number, move in enumerate(stored.moves, 1):
            with at(f"move {number}"):
                _play(game, move, stored.reshuffles)
        if len(stored.reshuffles) > len(game.reshuffles):
            raise ValueError(f"reshuffles: no move causes reshuffle {len(game.reshuffles) + 1}")
        _check_result(stored.result, _result(game))
        return cls(game, tuple(stored.names), stored.note)

    def save(self, path: FilePath, *, taken_back: bool = False) -> Path | None:
        """Write it. Another game's record at this path is kept, under the name that is returned.

        With `taken_back`, a record of the same deal counts as this game whatever its moves.
        """
        text = json.dumps(self.to_dict(), indent=2) + "\n"
        if len(text) > MAX_BYTES:
            raise ValueError(f"the record would be larger than the limit of {MAX_BYTES:,} bytes")
        return write_record(path, text, taken_back)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        with reading(path):
            return cls.from_dict(schema.parse_json(read_text(path, MAX_BYTES)))

    def replay(self) -> Iterator[Game]:
        """Yield one `Game` at the deal and again after each move. Copy it to keep a position."""
        return self.game.replay()

    def to_html(self, reviews: Iterable[Reviewed] = ()) -> str:
        """The game as one page, with every hand open and any seats' reviews."""
        return game_page(self.game, self.names, self.note, reviews)

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        return in_a_frame(self.to_html(), self.game.players)


def _play(game: Game, move: str, stocks: Sequence[str]) -> None:
    done = len(game.reshuffles)
    turn = game.play(move, new_stock=stocks[done] if done < len(stocks) else None)
    if turn.reshuffled and done == len(stocks):
        raise ValueError(f"it causes reshuffle {done + 1}, which reshuffles does not list")


def _result(game: Game) -> _Result:
    hands = [" ".join(game.hand(seat)) for seat in range(game.players)]
    return _Result(
        game.move_count, game.phase, game.top, game.suit, hands, game.winner, game.points
    )


def _check_result(stored: _Result, replayed: _Result) -> None:
    for name in _Result.__struct_fields__:
        if (found := getattr(stored, name)) != (due := getattr(replayed, name)):
            raise ValueError(
                f"result: {name} is stored as {quoted(found)}, but the cards and moves give {due!r}"
            )


def _refuse_too_long(moves: int) -> None:
    if moves > MAX_MOVES:
        raise ValueError(f"a record holds at most {MAX_MOVES:,} moves, not {moves:,}")
