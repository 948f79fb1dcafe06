"""Taking cards from the stock, and refilling it."""

from ..compiler.intrinsics import copy_record
from ..compiler.jit import compiled, inline
from . import piles
from .log import CAUSE, Cause, Event, note
from .rng import shuffle
from .state import MAX_CARDS, Public, Rulebook, Table


@inline
def can_take(rules: Rulebook, public: Public) -> bool:
    return public.stock_size > 0 or (rules.reshuffle and public.discard_size > 1)


@inline
def take_one(table: Table, seat: int, cause: Cause) -> int:
    """Give the seat a card, which `can_take` has promised, and return it."""
    public = table.public
    if public.stock_size == 0:
        _reshuffle(table)
    public.stock_size -= 1
    card = table.secrets.stock[public.stock_size]
    piles.add(table.hands[seat], card)
    public.hand_sizes[seat] += 1
    note(table, Event.TOOK, seat, card | cause.value << CAUSE)
    return card


@compiled
def take(rules: Rulebook, table: Table, seat: int, wanted: int, cause: Cause) -> None:
    """Give the seat cards, as far as they reach."""
    for _ in range(wanted):
        if not can_take(rules, table.public):
            break
        take_one(table, seat, cause)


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
    keep_only_top(public)
    note(table, Event.RESHUFFLED, 0, 0)


@inline
def keep_only_top(public: Public) -> None:
    piles.clear(public.discards)
    piles.add(public.discards, public.top)
    public.discard_size = 1
