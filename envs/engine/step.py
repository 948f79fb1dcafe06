"""One move, from the card laid to the next player's turn."""

from . import piles
from .clues import note_lack, note_play
from .jit import compiled, inline
from .options import is_over, matching
from .scoring import lowest_hand
from .state import (
    CALL_FINE,
    CHALLENGE,
    CHALLENGE_FINE,
    DRAW,
    PASS,
    Draw4,
    Effect,
    Phase,
    PlayDrawn,
    Public,
    Rulebook,
    Table,
)
from .stock import clear_aftermath, take, take_one


@compiled
def step(rules: Rulebook, table: Table, move: int, miscalled: bool) -> None:
    """Play a legal move. `miscalled`: the call was left out where due, or made where not."""
    public = table.public
    clear_aftermath(public)
    fine = CALL_FINE if miscalled else 0
    if move > CHALLENGE:
        _play_card(rules, table, move, fine)
    elif move == PASS:
        _pass(rules, table, fine)
    elif move == DRAW and public.pending == 0:
        _draw(rules, table, fine)
    else:
        _answer_penalty(rules, table, move, fine)

    public.moves += 1
    if public.moves >= rules.max_moves and not is_over(public):
        _end(public, Phase.OUT_OF_MOVES, lowest_hand(rules, table))


@inline
def next_seat(rules: Rulebook, public: Public, seat: int) -> int:
    return _wrapped(rules, seat + public.direction)


@inline
def previous_seat(rules: Rulebook, public: Public, seat: int) -> int:
    return _wrapped(rules, seat - public.direction)


@inline
def _wrapped(rules: Rulebook, seat: int) -> int:
    return seat + rules.players * ((seat < 0) - (seat >= rules.players))  # `%` is far slower.


@inline
def _play_card(rules: Rulebook, table: Table, move: int, fine: int) -> None:
    public = table.public
    seat, card = public.to_move, rules.option_of[move]
    if rules.draw4 == Draw4.CHALLENGE:
        table.secrets.bluffed = piles.held(table.hands[seat]) & rules.of_suit[public.suit] != 0
    _lay(rules, table, card, rules.suit_after[move])
    _pay_fine(rules, table, fine)
    went_out = public.hand_sizes[seat] == 0

    effect = rules.effect[card]
    if effect == Effect.NONE:
        _end_turn(rules, public)
    elif effect == Effect.PENALTY:
        _impose_penalty(rules, table, card, went_out)
    elif effect == Effect.AGAIN:
        _start_turn(public)
    elif effect == Effect.REVERSE and rules.players > 2:
        public.direction = -public.direction
        _end_turn(rules, public)
    else:
        _end_turn(rules, public)
        _lose_turn(rules, public)

    if went_out:
        _end(public, Phase.WENT_OUT, seat)


@inline
def _lay(rules: Rulebook, table: Table, card: int, suit: int) -> None:
    public = table.public
    seat = public.to_move
    note_play(rules, public, seat, card, suit)
    piles.remove(table.hands[seat], card)
    public.hand_sizes[seat] -= 1
    piles.add(public.discards, card)
    public.discard_size += 1
    public.top, public.suit, public.covered_suit = card, suit, public.suit
    public.passes = 0


@inline
def _draw(rules: Rulebook, table: Table, fine: int) -> None:
    public = table.public
    note_lack(public, public.to_move, matching(rules, public.top, public.suit))
    table.secrets.drawn_card = 1 << take_one(table, public.to_move)
    public.drawn += 1
    public.passes = 0
    _pay_fine(rules, table, fine)
    if rules.play_drawn == PlayDrawn.NEVER:
        _end_turn(rules, public)
    elif rules.play_drawn != PlayDrawn.ANY:
        public.phase = Phase.DREW.value


@inline
def _pass(rules: Rulebook, table: Table, fine: int) -> None:
    public = table.public
    lacked = matching(rules, public.top, public.suit)
    if public.phase == Phase.DREW and rules.play_drawn == PlayDrawn.MAY:
        lacked &= ~rules.wilds  # Good players keep a wild that they have just drawn.
    note_lack(public, public.to_move, lacked)
    public.passes += public.drawn == 0
    _pay_fine(rules, table, fine)
    _end_turn(rules, public)
    if public.passes == rules.players:
        _end(public, Phase.BLOCKED, lowest_hand(rules, table))


@inline
def _impose_penalty(rules: Rulebook, table: Table, card: int, went_out: bool) -> None:
    public = table.public
    public.pending += rules.penalty[card]
    _end_turn(rules, public)
    if rules.stacking and not went_out:
        public.phase = Phase.STACK.value
    elif rules.draw4 == Draw4.CHALLENGE and rules.draw4s >> card & 1 and not went_out:
        public.phase = Phase.CHALLENGE.value
    else:
        _deal_penalty(rules, table, public.to_move)
        _resume_after_penalty(rules, public)


@compiled
def _answer_penalty(rules: Rulebook, table: Table, move: int, fine: int) -> None:
    """The victim of a waiting penalty takes it, or challenges it."""
    public = table.public
    if move == CHALLENGE and table.secrets.bluffed:
        _pay_fine(rules, table, fine)
        _deal_penalty(rules, table, previous_seat(rules, public, public.to_move))
        _start_turn(public)
        return
    if move == CHALLENGE:
        public.pending += CHALLENGE_FINE
    _deal_penalty(rules, table, public.to_move)
    _pay_fine(rules, table, fine)
    _resume_after_penalty(rules, public)


@inline
def _deal_penalty(rules: Rulebook, table: Table, victim: int) -> None:
    public = table.public
    public.last.victim = victim
    public.last.dealt = take(rules, table, victim, public.pending)
    public.pending = 0


@inline
def _resume_after_penalty(rules: Rulebook, public: Public) -> None:
    if rules.penalty_skips:
        _lose_turn(rules, public)
    else:
        _start_turn(public)


@inline
def _pay_fine(rules: Rulebook, table: Table, fine: int) -> None:
    if fine:
        table.public.last.fined = take(rules, table, table.public.to_move, fine)


@inline
def _start_turn(public: Public) -> None:
    public.phase = Phase.TURN.value
    public.drawn = 0


@inline
def _end_turn(rules: Rulebook, public: Public) -> None:
    public.to_move = next_seat(rules, public, public.to_move)
    _start_turn(public)


@inline
def _lose_turn(rules: Rulebook, public: Public) -> None:
    public.last.skipped = public.to_move
    _end_turn(rules, public)


@inline
def _end(public: Public, ending: Phase, winner: int) -> None:
    public.phase = ending.value
    public.winner = winner
