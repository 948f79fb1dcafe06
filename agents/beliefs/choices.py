"""The choices that other seats were seen to make, which are the evidence about their hands."""

import math

from wildsuit.envs.compiler.intrinsics import clear_record, scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import infer_from_lay, infer_from_no_play, ruled_out
from wildsuit.envs.engine.log import HIDDEN, PENDING, Event, move_and_phase, unpacked
from wildsuit.envs.engine.options import allows, lays_a_card, options
from wildsuit.envs.engine.state import (
    ANY_CARD,
    DRAW,
    LAP,
    MAX_SEATS,
    NO_SUIT,
    PASS,
    PRESUMED,
    SUITS,
    TABLE,
    Array,
    Draw4,
    MoveKind,
    Phase,
    PlayDrawn,
    Rulebook,
    Struct,
    record,
)
from wildsuit.envs.sampling.constraints import NEVER, follow_hands

CONTEXT = 48  # Features of a choice that do not depend on the hand.
STANDINGS = 5  # How the next player seems to stand in a suit. See `_standing`.

CHOICE = record(
    seat="i8",
    move="i8",
    demand="i8",  # The one that has the hand from which the move was made.
    drawn="i8",  # The slot of the only card that could be laid, if there is one.
    suit="i8",
    laid_before="?",  # A typed position's top card, which that hand no longer has.
    playable=("i8", 2),  # For a hand without the suit in force, and with it.
    besides=("i8", 2),  # The other options: without a playable card, and with one.
    standing=("i1", SUITS + 1),
    context=("f4", CONTEXT),
)

# The game as far as the log has been read. The table's seats are the hands, so they never move.
_PAST = record(
    table=TABLE,
    hand_of=("i8", MAX_SEATS),
    last=("i8", MAX_SEATS),  # Each hand's latest demand.
    slot="i8",  # The next to leave the stock.
    drawn="i8",
    viewer="i8",
    count="i8",
)


@kernel
def read_choices(
    book: Array, view: Array, origin: Array, seen: Array, demands: Array, choices: Array
) -> int:
    """List the choices, given the demands of a deal that fits, and return how many there were.

    If there is no room for all, the later ones take the places of the earlier. `origin` has the
    public facts of a typed position, if the log begins with one.
    """
    rules, past = book[0], scratch(1, _PAST)[0]
    clear_record(past)
    public, read = past.table.public, 0
    past.viewer, past.table.log.skips_proofs = view[0].seat, True
    public.stock_size, public.direction = rules.deck_size, 1
    public.score.target = view[0].public.score.target
    for seat in range(rules.players):
        past.hand_of[seat] = seat
    for place in range(len(seen)):
        kind, seat, payload = unpacked(seen[place])
        if kind == Event.MOVE:
            _read_move(rules, past, seat, payload, choices)
        else:
            _read_consequence(rules, past, seen[place])
        if kind == Event.STARTED and len(origin):
            _read_origin(rules, past, origin[0], choices)
        while read < len(demands) and demands[read].event == place:
            past.last[demands[read].hand] = read
            read += 1
        laid = kind == Event.MOVE and lays_a_card(rules, move_and_phase(payload)[0])
        if laid and (rules.sets or rules.jump_in) and _all_declined(view[0], seen[place + 1 :]):
            _add_declined_offers(rules, past, seat, choices)
    return past.count


@compiled
def _read_move(rules: Rulebook, past: Struct, seat: int, payload: int, choices: Array) -> None:
    public, (move, phase) = past.table.public, move_and_phase(payload)
    hand, is_plain = past.hand_of[seat], move == DRAW or move == PASS
    if move == PASS and phase >= Phase.SET:
        return
    public.drawn *= public.to_move == hand
    public.to_move, public.phase, public.pending = hand, phase, payload >> PENDING
    if not MoveKind.CATCH <= rules.kind_of[move] <= MoveKind.SWAP:
        _add(rules, past, seat, move, choices)
    if lays_a_card(rules, move):
        card, suit = rules.option_of[move], rules.suit_after[move]
        infer_from_lay(rules, past.table, card, suit)
        public.top, public.suit = card, suit
        public.hand_sizes[hand] -= 1
        public.discard_size += 1
    elif is_plain and not public.pending:
        infer_from_no_play(rules, past.table, move == PASS)
    draws_on = move == DRAW and not public.pending and rules.play_drawn != PlayDrawn.NEVER
    public.drawn, past.drawn = (public.drawn + 1) * draws_on, past.slot


@compiled
def _read_consequence(rules: Rulebook, past: Struct, event: int) -> None:
    public, (kind, seat, payload) = past.table.public, unpacked(event)
    follow_hands(rules, event, past.hand_of)
    if kind == Event.TOOK or kind == Event.STARTED or kind == Event.DISCARDED:
        past.slot += 1
        public.stock_size -= 1
        public.hand_sizes[past.hand_of[seat]] += kind == Event.TOOK
        public.discard_size += kind != Event.TOOK
    if kind == Event.STARTED:
        public.top, public.suit = payload & HIDDEN, piles.suit_of(rules, payload & HIDDEN)
    elif kind == Event.REVERSED:
        public.direction = -public.direction
    elif kind == Event.RESHUFFLED:
        public.stock_size, public.discard_size = public.discard_size - 1, 1


