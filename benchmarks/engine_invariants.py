"""What must hold at a table after every move, and a compiled loop that plays and checks it."""

from enum import IntEnum

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_record, lowest, scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import fresh_cards
from wildsuit.envs.engine.deal import deal, shuffle_deck
from wildsuit.envs.engine.hands import known_to
from wildsuit.envs.engine.log import CAUSE, Cause, Event, attach, detach, unpacked
from wildsuit.envs.engine.options import allows, is_offer, is_over, lays_a_card, options
from wildsuit.envs.engine.policy import call_policy
from wildsuit.envs.engine.rng import below, keyed
from wildsuit.envs.engine.scoring import add_game, has_won, points, reward
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CHALLENGE,
    GROUPS,
    MAX_SEATS,
    NO_SUIT,
    NOBODY,
    PILE,
    PRESUMED,
    PROVED,
    Array,
    Call,
    Effect,
    Phase,
    Pile,
    Public,
    Rulebook,
    Table,
)
from wildsuit.envs.engine.step import step
from wildsuit.envs.observations import summary, v0

MOVES_PER_FINE = 40
MOVES_PER_MISS = 2  # Where a missed call has to be caught.


class Fault(IntEnum):
    NONE = 0
    CARDS_NOT_CONSERVED = 1
    SIZES_MISCOUNTED = 2
    STOCK_NOT_FROM_ITS_SHUFFLE = 3
    TURN_IMPOSSIBLE = 4
    EFFECT_LEFT_OVER = 5
    CLUES_EXCEED_THE_HAND = 6
    PROVED_CLUE_FALSE = 7
    LOGGED_PROOF_FALSE = 8
    KNOWN_CARD_NOT_HELD = 9
    OBSERVATION_OUT_OF_BOUNDS = 10
    SCORE_WRONG = 11
    AGENT_MOVED_ILLEGALLY = 12
    WILD_ON_A_WILD = 13
    FINE_CHANGED_HANDS = 14
    HAND_NOT_SHOWN = 15


@kernel
def play_checked(
    book: Array,
    tables: Array,
    events: Array,
    known: Array,
    bounds: tuple[Array, Array, Array],
    policies: Array,
    key: int,
    moves: int,
    phases: Array,
) -> tuple[int, int, int]:
    """Play whole games until this many moves or a fault. Return the moves, games and fault.

    The games make up one match. `phases` counts the decisions and the endings of each kind.
    """
    rules, table = book[0], tables[0]
    public, played, games = table.public, 0, 0
    attach(table, events, known)
    while played < moves:
        games += 1
        shuffle_deck(rules, table.secrets, keyed(key, games))
        deal(rules, table)
        fault = _play_out(rules, table, events, bounds, policies, keyed(key, -games), phases)
        played += public.moves
        if fault:
            return played, games, fault
        winnings = 0 if public.winner == NOBODY else points(rules, table, public.winner)
        add_game(rules, public.score, public.winner, winnings)
    return played, games, Fault.NONE.value


@kernel
def find_fault(
    book: Array, tables: Array, events: Array, known: Array, bounds: tuple[Array, Array, Array]
) -> int:
    attach(tables[0], events, known)
    fault = _fault(book[0], tables[0], bounds)
    detach(tables[0])
    return fault


