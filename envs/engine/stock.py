"""Dealing, and taking cards from the stock."""

from . import piles
from .clues import forget_clues
from .jit import compiled, inline
from .machine import copy_record
from .rng import shuffle
from .state import MAX_CARDS, NOBODY, Phase, Public, Rulebook, Table


@compiled
def deal(rules: Rulebook, table: Table, key: int) -> None:
    """Start a game from a shuffled deck."""
    stock = table.secrets.stock
    for place in range(MAX_CARDS):
        stock[place] = rules.deck_cards[place]
    table.secrets.rng = shuffle(stock, rules.deck_size, key)
    deal_from_stock(rules, table)


@compiled
def deal_from_stock(rules: Rulebook, table: Table) -> None:
    """Start a game from the whole deck as it lies in the stock."""
    public, secrets = table.public, table.secrets
    public.moves = public.to_move = public.passes = public.drawn = public.pending = 0
    public.phase = Phase.TURN.value
    public.direction = 1
    public.winner = NOBODY
    public.stock_size = rules.deck_size
    copy_record(public.stock_source, rules.deck)
    clear_aftermath(public)
    for seat in range(rules.players):
        piles.clear(table.hands[seat])
        public.hand_sizes[seat] = 0
        forget_clues(public, seat)
        for _ in range(rules.hand_size):
            _take_top(table, seat)

    while not rules.starters >> secrets.stock[public.stock_size - 1] & 1:
        secrets.rng = shuffle(secrets.stock, public.stock_size, secrets.rng)
    public.stock_size -= 1
    public.top = secrets.stock[public.stock_size]
    public.suit = public.covered_suit = rules.suit_after[rules.move_of[public.top]]
    _keep_only_top(public)


@inline
def clear_aftermath(public: Public) -> None:
    last = public.last
    last.fined = last.dealt = 0
    last.victim = last.skipped = NOBODY
    last.reshuffled = False


@inline
def can_take(rules: Rulebook, public: Public) -> bool:
    return public.stock_size > 0 or (rules.reshuffle and public.discard_size > 1)


@inline
def take_one(table: Table, seat: int) -> int:
    """Give the seat a card, which `can_take` has promised, and return it."""
    if table.public.stock_size == 0:
        _reshuffle(table)
    return _take_top(table, seat)


@compiled
def take(rules: Rulebook, table: Table, seat: int, wanted: int) -> int:
    """Give the seat cards as far as they reach, and return how many it got."""
    taken = 0
    while taken < wanted and can_take(rules, table.public):
        take_one(table, seat)
        taken += 1
    return taken


@inline
def _take_top(table: Table, seat: int) -> int:
    public = table.public
    public.stock_size -= 1
    card = table.secrets.stock[public.stock_size]
    piles.add(table.hands[seat], card)
    public.hand_sizes[seat] += 1
    return card


@compiled
def _reshuffle(table: Table) -> None:
    public, secrets = table.public, table.secrets
    copy_record(public.stock_source, public.discards)
    piles.remove(public.stock_source, public.top)
    size = public.discard_size - 1
    if secrets.scripted:
        for place in range(size):
            secrets.stock[place] = secrets.stock[MAX_CARDS - size + place]
        secrets.scripted = False
    else:
        piles.lay_out(public.stock_source, secrets.stock)
        secrets.rng = shuffle(secrets.stock, size, secrets.rng)
    public.stock_size = size
    public.last.reshuffled = True
    _keep_only_top(public)


@inline
def _keep_only_top(public: Public) -> None:
    piles.clear(public.discards)
    piles.add(public.discards, public.top)
    public.discard_size = 1