@compiled
def _read_origin(rules: Rulebook, past: Struct, origin: Struct, choices: Array) -> None:
    """A typed position tells of one choice: the suit that was named, and perhaps on which."""
    public, seat, top = past.table.public, origin.laid_by, origin.top
    was_named = rules.suit_namers >> top & 1 and origin.suit != NO_SUIT
    if was_named and seat != past.viewer and origin.kept == origin.hand_sizes[seat]:
        public.to_move, public.suit, public.direction = seat, origin.covered_suit, origin.direction
        public.hand_sizes[seat] += 1
        _add(rules, past, seat, rules.move_of[top] + origin.suit, choices)
        public.hand_sizes[seat] -= 1
        choice = choices[0]
        choice.laid_before = True
        for holds_suit in range(2):
            others = choice.playable[holds_suit] * (origin.covered_suit != NO_SUIT)
            choice.playable[holds_suit] = others | 1 << top
    public.suit = origin.suit


@inline
def _all_declined(view: Struct, later: Array) -> bool:
    """Whether the offers that a card brought are over, and none was taken."""
    for event in later:
        kind, _, payload = unpacked(event)
        move, phase = move_and_phase(payload)
        if kind == Event.MOVE and not (move == PASS and phase >= Phase.SET):
            return phase < Phase.SET
    return view.public.phase < Phase.SET


@compiled
def _add_declined_offers(rules: Rulebook, past: Struct, layer: int, choices: Array) -> None:
    """Nobody sees an offer declined. Either it was, or the seat had no card for it."""
    public = past.table.public
    for seat in range(rules.players * (rules.wilds >> public.top & 1 == 0)):
        public.to_move = past.hand_of[seat]
        if rules.sets and seat == layer:
            public.phase = Phase.SET.value
            _add(rules, past, seat, PASS, choices)
        if rules.jump_in and rules.copies[public.top] > 1:
            public.phase = Phase.JUMP_IN.value
            _add(rules, past, seat, PASS, choices)


@compiled
def _add(rules: Rulebook, past: Struct, seat: int, move: int, choices: Array) -> None:
    """The engine is asked what a hand of every card could do, and what an empty one could."""
    table, public = past.table, past.table.public
    pile, table.secrets.drawn_card = table.hands[public.to_move], ANY_CARD
    piles.clear(pile)
    with_none, pile.ones = options(rules, table), ANY_CARD & ~rules.of_suit[public.suit]
    without_suit, pile.ones = options(rules, table), ANY_CARD
    with_all = options(rules, table)
    # A draw that no card could have avoided is a demand already.
    if seat == past.viewer or not (lays_a_card(rules, move) or allows(rules, with_all, move)):
        return
    choice = choices[past.count % len(choices)]
    past.count += 1
    choice.seat, choice.move, choice.suit, choice.laid_before = seat, move, public.suit, False
    choice.demand = past.last[public.to_move]
    choice.drawn = past.drawn if public.phase == Phase.DREW else NEVER
    choice.playable[0], choice.playable[1] = without_suit & ANY_CARD, with_all & ANY_CARD
    choice.besides[0], choice.besides[1] = with_none, with_all & ~ANY_CARD
    rival = past.hand_of[rules.seat_at[LAP + seat + public.direction]]
    for suit in range(SUITS + 1):
        choice.standing[suit] = _standing(rules, public, rival, suit)
    _describe_table(rules, public, rival, choice.context)
    _describe_rules(rules, choice.context[24:])


@inline
def _standing(rules: Rulebook, public: Struct, hand: int, suit: int) -> int:
    """From 0 for a suit that it has moved to, by 1 for no sign, to 4 for one that it lacks."""
    lacking, size = ruled_out(public, hand, rules.of_suit[suit], PRESUMED), public.hand_sizes[hand]
    leaning = public.clues[hand].leaning[suit]
    if lacking or leaning < 0:
        return 2 + (2 * lacking > size) + (lacking == size)
    return 0 if leaning else 1


@inline
def _describe_table(rules: Rulebook, public: Struct, rival: int, row: Array) -> None:
    own, theirs = public.hand_sizes[public.to_move], public.hand_sizes[rival]
    for phase in range(7):
        row[phase] = public.phase == phase
    for size in range(3):
        row[7 + size], row[10 + size] = own == size + 1, theirs == size + 1
    row[13], row[14] = math.log(1 + own) - 1.5, math.log(1 + theirs) - 1.5
    row[15], row[16] = math.log(1 + public.pending), math.log(1 + public.drawn)
    row[17], row[18] = public.stock_size / rules.deck_size, 2 / (2 + public.stock_size)
    row[19], row[20] = rules.wilds >> public.top & 1, rules.penalties >> public.top & 1
    row[21], row[22] = rules.turn_keepers >> public.top & 1, public.score.target > 0
    row[23] = ruled_out(public, rival, rules.of_suit[public.suit], PRESUMED) / max(theirs, 1)


@inline
def _describe_rules(rules: Rulebook, row: Array) -> None:
    for way in range(4):
        row[way] = rules.play_drawn == way
    row[4], row[5], row[6] = 2 / rules.players, rules.players == 2, rules.teams
    row[7], row[8], row[9] = rules.draw_freely, rules.reshuffle, rules.draw_limit == 0
    row[10], row[11], row[12] = rules.stacking != 0, rules.penalty_skips, rules.hands_move
    row[13], row[14], row[15] = rules.sets, rules.jump_in, rules.never_last != 0
    row[16], row[17] = rules.draw4s != 0, rules.draw4 == Draw4.CHALLENGE
    row[18], row[19], row[20] = rules.has_twins, 4 - rules.suit_count, not rules.wild_on_wild
    for place, cards in enumerate((rules.wilds, rules.penalties, rules.turn_keepers)):
        row[21 + place] = 5 * piles.count(rules.deck, cards) / rules.deck_size
