"""A Markov chain over deals, which visits each as often as it would have led to the moves seen.

It starts from a deal that fits the log. Metropolis steps trade the cards of two slots, and Gibbs
steps draw each seat's style of play. So by Bayes' rule the hands come from their posterior.
"""

import numpy as np

from wildsuit.envs.compiler.intrinsics import copy_record, scratch
from wildsuit.envs.compiler.jit import compiled, inline, kernel
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.log import detach
from wildsuit.envs.engine.options import can_be_challenged
from wildsuit.envs.engine.rng import keyed, shuffle
from wildsuit.envs.engine.state import (
    ANY_CARD,
    MAX_SEATS,
    PILE,
    Array,
    Rulebook,
    Struct,
    Table,
    record,
)
from wildsuit.envs.sampling.constraints import NEVER, Demand, follow_hands
from wildsuit.envs.sampling.deals import roll, trade

from .habits import STYLES, likelihood, situation

MAX_CHOICES = 256  # Earlier ones say little about the cards that are held now.
_STYLE_COUNT = len(STYLES)
# The strictest about what a player holds. A chain leaves it readily, but is slow to find it.
_FIRST_STYLE = list(STYLES).index("simple")
_SWEEPS_A_STYLE = 2
_TRIES = 5  # In a sweep, to trade a card that is still held.

CHAIN = record(
    sweeps="i8",
    priors=("f8", _STYLE_COUNT),
    style=("i8", MAX_SEATS),
    hand_of=("i8", MAX_SEATS),
    last=("i8", MAX_SEATS),  # Each hand's last demand,
    latest=("i8", MAX_SEATS),  # and its latest choice.
    earlier=("i8", MAX_CHOICES),  # For each choice, the one before from the same hand.
    likelihood=("f8", MAX_CHOICES),
    proposed=("f8", MAX_CHOICES),
    stock="i8",  # Its first slot.
)
# What the chain works on: the search, slots and demands of a deal, and choices with their weights.
Evidence = tuple[Array, Array, Array, Array, Array]


@kernel
def start(book: Array, view: Array, seen: Array, evidence: Evidence, chains: Array) -> None:
    """The choices must be in order of time."""
    rules, chain, (search, slots, demands, choices, _) = book[0], chains[0], evidence
    for seat in range(rules.players):
        chain.style[seat], chain.hand_of[seat], chain.latest[seat] = _FIRST_STYLE, seat, NEVER
    for event in seen:
        follow_hands(rules, event, chain.hand_of)
    for place in range(search[0].slots):
        slots[place].keepable = slots[place].allowed
    lacked = scratch(MAX_SEATS, np.int64)
    for hand in range(rules.players):
        lacked[hand] = 0
    for place in range(len(demands) - 1, -1, -1):
        demand = demands[place]
        if demand.later == NEVER:
            chain.last[demand.hand] = place
        if demand.kind == Demand.LACK and demand.if_draw4 == NEVER:
            lacked[demand.hand] |= demand.subject
        elif demand.kind == Demand.TAKE:
            slots[demand.subject].keepable &= ~lacked[demand.hand]
    for place in range(len(choices)):
        hand = demands[choices[place].demand].hand
        chain.earlier[place], chain.latest[hand] = chain.latest[hand], place
        chain.likelihood[place] = _likelihood(rules, evidence, place, _FIRST_STYLE)
    chain.stock = search[0].slots - view[0].public.stock_size


@kernel
def deal_worlds(
    book: Array, view: Array, evidence: Evidence, chains: Array, sweeps: int, worlds: Array
) -> None:
    """Fill each of `worlds` after so many more sweeps over the slots."""
    rules, chain = book[0], chains[0]
    for world in range(len(worlds)):
        for _ in range(sweeps):
            _sweep(rules, evidence, chain)
            chain.sweeps += 1
            if chain.sweeps % _SWEEPS_A_STYLE == 0:
                _draw_styles(rules, evidence, chain)
        _lay_out(rules, view[0], evidence, chain, worlds[world])


@inline
def _sweep(rules: Rulebook, evidence: Evidence, chain: Struct) -> None:
    """Most trades would miss a demand. Quick tests rule out nearly all of those."""
    search, slots, demands = evidence[0][0], evidence[1], evidence[2]
    for place in range(search.mixed_count):
        one = search.mixed[place]
        mine = slots[one]
        for _ in range(_TRIES if _is_kept(chain, demands, mine) else 0):
            other = mine.first + roll(search, mine.size)
            theirs = slots[other]
            fit = mine.keepable >> theirs.card & theirs.keepable >> mine.card & 1
            if fit and theirs.hand != mine.hand and _is_kept(chain, demands, theirs):
                _try_trade(rules, evidence, chain, one, other)
        # Within a hand, a trade changes only when each card came.
        other = search.mixed[min(place + 1 + roll(search, 8), search.mixed_count - 1)]
        earlier = slots[other]
        if earlier.hand == mine.hand and earlier.first == mine.first:
            still_held = piles.held(demands[mine.taken].held) & mine.allowed
            lacked_between = mine.keepable & ~earlier.keepable
            if still_held >> earlier.card & ~lacked_between >> mine.card & 1:
                _try_trade(rules, evidence, chain, one, other)


