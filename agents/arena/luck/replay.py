"""Where every card lay at each moment of a finished game, read back from its log."""

from wildsuit.envs.compiler.intrinsics import clear_record, copy_record
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.log import CAUSE, Cause, Event, move_and_phase, unpacked
from wildsuit.envs.engine.state import MAX_SEATS, PILE, MoveKind, Rulebook, Struct, record

# The stock has no order here, so nothing that reads a replay can know which card comes next.
REPLAY = record(
    hands=(PILE, MAX_SEATS),
    stock=PILE,
    discards=PILE,  # Without the top card.
    stock_value="i8",
    top="i8",
    suit="i8",
    direction="i8",
    taken="i8",  # The cards taken since one was last laid.
)


@inline
def begin(rules: Rulebook, replay: Struct) -> None:
    clear_record(replay)
    copy_record(replay.stock, rules.deck)
    replay.stock_value, replay.direction = piles.value(rules, replay.stock), 1


@inline
def card_taken(event: int) -> tuple[int, int, int]:
    """The seat, the card and the cause. Any event but a card taken in play gives `Cause.DEAL`."""
    kind, seat, payload = unpacked(event)
    cause = payload >> CAUSE if kind == Event.TOOK else Cause.DEAL.value
    return seat, payload & (1 << CAUSE) - 1, cause


@inline
def cards_to_come(rules: Rulebook, replay: Struct, cause: int) -> int:
    """About how many more cards of a penalty will follow the one that is being taken."""
    return max(rules.penalty[replay.top] - replay.taken - 1, 0) * (cause == Cause.PENALTY)


@compiled
def follow(rules: Rulebook, replay: Struct, event: int) -> None:
    """Move the cards that this event moved."""
    kind, seat, payload = unpacked(event)
    if kind == Event.TOOK:
        card = card_taken(event)[1]
        _leave_stock(rules, replay, card)
        piles.add(replay.hands[seat], card)
        replay.taken += 1
    elif kind == Event.STARTED:
        _leave_stock(rules, replay, payload)
        replay.top, replay.suit, replay.taken = payload, piles.suit_of(rules, payload), 0
    elif kind == Event.MOVE:
        move = move_and_phase(payload)[0]
        if rules.kind_of[move] == MoveKind.CARD:
            piles.add(replay.discards, replay.top)
            replay.top, replay.suit, replay.taken = rules.option_of[move], rules.suit_after[move], 0
            piles.remove(replay.hands[seat], replay.top)
    elif kind == Event.RESHUFFLED:
        copy_record(replay.stock, replay.discards)
        piles.clear(replay.discards)
        replay.stock_value = piles.value(rules, replay.stock)
    elif kind == Event.REVERSED:
        replay.direction = -replay.direction
    elif kind == Event.SWAPPED or kind == Event.ROTATED:
        for each in range(rules.players):  # The log goes on to list the new hands.
            if kind == Event.ROTATED or each == seat or each == payload:
                piles.clear(replay.hands[each])
    elif kind == Event.RECEIVED:
        piles.add(replay.hands[seat], payload)


@inline
def _leave_stock(rules: Rulebook, replay: Struct, card: int) -> None:
    piles.remove(replay.stock, card)
    replay.stock_value -= rules.value[card]
