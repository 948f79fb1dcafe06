"""What a seat's moves give away about its hand. All of it is public, and no rule depends on it.

A player who draws lacks everything that matched. That stays true of the cards it held then, so its
hand falls into *groups* by age, oldest first, each with the set of cards it cannot contain. Cards
taken since the last such moment are *fresh*, and could be anything.

There are two such accounts. `PRESUMED` takes it that nobody holds back a playable card. `PROVED`
has only what the rules make certain, and each proof goes into the log as well.
"""

from ..compiler.jit import compiled, inline
from .log import Event, note
from .options import barred, draw_or_pass, matching
from .piles import suit_of
from .state import (
    ANY_CARD,
    GROUPS,
    MAY_DRAW,
    PRESUMED,
    PROVED,
    Array,
    Draw4,
    Phase,
    PlayDrawn,
    Public,
    Rulebook,
    Struct,
    Table,
)

MAX_LEANING = 3
MAX_SHED = 15
_MAX_GROUPED = 127


@inline
def fresh_cards(public: Public, seat: int, account: int) -> int:
    fresh = public.hand_sizes[seat] + 0
    for group in range(GROUPS):
        fresh -= public.clues[seat].sizes[account, group]
    return fresh


@inline
def ruled_out(public: Public, seat: int, cards: int, account: int) -> int:
    """How many of the seat's cards can be none of this set."""
    total, clues = 0, public.clues[seat]
    for group in range(GROUPS):
        total += clues.sizes[account, group] * (cards & ~clues.lacks[account, group] == 0)
    return total


@inline
def infer_from_no_play(rules: Rulebook, table: Table, passes: bool) -> None:
    """The mover is about to draw or pass."""
    if table.log.skips_clues:
        return
    public = table.public
    seat, clues = public.to_move, public.clues[public.to_move]
    lacked = matching(rules, public.top, public.suit)
    if rules.holds_back:
        lacked &= ~barred(rules, public)
    may_keep = passes and public.phase == Phase.DREW and rules.play_drawn == PlayDrawn.MAY

    agreed = not clues.differ
    # Good players keep a wild that they have just drawn.
    add_lack(public, seat, lacked & ~rules.wilds if may_keep else lacked, PRESUMED, 0)
    clues.shed = clues.leaning[public.suit] = 0
    if table.log.skips_proofs:
        return
    if public.phase == Phase.TURN:
        if not rules.draw_freely and agreed:
            note(table, Event.LACKED, seat, lacked)
            for group in range(GROUPS):
                clues.lacks[PROVED, group] = clues.lacks[PRESUMED, group]
                clues.sizes[PROVED, group] = clues.sizes[PRESUMED, group]
            clues.differ = False
        elif not rules.draw_freely:
            prove_lack(table, seat, lacked)
    elif not may_keep:
        _prove_drawn_card_useless(rules, table, lacked)
    elif draw_or_pass(rules, public) == MAY_DRAW:  # With a useless card it would have drawn again.
        note(table, Event.DREW_ONE_OF, seat, lacked)


@compiled
def _prove_drawn_card_useless(rules: Rulebook, table: Table, lacked: int) -> None:
    public = table.public
    if rules.draw4 == Draw4.NO_SUIT:
        lacked &= ~rules.draw4s
    note(table, Event.DREW_ONE_OF, public.to_move, ANY_CARD & ~lacked)
    # Then the whole hand lacks them, unless it was never shown to or a fine has added to it.
    if not rules.draw_freely and fresh_cards(public, public.to_move, PROVED) == 1:
        add_lack(public, public.to_move, lacked & ~rules.never_last, PROVED, 0)


@inline
def infer_from_challenge(rules: Rulebook, table: Table) -> None:
    """The challenge shows whether the top card's player held the suit that it covered."""
    public = table.public
    seat, cards = public.laid_by, rules.of_suit[public.covered_suit]
    public.clues[seat].holds |= table.secrets.bluffed << public.covered_suit
    note(table, Event.BLUFFED if table.secrets.bluffed else Event.DID_NOT_BLUFF, seat, cards)
    if not (table.secrets.bluffed or table.log.skips_proofs):
        add_lack(public, seat, cards, PROVED, public.hand_sizes[seat] - public.kept)


