"""The start of a game. `public.score` says who leads, and stays as it is."""

from ..compiler.intrinsics import clear_record, copy_record, scratch
from ..compiler.jit import compiled, inline
from . import piles
from .effects import act_as_start_card
from .hands import forget_known
from .log import CAUSE, Cause, Event, note
from .rng import shuffle
from .seats import previous_seat
from .state import MAX_CARDS, NO_SUIT, NOBODY, PILE, Phase, Rulebook, Struct, Table
from .stock import keep_only_top


@compiled
def shuffle_deck(rules: Rulebook, secrets: Struct, key: int) -> None:
    stock = secrets.stock
    for place in range(MAX_CARDS):
        stock[place] = rules.deck_cards[place]
    secrets.rng = shuffle(stock, rules.deck_size, key)
    secrets.scripted = False


@compiled
def deal(rules: Rulebook, table: Table) -> None:
    """Start a game from the whole deck as it lies in the stock."""
    public = table.public
    public.moves = public.passes = public.drawn = public.pending = 0
    public.effects = public.skips = public.exposed = public.kept = table.log.size = 0
    public.phase = Phase.TURN.value
    public.fines_change_hands = False
    public.direction = 1
    public.to_move = public.score.leader
    public.winner = NOBODY
    public.stock_size = rules.deck_size
    copy_record(public.stock_source, rules.deck)
    forget_known(rules, table)
    for seat in range(rules.players):
        clear_record(public.clues[seat])
        _deal_hand(rules, table, seat)
    _turn_up_start_card(rules, table)
    if rules.start_card:
        act_as_start_card(rules, table)


@inline
def _deal_hand(rules: Rulebook, table: Table, seat: int) -> None:
    public, hand = table.public, scratch(1, PILE)[0]  # In registers, until it is whole.
    piles.clear(hand)
    left = public.stock_size - rules.hand_size
    for place in range(public.stock_size - 1, left - 1, -1):
        piles.add(hand, table.secrets.stock[place])
        note(table, Event.TOOK, seat, table.secrets.stock[place] | Cause.DEAL.value << CAUSE)
    copy_record(table.hands[seat], hand)
    public.stock_size, public.hand_sizes[seat] = left, rules.hand_size


@inline
def _turn_up_start_card(rules: Rulebook, table: Table) -> None:
    public, secrets = table.public, table.secrets
    while not rules.starters >> secrets.stock[public.stock_size - 1] & 1:
        secrets.rng = shuffle(secrets.stock, public.stock_size, secrets.rng)
    public.stock_size -= 1
    public.top = secrets.stock[public.stock_size]
    public.suit = piles.suit_of(rules, public.top)
    public.covered_suit = NO_SUIT
    public.laid_by = previous_seat(rules, public, public.to_move)
    keep_only_top(public)
    note(table, Event.STARTED, public.laid_by, public.top)
