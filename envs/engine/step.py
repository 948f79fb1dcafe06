"""One move, from the card laid to the next player's turn."""

from ..compiler.jit import compiled, inline
from . import piles
from .clues import infer_from_challenge, infer_from_lay, infer_from_no_play
from .effects import deal_penalty, gather_effect, take_effect
from .hands import forget_laid, show_hand, swap_hands
from .log import Cause, Event, note, note_move
from .offers import make_next_offer
from .options import call_is_due, is_offer, is_over
from .scoring import lowest_hand
from .seats import seat_ahead
from .state import (
    CALL_FINE,
    CHALLENGE,
    CHALLENGE_FINE,
    DRAW,
    PASS,
    Call,
    Draw4,
    Effect,
    MoveKind,
    Phase,
    PlayDrawn,
    Rulebook,
    Table,
)
from .stock import take, take_one
from .turn_order import end_game, end_turn, lose_turns, start_turn

_MOVES_HANDS = 1 << Effect.SWAP | 1 << Effect.ROTATE


@compiled
def step(rules: Rulebook, table: Table, move: int, miscalled: bool) -> None:
    """Play a legal move. `miscalled`: the call was left out where due, or made where not."""
    inline_step(rules, table, move, miscalled)


@inline
def inline_step(rules: Rulebook, table: Table, move: int, miscalled: bool) -> None:
    """`step` for the one loop that plays so many moves that a call would show."""
    public, kind = table.public, rules.kind_of[move]
    if is_offer(public) and move == PASS:
        note_move(table, move, False, False)
        _offer_or_take_effect(rules, table)
        return

    if table.log.events:
        note_move(table, move, call_is_due(rules, public, move) != miscalled, miscalled)
    public.moves += 1
    if public.exposed and not is_offer(public):
        _close_chance_to_catch(rules, table, kind == MoveKind.CATCH)

    if kind == MoveKind.CARD:
        _play_card(rules, table, move, miscalled)
    elif move == DRAW and public.pending == 0:
        _draw(rules, table, miscalled)
    elif move == PASS:
        _pass(rules, table, miscalled)
    elif kind == MoveKind.SWAP:
        _swap(rules, table, move, miscalled)
    elif kind != MoveKind.CATCH:
        _answer_penalty(rules, table, move, miscalled)

    if public.moves >= rules.max_moves and not is_over(public):
        end_game(public, Phase.OUT_OF_MOVES, lowest_hand(rules, table))


@inline
def _play_card(rules: Rulebook, table: Table, move: int, miscalled: bool) -> None:
    public = table.public
    seat, card = public.to_move, rules.option_of[move]
    if public.phase != Phase.JUMP_IN:  # A twin's effect takes the place of the one that it cancels.
        gather_effect(rules, public, card)
    _lay(rules, table, card, rules.suit_after[move])
    if miscalled:
        caught = rules.uno_call == Call.CAUGHT and public.hand_sizes[seat] == 1
        public.exposed |= caught << seat
        # If hands are about to move, a fine would fall on whoever gets this one.
        _fine(rules, table, not public.effects & _MOVES_HANDS or public.fines_change_hands)
    if public.hand_sizes[seat] > 0:
        _offer_or_take_effect(rules, table)
    else:
        take_effect(rules, table)
        end_game(public, Phase.WENT_OUT, seat)


@inline
def _lay(rules: Rulebook, table: Table, card: int, suit: int) -> None:
    public = table.public
    seat = public.to_move
    if rules.draw4 == Draw4.CHALLENGE:
        table.secrets.bluffed = piles.held(table.hands[seat]) & rules.of_suit[public.suit] != 0
    infer_from_lay(rules, table, card, suit)
    if table.log.known:
        forget_laid(rules, table, seat, card)
    piles.remove(table.hands[seat], card)
    public.hand_sizes[seat] -= 1
    piles.add(public.discards, card)
    public.discard_size += 1
    public.top, public.suit, public.covered_suit = card, suit, public.suit
    public.laid_by, public.kept, public.passes = seat, public.hand_sizes[seat], 0
    start_turn(public)


@inline
def _offer_or_take_effect(rules: Rulebook, table: Table) -> None:
    if not ((rules.sets or rules.jump_in) and make_next_offer(rules, table)):
        take_effect(rules, table)


@inline
def _draw(rules: Rulebook, table: Table, miscalled: bool) -> None:
    public = table.public
    infer_from_no_play(rules, table, False)
    table.secrets.drawn_card = 1 << take_one(table, public.to_move, Cause.DRAW)
    public.drawn += 1
    public.passes = 0
    _fine(rules, table, miscalled)
    if rules.play_drawn == PlayDrawn.NEVER:
        end_turn(rules, public)
    elif rules.play_drawn != PlayDrawn.ANY:
        public.phase = Phase.DREW.value


@inline
def _pass(rules: Rulebook, table: Table, miscalled: bool) -> None:
    public = table.public
    infer_from_no_play(rules, table, True)
    public.passes += public.drawn == 0
    _fine(rules, table, miscalled)
    end_turn(rules, public)
    if public.passes == rules.players:
        end_game(public, Phase.BLOCKED, lowest_hand(rules, table))


@compiled
def _answer_penalty(rules: Rulebook, table: Table, move: int, miscalled: bool) -> None:
    """The victim of a waiting penalty takes it, or challenges it."""
    public = table.public
    if move == CHALLENGE:
        infer_from_challenge(rules, table)
        show_hand(rules, table, public.laid_by, public.to_move)
        if table.secrets.bluffed:
            _fine(rules, table, miscalled)
            deal_penalty(rules, table, public.laid_by)
            start_turn(public)
            return
        public.pending += CHALLENGE_FINE
    deal_penalty(rules, table, public.to_move)
    _fine(rules, table, miscalled)
    start_turn(public)
    lose_turns(rules, table, 1 if rules.penalty_skips else 0)


@compiled
def _swap(rules: Rulebook, table: Table, move: int, miscalled: bool) -> None:
    public = table.public
    places = 1 + move - rules.move_of[rules.option_of[move]]
    _fine(rules, table, miscalled and public.fines_change_hands)
    swap_hands(rules, table, public.to_move, seat_ahead(rules, public, public.to_move, places))
    take_effect(rules, table)


@compiled
def _close_chance_to_catch(rules: Rulebook, table: Table, caught: bool) -> None:
    exposed, table.public.exposed = table.public.exposed + 0, 0
    for seat in range(rules.players):
        if caught and exposed >> seat & 1 and seat != table.public.to_move:
            note(table, Event.PENALISED, seat, 0)
            take(rules, table, seat, CALL_FINE, Cause.PENALTY)


@inline
def _fine(rules: Rulebook, table: Table, miscalled: bool) -> None:
    if miscalled and rules.uno_call == Call.FINED:
        take(rules, table, table.public.to_move, CALL_FINE, Cause.FINE)