@inline
def infer_from_lay(rules: Rulebook, table: Table, card: int, suit: int) -> None:
    """The mover is about to lay this card, which leaves this suit in force."""
    if table.log.skips_clues:
        return
    public = table.public
    seat, clues = public.to_move, public.clues[public.to_move]
    proves = not table.log.skips_proofs
    if rules.draw4 == Draw4.NO_SUIT and proves and rules.draw4s >> card & 1:
        prove_lack(table, seat, rules.of_suit[public.suit])
    _update_leaning(rules, public, clues.leaning, card, suit)
    hand_size, twin = public.hand_sizes[seat], PRESUMED if clues.differ else PROVED
    was_fresh = _remove_card(clues, hand_size, card, PRESUMED, twin)
    if clues.differ and proves:
        _remove_card(clues, hand_size, card, PROVED, PROVED)
    clues.shed += was_fresh & (clues.shed < MAX_SHED) & (public.phase != Phase.DREW)
    if clues.holds:
        clues.holds &= ~(1 << suit_of(rules, card))


@inline
def prove_lack(table: Table, seat: int, lacked: int) -> None:
    note(table, Event.LACKED, seat, lacked)
    add_lack(table.public, seat, lacked, PROVED, 0)


@inline
def add_lack(public: Public, seat: int, lacked: int, account: int, newer: int) -> None:
    """The seat holds none of these cards, but for the `newer` cards that it has taken since."""
    sizes, lacks = public.clues[seat].sizes[account], public.clues[seat].lacks[account]
    fresh = fresh_cards(public, seat, account) - newer
    # The fresh cards become the newest group. An empty group closes up to make room for it, or
    # else the two oldest merge. These are masks, as a branch here is too hard to predict.
    joins = -((fresh > 0) & (public.hand_sizes[seat] <= _MAX_GROUPED))
    shifts = joins & -(sizes[2] > 0)
    merges = shifts & -(sizes[1] > 0)
    sizes[0] += sizes[1] & merges
    sizes[1] = _either(shifts, sizes[2], sizes[1])
    sizes[2] = _either(joins, fresh, sizes[2])
    lacks[0] = _either(merges, lacks[1], lacks[0]) | lacked
    lacks[1] = _either(shifts, lacks[2], lacks[1]) | lacked
    lacks[2] = lacks[2] & ~joins | lacked
    public.clues[seat].differ = True


@inline
def _either(mask: int, chosen: int, otherwise: int) -> int:
    return chosen & mask | otherwise & ~mask


@inline
def _remove_card(clues: Struct, hand_size: int, card: int, account: int, twin: int) -> int:
    """Take the card out of a group, in the `twin` account too. Returns 1 if it was a fresh one."""
    sizes, lacks = clues.sizes[account], clues.lacks[account]
    any_fresh, unplaced = sizes[0] + sizes[1] + sizes[2] < hand_size, 1
    # Charging the oldest group that could have held it assumes the least about the rest.
    for group in range(GROUPS):
        charged = unplaced & (sizes[group] > 0) & ~lacks[group] >> card
        sizes[group] = clues.sizes[twin, group] = sizes[group] - charged
        unplaced -= charged
    if unplaced <= any_fresh:
        return unplaced
    # The seat had held this card back.
    for group in range(GROUPS - 1, -1, -1):
        if sizes[group] > 0:
            sizes[group] = clues.sizes[twin, group] = sizes[group] - 1
            break
    return 0


@inline
def _update_leaning(rules: Rulebook, public: Public, leaning: Array, card: int, suit: int) -> None:
    """Players move to suits they hold and away from suits they lack, most of all with a wild."""
    chosen, switched = public.phase == Phase.TURN, suit != public.suit
    named = rules.suit_namers >> card & 1
    left, joined = leaning[public.suit] + 0, leaning[suit] + 0
    leaning[public.suit] = max(left - (chosen & switched) * (1 + named), -MAX_LEANING)
    gain = 2 if named else chosen * (2 * switched - 1)
    leaning[suit] = min(max(max(joined, 0) + gain, 0), MAX_LEANING)
