"""`PublicFacts`: what everyone at the table can see, as a `Game` and a `View` both tell it."""

from typing import Any

import numpy as np

from ..engine.state import NO_SUIT, NOBODY, Array, Phase
from ..rules import Rules
from ..rules.rulebook import cards_in
from .history import PHASE_NAMES


class PublicFacts:
    rules: Rules
    _public: Any

    @property
    def players(self) -> int:
        return self.rules.players

    @property
    def over(self) -> bool:
        return int(self._public["phase"]) >= Phase.WENT_OUT

    @property
    def phase(self) -> str:
        """What the mover is asked, or how the game ended. docs/game.md lists the names."""
        return PHASE_NAMES[self._public["phase"]]

    @property
    def to_move(self) -> int | None:
        """`None` once the game is over, and in a view while another seat has an offer."""
        return None if self.over else seat_or_none(self._public["to_move"])

    @property
    def winner(self) -> int | None:
        return seat_or_none(self._public["winner"])

    @property
    def winners(self) -> list[int]:
        """The winner and, in teams, its partner."""
        return [] if self.winner is None else self.rules.side_of(self.winner)

    @property
    def top(self) -> str:
        return self.rules.deck.cards[self._public["top"]].name

    @property
    def suit(self) -> str | None:
        """The suit in force. There is none after a wild start card."""
        return self._suit("suit")

    @property
    def covered_suit(self) -> str | None:
        """The suit that was in force under the top card."""
        return self._suit("covered_suit")

    @property
    def direction(self) -> int:
        """1 while play goes towards higher seats, -1 once reversed."""
        return int(self._public["direction"])

    @property
    def stock_size(self) -> int:
        return int(self._public["stock_size"])

    @property
    def hand_sizes(self) -> list[int]:
        return self._public["hand_sizes"][: self.players].tolist()

    @property
    def discards(self) -> list[str]:
        """The discard pile with its top card, sorted."""
        return cards_in(self.rules.deck, self._public["discards"])

    @property
    def discard_size(self) -> int:
        """More than `discards` lists only in a typed position that leaves some unknown."""
        return int(self._public["discard_size"])

    @property
    def pending_penalty(self) -> int:
        """The cards that wait to be taken, passed on or challenged, or for an offer to end."""
        return int(self._public["pending"])

    @property
    def exposed(self) -> list[int]:
        """The seats that have missed the call and can still be caught."""
        return [seat for seat in range(self.players) if self._public["exposed"] >> seat & 1]

    @property
    def move_count(self) -> int:
        return int(self._public["moves"])

    @property
    def leader(self) -> int:
        """The seat that was due to move first."""
        return int(self._public["score"]["leader"])

    @property
    def tally(self) -> list[int]:
        """What each seat won in the earlier games of the match."""
        return self._public["score"]["tally"][: self.players].tolist()

    @property
    def target(self) -> int | None:
        """The tally that wins the match, if this game is part of one."""
        return int(self._public["score"]["target"]) or None

    def _suit(self, field: str) -> str | None:
        number = self._public[field]
        return None if number == NO_SUIT else self.rules.deck.suits[number]


def copy_of(records: Array) -> Array:
    """NumPy's own copy goes field by field: it is slow, and leaves stale memory in the padding."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)


def seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else int(seat)
