"""What must hold at a table after every move, and a compiled loop that plays and checks it."""

from enum import IntEnum

import numpy as np

from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import fresh_cards
from wildsuit.envs.engine.jit import compiled, inline, kernel
from wildsuit.envs.engine.machine import lowest, scratch
from wildsuit.envs.engine.options import allows, is_over, options
from wildsuit.envs.engine.policy import ask
from wildsuit.envs.engine.rng import below, keyed
from wildsuit.envs.engine.scoring import points
from wildsuit.envs.engine.state import (
    ANY_CARD,
    GROUPS,
    NOBODY,
    PILE,
    Array,
    Phase,
    Pile,
    Rulebook,
    Table,
)
from wildsuit.envs.engine.step import step
from wildsuit.envs.engine.stock import deal
from wildsuit.envs.observations.v0 import MAX_WIDTH, observe

MOVES_PER_MISCALL = 40


class Fault(IntEnum):
    NONE = 0
    CARDS_NOT_CONSERVED = 1
    SIZES_MISCOUNTED = 2
    STOCK_NOT_FROM_ITS_SHUFFLE = 3
    TURN_IMPOSSIBLE = 4
    CLUES_EXCEED_THE_HAND = 5
    OBSERVATION_OUT_OF_BOUNDS = 6
    SCORE_WRONG = 7
    AGENT_MOVED_ILLEGALLY = 8


@kernel
def play_checked(
    book: Array, tables: Array, policies: Array, low: Array, high: Array, key: int, moves: int
) -> tuple[int, int, int]:
    """Play whole games until this many moves or a fault. Return the moves, games and fault."""
    rules, table = book[0], tables[0]
    public, played, games = table.public, 0, 0
    while played < moves:
        games += 1
        deal(rules, table, keyed(key, games))
        luck = keyed(key, -games)
        fault = _fault(rules, table, low, high)
        while fault == Fault.NONE and not is_over(public):
            luck, legal = keyed(luck, 0), options(rules, table)
            policy = policies[below(keyed(luck, 1), len(policies))]
            move = ask(policy, rules, public, table.hands[public.to_move], legal, keyed(luck, 2))
            if not allows(rules, legal, move):
                return played, games, Fault.AGENT_MOVED_ILLEGALLY.value
            miscalled = rules.uno_call and below(keyed(luck, 3), MOVES_PER_MISCALL) == 0
            step(rules, table, move, miscalled)
            played += 1
            fault = _fault(rules, table, low, high)
        if fault:
            return played, games, fault
    return played, games, Fault.NONE.value


@kernel
def find_fault(book: Array, tables: Array, low: Array, high: Array) -> int:
    return _fault(book[0], tables[0], low, high)


@compiled
def _fault(rules: Rulebook, table: Table, low: Array, high: Array) -> int:
    if not _cards_conserved(rules, table):
        return Fault.CARDS_NOT_CONSERVED.value
    if not _sizes_counted(rules, table):
        return Fault.SIZES_MISCOUNTED.value
    if not _stock_from_its_shuffle(table):
        return Fault.STOCK_NOT_FROM_ITS_SHUFFLE.value
    if not _turn_possible(rules, table):
        return Fault.TURN_IMPOSSIBLE.value
    if not _clues_fit(rules, table):
        return Fault.CLUES_EXCEED_THE_HAND.value
    if not _observation_in_bounds(rules, table, low, high):
        return Fault.OBSERVATION_OUT_OF_BOUNDS.value
    if not _scored_rightly(rules, table):
        return Fault.SCORE_WRONG.value
    return Fault.NONE.value


@inline
def _cards_conserved(rules: Rulebook, table: Table) -> bool:
    found, deck = scratch(1, PILE)[0], rules.deck
    piles.clear(found)
    _pour(table.public.discards, found)
    for seat in range(rules.players):
        _pour(table.hands[seat], found)
    for place in range(table.public.stock_size):
        piles.add(found, table.secrets.stock[place])
    odd = found.ones ^ deck.ones | found.twos ^ deck.twos
    return odd | found.fours ^ deck.fours | found.eights ^ deck.eights == 0


@inline
def _pour(source: Pile, target: Pile) -> None:
    cards = piles.held(source)
    while cards:
        for _ in range(piles.copies(source, lowest(cards))):
            piles.add(target, lowest(cards))
        cards &= cards - 1


@inline
def _sizes_counted(rules: Rulebook, table: Table) -> bool:
    public = table.public
    right = public.discard_size == piles.count(public.discards, ANY_CARD)
    for seat in range(rules.players):
        right &= public.hand_sizes[seat] == piles.count(table.hands[seat], ANY_CARD)
    return right


@inline
def _stock_from_its_shuffle(table: Table) -> bool:
    cards = 0
    for place in range(table.public.stock_size):
        cards |= 1 << table.secrets.stock[place]
    return cards & ~piles.held(table.public.stock_source) == 0


@inline
def _turn_possible(rules: Rulebook, table: Table) -> bool:
    public = table.public
    if not (0 <= public.to_move < rules.players and public.moves <= rules.max_moves):
        return False
    legal = options(rules, table)
    if is_over(public):
        return legal == 0
    waiting = public.phase == Phase.STACK or public.phase == Phase.CHALLENGE
    return (
        legal != 0
        and legal & ANY_CARD & ~piles.held(table.hands[public.to_move]) == 0
        and waiting == (public.pending > 0)
        and piles.copies(public.discards, public.top) > 0
        and (rules.suit_namers | rules.of_suit[public.suit]) >> public.top & 1 == 1
        and (rules.draw_limit == 0 or public.drawn <= rules.draw_limit)
    )


@inline
def _clues_fit(rules: Rulebook, table: Table) -> bool:
    fit = True
    for seat in range(rules.players):
        fit &= fresh_cards(table.public, seat) >= 0
        for group in range(GROUPS):
            fit &= table.public.group_sizes[seat, group] >= 0
    return fit


@inline
def _observation_in_bounds(rules: Rulebook, table: Table, low: Array, high: Array) -> bool:
    seat, row = table.public.to_move, scratch(MAX_WIDTH, np.float32)
    observe(rules, table.public, table.hands[seat], seat, options(rules, table), row)
    inside = True
    for column in range(len(low)):
        inside &= (low[column] <= row[column]) & (row[column] <= high[column])
    return inside


@inline
def _scored_rightly(rules: Rulebook, table: Table) -> bool:
    public = table.public
    right, total = is_over(public) or public.winner == NOBODY, 0
    for seat in range(rules.players):
        won, score = seat == public.winner, points(rules, table, seat)
        right &= (public.hand_sizes[seat] == 0) == (won and public.phase == Phase.WENT_OUT)
        right &= score >= 0 if won else score <= 0
        total += score
    return right and total == 0
