"""`PlayedMove`: a move and what it caused, read from a game's log."""

from dataclasses import dataclass, field
from typing import Any

from ..engine.log import (
    CALLED,
    CAUSE,
    HIDDEN,
    HOLDER,
    MISCALLED,
    PENDING,
    Cause,
    Event,
    move_and_phase,
    unpacked,
)
from ..engine.state import Array, Phase
from ..rules.cards import CALL, SWAP, Deck

PHASE_NAMES = tuple(phase.name.lower().replace("_", "-") for phase in Phase)
OFFERS = ("set", "jump-in")
_MOVE, _STARTED, _TOOK, _RECEIVED = (
    Event[name].value for name in ("MOVE", "STARTED", "TOOK", "RECEIVED")
)


@dataclass(frozen=True)
class PlayedMove:
    """A move and what it caused. A `View` has it as its seat saw it, and a `Game` has all of it."""

    seat: int
    move: str  # Without the call.
    called: bool = False
    miscalled: bool = False  # The call was left out where due, or made where not.
    fined: int = 0  # Cards that this cost the mover at once.
    victim: int | None = None  # Who was dealt a penalty, and how many cards of it there were.
    dealt: int = 0
    pending: int = 0  # A penalty that now waits.
    skipped: int | None = None  # The first seat to lose its turn.
    reversed: bool = False
    reshuffled: bool = False
    next_seat: int | None = None
    phase: str = "turn"  # In which the move was made.
    victims: tuple[int, ...] = ()  # A catch can hit several seats, and a set can skip several.
    skips: tuple[int, ...] = ()
    swapped: tuple[int, int] | None = None  # The seats that changed hands.
    rotated: bool = False
    taken: tuple[tuple[int, str], ...] = ()  # Each seat and a card that it got from the stock,
    received: tuple[tuple[int, str], ...] = ()  # or with another hand. Sorted.
    drawn: str | None = None  # The one of `taken` that a draw brought, and no fine or penalty.
    shown: tuple[tuple[int, str], ...] = ()  # To a challenger: each card, after its holder.
    dealt_to: tuple[int, ...] = field(default=(), compare=False)  # The seat of each card `dealt`.

    @property
    def text(self) -> str:
        """The move as `Game.play` takes it."""
        return f"{self.move} {CALL}" if self.called else self.move

    @property
    def declined(self) -> bool:
        """Whether this passed on an offer, which only its own seat ever sees."""
        return self.move == "pass" and self.phase in OFFERS


def read_turns(deck: Deck, events: Array, to_move: int | None, pending: int) -> list[PlayedMove]:
    """The turns in these events, which lead to this mover and waiting penalty.

    The deal counts as a turn of the dealer, whose move is the start card.
    """
    turns, facts = [], dict[str, Any]()
    for event in events.tolist():
        kind, seat, payload = unpacked(event)
        if kind == _MOVE:
            if facts:
                turns.append(_turn(facts, seat, payload >> PENDING))
            move, phase = move_and_phase(payload)
            facts = {"seat": seat, "move": deck.moves[move].name, "phase": PHASE_NAMES[phase]}
            facts["called"] = bool(payload >> CALLED & 1)
            facts["miscalled"] = bool(payload >> MISCALLED & 1)
        elif kind == _STARTED:
            facts |= {"seat": seat, "move": deck.cards[payload].name}
        else:
            _add_consequence(deck, facts, kind, seat, payload)
    return [*turns, _turn(facts, to_move, pending)]


def _add_consequence(deck: Deck, facts: dict[str, Any], kind: int, seat: int, payload: int) -> None:
    def add(name: str, entry: object) -> None:
        facts[name] = (*facts.get(name, ()), entry)

    if kind == _TOOK:
        if payload & HIDDEN != HIDDEN:
            add("taken", (seat, card := deck.cards[payload & HIDDEN].name))
            if payload >> CAUSE == Cause.DRAW:
                facts["drawn"] = card
        if payload >> CAUSE == Cause.PENALTY:
            add("dealt_to", seat)
        if payload >> CAUSE >= Cause.PENALTY:
            count = "fined" if payload >> CAUSE == Cause.FINE else "dealt"
            facts[count] = facts.get(count, 0) + 1
    elif kind == _RECEIVED:
        add("received", (seat, deck.cards[payload].name))
    elif kind == Event.SHOWN:
        add("shown", (payload >> HOLDER, deck.cards[payload & HIDDEN].name))
    elif kind == Event.PENALISED:
        facts.setdefault("victim", seat)
        add("victims", seat)
    elif kind == Event.SKIPPED:
        facts.setdefault("skipped", seat)
        add("skips", seat)
    elif kind == Event.SWAPPED:
        facts["swapped"] = seat, payload
        if facts["move"].startswith(SWAP):
            facts["move"] = f"{SWAP}:{payload}"
    elif kind in (Event.REVERSED, Event.ROTATED, Event.RESHUFFLED):
        facts[Event(kind).name.lower()] = True


def _turn(facts: dict[str, Any], next_seat: int | None, pending: int) -> PlayedMove:
    if "taken" in facts:  # A seat sees which cards a deal or a penalty brings, and not their order.
        facts["taken"] = tuple(sorted(facts["taken"]))
    return PlayedMove(**facts, next_seat=next_seat, pending=pending)


def in_brief(turn: PlayedMove) -> str:
    """The turn in one line. What is left out follows from the rules and the turns before it."""
    parts = [f"{turn.seat}:{turn.text}" + (f" ({turn.phase})" if turn.phase in OFFERS else "")]
    parts += [f"saw {' '.join(card for _, card in turn.shown)}"] if turn.shown else []
    parts += [f"{seat} penalised" for seat in turn.victims]
    parts += [f"took {' '.join(card for _, card in turn.taken)}"] if turn.taken else []
    parts += [f"{turn.drawn} first"] if turn.drawn and turn.fined else []
    parts += [f"got {' '.join(card for _, card in turn.received)}"] if turn.received else []
    return ", ".join(parts)
