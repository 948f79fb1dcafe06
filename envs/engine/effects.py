"""What special cards do. Effects are gathered as cards are laid, and act once no offer is left."""

from ..compiler.jit import compiled, inline
from .hands import rotate_hands, swap_hands
from .log import Cause, Event, note
from .options import can_be_challenged
from .seats import next_seat
from .state import MAX_PENDING, MAX_SKIPS, Effect, Phase, Public, Rulebook, Table
from .stock import take
from .turn_order import end_turn, lose_turns, start_turn


@inline
def gather_effect(rules: Rulebook, public: Public, card: int) -> None:
    if not rules.actions >> card & 1:
        return
    effect = rules.effect[card]
    if effect == Effect.PENALTY:
        public.pending = min(public.pending + rules.penalty[card], MAX_PENDING)
    elif effect == Effect.SKIP or (effect == Effect.REVERSE and rules.players == 2):
        public.skips += 1
        if public.skips > MAX_SKIPS:  # A whole round of skips changes nothing.
            public.skips -= rules.players
    elif effect == Effect.REVERSE:
        public.effects ^= 1 << effect
    else:
        public.effects |= 1 << effect


@inline
def take_effect(rules: Rulebook, table: Table) -> None:
    """The gathered effects act for the mover, and the turn passes."""
    public = table.public
    if public.effects | public.skips | public.pending:
        _act_in_order(rules, table)
    else:
        end_turn(rules, public)


@compiled
def _act_in_order(rules: Rulebook, table: Table) -> None:
    """The direction turns, hands move, a penalty hits, and seats are skipped."""
    public = table.public
    mover = public.to_move
    went_out = public.hand_sizes[mover] == 0
    if _claim(public, Effect.REVERSE):
        _reverse(table)
    if _claim(public, Effect.SWAP) and not went_out:
        if rules.players > 2:
            public.phase = Phase.SWAP.value  # The rest waits until the mover has picked a seat.
            return
        swap_hands(rules, table, mover, next_seat(rules, public, mover))
    if _claim(public, Effect.ROTATE) and not went_out:
        rotate_hands(rules, table)

    again, skips = _claim(public, Effect.AGAIN), public.skips + 0
    public.skips = 0
    end_turn(rules, public)
    if public.pending:
        if not went_out and _waits_for_an_answer(rules, public):
            return
        deal_penalty(rules, table, public.to_move)
        skips += rules.penalty_skips
    if again:
        public.to_move = mover
    else:
        lose_turns(rules, table, skips)


@inline
def _claim(public: Public, effect: Effect) -> bool:
    """Whether this effect is among those gathered. It no longer is afterwards."""
    gathered = public.effects >> effect.value & 1 != 0
    public.effects &= ~(1 << effect.value)
    return gathered


@inline
def _reverse(table: Table) -> None:
    table.public.direction = -table.public.direction
    note(table, Event.REVERSED, 0, 0)


@inline
def _waits_for_an_answer(rules: Rulebook, public: Public) -> bool:
    if rules.stacking:
        public.phase = Phase.STACK.value
    elif can_be_challenged(rules, public.top):
        public.phase = Phase.CHALLENGE.value
    return public.phase != Phase.TURN


@inline
def deal_penalty(rules: Rulebook, table: Table, victim: int) -> None:
    note(table, Event.PENALISED, victim, 0)
    take(rules, table, victim, table.public.pending, Cause.PENALTY)
    table.public.pending = 0


@compiled
def act_as_start_card(rules: Rulebook, table: Table) -> None:
    public = table.public
    effect = rules.effect[public.top]
    if effect == Effect.REVERSE:
        _reverse(table)
        public.to_move = public.laid_by
        start_turn(public)
    elif effect == Effect.SKIP or effect == Effect.PENALTY:
        public.to_move = public.laid_by
        gather_effect(rules, public, public.top)
        _act_in_order(rules, table)
