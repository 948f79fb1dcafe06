"""A past for a view that has none: the shortest that leads to its present."""

from ..engine.log import HIDDEN, Event, logged
from ..engine.state import PROVED, Array
from ..rules import Rules
from ..rules.rulebook import cards_in
from .engine_table import Origin, Seen
from .facts import copy_of


def as_a_deal(rules: Rules, record: Array, with_clues: bool) -> Seen:
    """Events in which every hand and the discards are dealt as they are now."""
    view, public, number = record[0], record[0]["public"], rules.deck.card_number
    events: list[tuple[Event, int, int]] = []
    for seat in range(rules.players):
        pile = view["hand"] if seat == view["seat"] else view["known"]["held_by"][seat]
        named = [number[card] for card in cards_in(rules.deck, pile)]
        size, placed, clues = int(public["hand_sizes"][seat]), len(named), public["clues"][seat]
        # The known cards count as the oldest, which assumes the least about the rest.
        groups = zip(clues["sizes"][PROVED].cumsum(), clues["lacks"][PROVED], strict=True)
        for end, lacked in groups if with_clues else ():
            events += [(Event.TOOK, seat, HIDDEN)] * (end - placed) + [(Event.LACKED, seat, lacked)]
            placed = max(placed, int(end))
        events += [(Event.TOOK, seat, card) for card in [HIDDEN] * (size - placed) + named]
    under = [number[card] for card in cards_in(rules.deck, public["discards"])]
    under += [HIDDEN] * (int(public["discard_size"]) - len(under))
    under.remove(public["top"])
    events += [(Event.DISCARDED, 0, card) for card in under]
    events.append((Event.STARTED, public["laid_by"], public["top"]))
    return Seen(record, logged(events), Origin("", copy_of(record["public"])))
