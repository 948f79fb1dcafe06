"""A good player's habits. Each adds to a move's merit, and the best move is played.

The weights were fitted against `simple` in both games at once, and rounded.
"""

from wildsuit.envs.compiler.intrinsics import lowest, popcount
from wildsuit.envs.compiler.jit import compiled, inline
from wildsuit.envs.engine import piles
from wildsuit.envs.engine.clues import ruled_out
from wildsuit.envs.engine.options import first_move, is_forced, matching
from wildsuit.envs.engine.seats import next_seat, on_one_side, previous_seat, seat_ahead
from wildsuit.envs.engine.state import (
    ANY_CARD,
    CHALLENGE,
    DRAW,
    MAY_CATCH,
    MAY_CHALLENGE,
    MAY_DRAW,
    MAY_PASS,
    MAY_SWAP,
    PASS,
    PRESUMED,
    Effect,
    Known,
    Phase,
    Pile,
    Public,
    Rulebook,
)

NEARLY_OUT = 2
SUSPICIOUS_HAND = 7


def heuristic(
    rules: Rulebook, public: Public, hand: Pile, _known: Known, legal: int, _key: int, _: int
) -> int:
    return habitual_move(rules, public, hand, legal)


@compiled
def habitual_move(rules: Rulebook, public: Public, hand: Pile, legal: int) -> int:
    if legal & MAY_CATCH:
        return first_move(rules, MAY_CATCH)
    if legal & MAY_SWAP:
        return first_move(rules, MAY_SWAP) + _best_swap(rules, public)[0] - 1
    # Play whenever you can, but for a card that would cost you a much better hand.
    cards = legal & ANY_CARD
    if rules.hands_move and legal & (MAY_DRAW | MAY_PASS) and public.phase != Phase.SET:
        cards &= ~_ruinous(rules, public, cards)
    if cards == 0:
        if legal & MAY_CHALLENGE and _suspects_bluff(rules, public):
            return CHALLENGE
        return DRAW if legal & MAY_DRAW else PASS
    # Keep wilds for when nothing else will do, unless the next player is about to go out.
    rival = next_seat(rules, public, public.to_move)
    usual = cards & ~rules.wilds
    if rules.hands_move:
        usual &= ~_ruinous(rules, public, usual)
    if rules.never_last and _in_the_way(rules, public) & cards:
        usual = 0
    if usual and public.hand_sizes[rival] > 1:
        cards = usual
    if is_forced(rules, cards):
        return first_move(rules, cards)

    best_move, best_merit = 0, -1e9
    while cards:
        card = lowest(cards)
        suits = rules.move_sets[card]
        while suits:
            move = rules.move_of[card] + lowest(suits)
            merit = _merit(rules, public, hand, rival, card, rules.suit_after[move])
            if merit > best_merit:
                best_move, best_merit = move, merit
            suits &= suits - 1
        cards &= cards - 1
    return best_move


@inline
def _merit(rules: Rulebook, public: Public, hand: Pile, rival: int, card: int, suit: int) -> float:
    kept = piles.held(hand) & ~((piles.copies(hand, card) == 1) << card)
    answers = matching(rules, card, suit) & ~rules.wilds
    rival_cards = public.hand_sizes[rival]

    # Stay in your longest suit.
    merit = 2.8 * popcount(kept & rules.of_suit[suit])
    # Keep cards of one rank together, as they lead from suit to suit.
    merit -= 2.1 * popcount(kept & rules.same_rank[card])
    # Shed dear cards first, but not wilds.
    merit += -3.7 if rules.wilds >> card & 1 else 0.03 * rules.value[card]
    # Hit a player who is nearly out.
    merit += 8.0 * (rules.penalties >> card & 1) * (rival_cards <= NEARLY_OUT)
    if rules.never_last or rules.hands_move or rules.sets:
        merit += _merit_under_house_rules(rules, public, kept, card)

    if rules.turn_keepers >> card & 1:
        # Do not waste an extra turn that you cannot use, and save a run of them for the end.
        merit -= 6.0 * (kept & answers == 0)
        return merit - 4.8 * (kept & answers & rules.turn_keepers != 0)

    # Leave the next player a suit that it lacks or avoids, and few cards to answer with.
    merit += 1.1 * ruled_out(public, rival, rules.of_suit[suit], PRESUMED) / rival_cards
    merit -= 0.3 * public.clues[rival].leaning[suit]
    unplayed = piles.count(rules.deck, answers) - piles.count(public.discards, answers)
    return merit - 14.0 * (unplayed - piles.count(hand, answers)) / rules.deck_size


@inline
def _in_the_way(rules: Rulebook, public: Public) -> int:
    """The cards that it is time to be rid of, because they cannot be played last."""
    return rules.never_last * (public.hand_sizes[public.to_move] <= NEARLY_OUT + 1)


@compiled
def _merit_under_house_rules(rules: Rulebook, public: Public, kept: int, card: int) -> float:
    merit = 12.0 * (_in_the_way(rules, public) >> card & 1) + 5.0 * _cards_shed(rules, public, card)
    if rules.sets and not rules.wilds >> card & 1:
        merit += 6.0 * popcount(kept & rules.same_rank[card])
    return merit


@compiled
def _cards_shed(rules: Rulebook, public: Public, card: int) -> int:
    """By how many cards a change of hands would shrink the mover's."""
    left = public.hand_sizes[public.to_move] - 1
    if rules.effect[card] == Effect.SWAP and left:
        return left - _best_swap(rules, public)[1]
    if rules.effect[card] == Effect.ROTATE and left:
        return left - public.hand_sizes[previous_seat(rules, public, public.to_move)]
    return 0


@compiled
def _ruinous(rules: Rulebook, public: Public, cards: int) -> int:
    ruinous = 0
    while cards:
        ruinous |= (_cards_shed(rules, public, lowest(cards)) < -2) << lowest(cards)
        cards &= cards - 1
    return ruinous


@compiled
def _best_swap(rules: Rulebook, public: Public) -> tuple[int, int]:
    """How far ahead the opponent with the fewest cards sits, and their number."""
    best, fewest = 0, 1 << 30
    for places in range(1, rules.players):
        seat = seat_ahead(rules, public, public.to_move, places)
        if public.hand_sizes[seat] < fewest and not on_one_side(rules, public.to_move, seat):
            best, fewest = places, public.hand_sizes[seat] + 0
    return best, fewest


@inline
def _suspects_bluff(rules: Rulebook, public: Public) -> bool:
    """Most draw 4s are honest, but a large hand seldom lacks a colour."""
    cleared = ruled_out(public, public.laid_by, rules.of_suit[public.covered_suit], PRESUMED)
    return public.hand_sizes[public.laid_by] - cleared >= SUSPICIOUS_HAND