@compiled
def _play_out(
    rules: Rulebook,
    table: Table,
    events: Array,
    bounds: tuple[Array, Array, Array],
    policies: Array,
    luck: int,
    phases: Array,
) -> int:
    public, held_at_lay, suspect = table.public, 0, scratch(1, PILE)[0]
    rarity = MOVES_PER_MISS if rules.uno_call == Call.CAUGHT else MOVES_PER_FINE
    while True:
        phases[public.phase] += 1
        fault = _fault(rules, table, bounds)
        if fault or is_over(public):
            return fault
        luck, legal, seat = keyed(luck, 0), options(rules, table), public.to_move
        hand, known = table.hands[seat], known_to(rules, table, seat)
        policy = policies[below(keyed(luck, 1), len(policies))]
        move = call_policy(policy, rules, public, hand, known, legal, keyed(luck, 2))
        if not allows(rules, legal, move):
            return Fault.AGENT_MOVED_ILLEGALLY.value

        if not rules.wild_on_wild and rules.wilds >> public.top & 1 and legal & rules.wilds:
            return Fault.WILD_ON_A_WILD.value

        held, drawn = piles.held(hand), table.secrets.drawn_card
        copy_record(suspect, table.hands[public.laid_by])
        table.log.size = 0  # The log has room for just one move, as the rulebook reckons it.
        step(rules, table, move, rules.uno_call != 0 and below(keyed(luck, 3), rarity) == 0)
        if not _proofs_true(events[: table.log.size], held, drawn, held_at_lay):
            return Fault.LOGGED_PROOF_FALSE.value
        if _fine_changes_hands(public, events[: table.log.size]):
            return Fault.FINE_CHANGED_HANDS.value
        if move == CHALLENGE and piles.differing(known.held_by[public.laid_by], suspect):
            return Fault.HAND_NOT_SHOWN.value
        if lays_a_card(rules, move):
            held_at_lay = held


@inline
def _proofs_true(events: Array, held: int, drawn: int, held_at_lay: int) -> bool:
    """The sets of cards are from before the move: its player's, and the top card's player's."""
    true = True
    for event in events:
        kind, _, cards = unpacked(event)
        true &= kind != Event.LACKED or held & cards == 0
        true &= kind != Event.DREW_ONE_OF or drawn & cards != 0
        true &= kind != Event.BLUFFED or held_at_lay & cards != 0
        true &= kind != Event.DID_NOT_BLUFF or held_at_lay & cards == 0
    return true


@inline
def _fine_changes_hands(public: Public, events: Array) -> bool:
    """Whether the move was fined, though hands moved with it or are about to."""
    waiting = public.effects & (1 << Effect.SWAP.value | 1 << Effect.ROTATE.value) != 0
    fined, moves = False, waiting or public.phase == Phase.SWAP
    for event in events:
        kind, _, payload = unpacked(event)
        fined |= kind == Event.TOOK and payload >> CAUSE == Cause.FINE
        moves |= kind == Event.SWAPPED or kind == Event.ROTATED
    return fined and moves


@compiled
def _fault(rules: Rulebook, table: Table, bounds: tuple[Array, Array, Array]) -> int:
    if not _cards_conserved(rules, table):
        return Fault.CARDS_NOT_CONSERVED.value
    if not _sizes_counted(rules, table):
        return Fault.SIZES_MISCOUNTED.value
    if not _stock_from_its_shuffle(table):
        return Fault.STOCK_NOT_FROM_ITS_SHUFFLE.value
    if not _turn_possible(rules, table):
        return Fault.TURN_IMPOSSIBLE.value
    if not _effects_spent(rules, table.public):
        return Fault.EFFECT_LEFT_OVER.value
    if not _clues_fit(rules, table):
        return Fault.CLUES_EXCEED_THE_HAND.value
    if not _proved_clues_true(rules, table):
        return Fault.PROVED_CLUE_FALSE.value
    if not _known_cards_held(rules, table):
        return Fault.KNOWN_CARD_NOT_HELD.value
    if not _observations_in_bounds(rules, table, bounds):
        return Fault.OBSERVATION_OUT_OF_BOUNDS.value
    if not _scored_rightly(rules, table):
        return Fault.SCORE_WRONG.value
    return Fault.NONE.value


@inline
def _cards_conserved(rules: Rulebook, table: Table) -> bool:
    found = scratch(1, PILE)[0]
    copy_record(found, table.public.discards)
    for seat in range(rules.players):
        _pour(table.hands[seat], found)
    for place in range(table.public.stock_size):
        piles.add(found, table.secrets.stock[place])
    return piles.differing(found, rules.deck) == 0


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
        and (legal & ANY_CARD != 0 or not is_offer(public))
        and (waiting == (public.pending > 0) or _effects_wait(public))
        and piles.copies(public.discards, public.top) > 0
        and (rules.suit_namers | rules.of_suit[public.suit]) >> public.top & 1 == 1
        and (rules.suits_in_play | (rules.start_card != 0) << NO_SUIT) >> public.suit & 1 == 1
        and (rules.draw_limit == 0 or public.drawn <= rules.draw_limit)
    )


