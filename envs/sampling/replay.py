"""Plays the moves that one seat saw on a sampled deal."""

from ..compiler.jit import compiled, kernel
from ..engine.log import MISCALLED, Event, attach, detach, move_and_phase, unpacked
from ..engine.options import allows, is_offer, is_over, lays_a_card, options
from ..engine.state import MAX_CARDS, PASS, Array, Phase, Rulebook, Table
from ..engine.step import step


@kernel
def replay(
    book: Array, tables: Array, events: Array, known: Array, seen: Array, cards: Array, end: Array
) -> bool:
    """Play the moves that were seen on a sampled deal, and tell whether it ends in this view.

    `cards` are those of the later shuffles. Offers that were not seen are declined.
    """
    rules, table, view = book[0], tables[0], end[0]
    attach(table, events, known)
    legal, used = True, 0
    for place in range(len(seen)):
        kind, seat, payload = unpacked(seen[place])
        if kind == Event.MOVE and legal:
            move, phase = move_and_phase(payload)
            used += _decline_until(rules, table, seat, phase, cards[used:])
            legal = table.public.to_move == seat and allows(rules, options(rules, table), move)
            if legal:
                used += _step(rules, table, move, payload >> MISCALLED & 1 != 0, cards[used:])
    if view.public.phase != Phase.OFFER:
        _decline_until(rules, table, view.public.to_move, view.public.phase, cards[used:])
    detach(table)
    return legal and (not is_over(table.public) or table.public.winner == view.public.winner)


@compiled
def _decline_until(rules: Rulebook, table: Table, seat: int, phase: int, cards: Array) -> int:
    public, used = table.public, 0
    while is_offer(public) and (public.to_move != seat or public.phase != phase):
        used += _step(rules, table, PASS, False, cards[used:])
    return used


@compiled
def _step(rules: Rulebook, table: Table, move: int, miscalled: bool, cards: Array) -> int:
    """Play the move. A reshuffle takes its order from `cards`, and their number is returned."""
    secrets = table.secrets
    size = table.public.discard_size - 1 + lays_a_card(rules, move)
    secrets.scripted = scripted = 0 < size <= len(cards)
    for place in range(size * scripted):
        secrets.stock[MAX_CARDS - 1 - place] = cards[place]
    step(rules, table, move, miscalled)
    reshuffled, secrets.scripted = scripted and not secrets.scripted, False
    return size * reshuffled