@inline
def _is_kept(chain: Struct, demands: Array, slot: Struct) -> bool:
    """Whether such a card still lies where the slot's went, so that another could have."""
    if slot.hand == NEVER:
        return True
    return piles.held(demands[chain.last[slot.hand]].held) >> slot.card & 1 != 0


@compiled
def _try_trade(rules: Rulebook, evidence: Evidence, chain: Struct, one: int, other: int) -> None:
    search, slots, demands = evidence[0][0], evidence[1], evidence[2]
    mine, theirs = slots[min(one, other)], slots[max(one, other)]
    card, apart = mine.card, mine.hand != theirs.hand
    trade(search, slots, demands, one, other, 0)
    if mine.card == card:
        return
    until = NEVER if apart else theirs.named
    ratio = _reweigh(rules, evidence, chain, mine, until)
    ratio *= _reweigh(rules, evidence, chain, theirs, until) if apart else 1.0
    if ratio < 1 and _chance(search) >= ratio:
        trade(search, slots, demands, one, other, 0)
        return
    _accept(evidence[3], chain, mine, until)
    if apart:
        _accept(evidence[3], chain, theirs, until)


@compiled
def _reweigh(rules: Rulebook, evidence: Evidence, chain: Struct, slot: Struct, until: int) -> float:
    """How much likelier the choices of the slot's hand have become."""
    choices, ratio = evidence[3], 1.0
    place = NEVER if slot.hand == NEVER else chain.latest[slot.hand]
    while place != NEVER and choices[place].demand >= slot.taken:
        if choices[place].demand <= until:
            style = chain.style[choices[place].seat]
            chain.proposed[place] = _likelihood(rules, evidence, place, style)
            ratio *= chain.proposed[place] / chain.likelihood[place]
        place = chain.earlier[place]
    return ratio


@inline
def _accept(choices: Array, chain: Struct, slot: Struct, until: int) -> None:
    place = NEVER if slot.hand == NEVER else chain.latest[slot.hand]
    while place != NEVER and choices[place].demand >= slot.taken:
        if choices[place].demand <= until:
            chain.likelihood[place] = chain.proposed[place]
        place = chain.earlier[place]


@compiled
def _likelihood(rules: Rulebook, evidence: Evidence, place: int, style: int) -> float:
    _, slots, demands, choices, weights = evidence
    choice, hand = choices[place], scratch(1, PILE)[0]
    drawn = situation(rules, choice, slots, demands, hand)
    return likelihood(rules, choice, hand, drawn, weights[place, style])


@compiled
def _draw_styles(rules: Rulebook, evidence: Evidence, chain: Struct) -> None:
    search, choices, odds = evidence[0][0], evidence[3], scratch(_STYLE_COUNT, np.float64)
    for seat in range(rules.players):
        was, total = chain.style[seat], 0.0
        for style in range(_STYLE_COUNT):
            odds[style] = chain.priors[style]
            for place in range(len(choices) * (style != was)):
                if choices[place].seat == seat:
                    odds[style] *= (
                        _likelihood(rules, evidence, place, style) / chain.likelihood[place]
                    )
            total += min(odds[style], 1e300)
        mark, style = total * _chance(search), 0
        while style + 1 < _STYLE_COUNT and mark >= odds[style]:
            mark, style = mark - odds[style], style + 1
        chain.style[seat] = style
        for place in range(len(choices) * (style != was)):
            if choices[place].seat == seat:
                chain.likelihood[place] = _likelihood(rules, evidence, place, style)


@inline
def _chance(search: Struct) -> float:
    return roll(search, 1 << 22) / (1 << 22)


@compiled
def _lay_out(
    rules: Rulebook, view: Struct, evidence: Evidence, chain: Struct, world: Table
) -> None:
    """The table at which the viewer would sit, with a stock that is shuffled anew."""
    search, slots, demands, _, _ = evidence
    public, secrets = world.public, world.secrets
    detach(world)
    copy_record(public, view.public)
    for seat in range(rules.players):
        copy_record(world.hands[seat], demands[chain.last[chain.hand_of[seat]]].held)
    for place in range(public.stock_size):
        secrets.stock[place] = slots[chain.stock + place].card
    secrets.rng = shuffle(secrets.stock, public.stock_size, keyed(search[0].key, -chain.sweeps))
    # A typed position may leave discards unnamed.
    for place in range(
        chain.stock * (piles.count(public.discards, ANY_CARD) < public.discard_size)
    ):
        if slots[place].hand == NEVER and slots[place].allowed == ANY_CARD:
            piles.add(public.discards, slots[place].card)
    secrets.drawn_card = view.options & ANY_CARD
    secrets.scripted = secrets.bluffed = False
    if public.pending and can_be_challenged(rules, public.top):
        suspect = world.hands[public.laid_by]
        secrets.bluffed = piles.held(suspect) & rules.of_suit[public.covered_suit] != 0