@inline
def _effects_wait(public: Public) -> bool:
    return is_offer(public) or public.phase == Phase.SWAP


@inline
def _effects_spent(rules: Rulebook, public: Public) -> bool:
    spent = public.effects == 0 and public.skips == 0
    can_be_caught = rules.uno_call == Call.CAUGHT and public.drawn == 0
    return (spent or _effects_wait(public) or public.phase == Phase.OUT_OF_MOVES) and (
        public.exposed == 0 or can_be_caught
    )


@inline
def _clues_fit(rules: Rulebook, table: Table) -> bool:
    fit = True
    for seat in range(rules.players):
        for account in (PRESUMED, PROVED):
            fit &= fresh_cards(table.public, seat, account) >= 0
            for group in range(GROUPS):
                fit &= table.public.clues[seat].sizes[account, group] >= 0
    return fit


@inline
def _proved_clues_true(rules: Rulebook, table: Table) -> bool:
    """Whether each real hand can fill its groups. By Hall's theorem it can just when, for every
    choice of groups, it has as many cards that one of them allows as they have places."""
    true = True
    for seat in range(rules.players):
        clues = table.public.clues[seat]
        for chosen in range(1, 1 << GROUPS):
            allowed = places = 0
            for group in range(GROUPS):
                if chosen >> group & 1:
                    allowed |= ~clues.lacks[PROVED, group]
                    places += clues.sizes[PROVED, group]
            true &= piles.count(table.hands[seat], allowed) >= places
    return true


@inline
def _known_cards_held(rules: Rulebook, table: Table) -> bool:
    held = True
    for viewer in range(rules.players * rules.shows_hands):
        known = known_to(rules, table, viewer)
        for seat in range(rules.players):
            cards = piles.held(known.held_by[seat])
            while cards:
                card, cards = lowest(cards), cards & cards - 1
                copies = piles.copies(known.held_by[seat], card)
                held &= seat != viewer and copies <= piles.copies(table.hands[seat], card)
    return held


@inline
def _observations_in_bounds(
    rules: Rulebook, table: Table, bounds: tuple[Array, Array, Array]
) -> bool:
    """`bounds` has the most of each compact column, and the least and most of version 0's."""
    public, (most, low, high) = table.public, bounds
    seat, legal, inside = public.to_move, options(rules, table), True
    hand, known = table.hands[seat], known_to(rules, table, seat)
    row = scratch(_WIDTH, np.uint8)
    summary.observe(rules, public, hand, known, legal, seat, row)
    for column in range(len(most)):
        inside &= row[column] <= most[column]
    if len(low):
        floats = scratch(_V0_WIDTH, np.float32)
        v0.observe(rules, public, hand, seat, legal, floats)
        for column in range(len(low)):
            inside &= (low[column] <= floats[column]) & (floats[column] <= high[column])
    return inside


_WIDTH, _V0_WIDTH = summary.width(MAX_SEATS), v0.width(MAX_SEATS)


@inline
def _scored_rightly(rules: Rulebook, table: Table) -> bool:
    public = table.public
    right, total, rewards = is_over(public) or public.winner == NOBODY, 0, 0.0
    for seat in range(rules.players):
        went_out = seat == public.winner and public.phase == Phase.WENT_OUT
        right &= (public.hand_sizes[seat] == 0) == went_out
    for seat in range(rules.players if is_over(public) else 0):
        score = points(rules, table, seat)
        right &= score >= 0 if seat == public.winner else score <= 0
        right &= score == 0 or seat == public.winner or not has_won(rules, public.winner, seat)
        total += score
        rewards += reward(rules, table, seat, True) + reward(rules, table, seat, False)
    return right and total == 0 and abs(rewards) < 1e-9
