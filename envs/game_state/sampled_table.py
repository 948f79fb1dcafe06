"""From what one seat has seen to a whole table that it could not tell from the true one."""

import numpy as np

from ..engine import single
from ..engine.log import HIDDEN, Event, unpacked
from ..engine.state import Array, Phase
from ..rules import Rules
from ..rules.rulebook import pile_of, rulebook
from ..sampling.constraints import room_for
from ..sampling.deals import SEARCH, sample_deal
from ..sampling.replay import replay
from ..utils import seeds
from .engine_table import EngineTable, Origin, Seen
from .facts import copy_of

# The search knows what moves prove about one hand. What else was seen, such as who won a blocked
# game or that somebody has an offer, is met by drawing again.
_DRAWS, _SEARCHES = 5000, 50
_SHOW_HANDS = Event.SWAPPED, Event.ROTATED, Event.BLUFFED, Event.DID_NOT_BLUFF


def sample_table(rules: Rules, seen: Seen, seed: int | None) -> tuple[EngineTable, Origin | None]:
    events, book = seen.events, rulebook(rules)
    deck_size = int(book[0]["deck_size"])
    slots, demands = room_for(book, events)
    stream, search, searches = seeds.key(seed, "sampled games"), np.zeros(1, SEARCH), _SEARCHES
    for draw in range(_DRAWS):
        key = single.random_at(stream, draw)
        if sample_deal(book, events, key, slots, demands, search):
            cards = slots["card"].astype(np.int8)
            table, origin = _dealt(rules, seen, cards[:deck_size], single.random_at(key, -1 << 40))
            if replay(*table, events, cards[deck_size:], seen.record) and _looks_as(table, seen):
                return table, origin
        elif not (searches := searches - 1):
            break
    raise ValueError("no deal was found that fits all that this seat has seen")


def _dealt(rules: Rules, seen: Seen, cards: Array, key: int) -> tuple[EngineTable, Origin | None]:
    # The whole log is longer, by the offers that others declined and the hands that they saw.
    changes = int(np.isin(unpacked(seen.events)[0], _SHOW_HANDS).sum())
    table = EngineTable.blank(rules, (rules.players + 2) * len(seen.events) + changes * len(cards))
    if seen.origin is not None:
        _set_position(rules, seen.events, table, seen.origin.public, cards, key)
        return table, seen.origin._replace(public=copy_of(table.record["public"]))
    table.public["score"] = seen.record[0]["public"]["score"]
    table.secrets["stock"][: len(cards)] = cards[::-1]
    single.start(table.book, table.record, table.log, key, True)
    table.public["fines_change_hands"] = seen.record[0]["public"]["fines_change_hands"]
    return table, None


def _looks_as(table: EngineTable, seen: Seen) -> bool:
    record, events, _ = table.seen_from(int(seen.record[0]["seat"]), None)
    same_phase = record[0]["public"]["phase"] == seen.record[0]["public"]["phase"]
    named = seen.events != Event.DISCARDED | HIDDEN << 8  # Unknown discards have got names.
    return same_phase and len(events) == len(named) and bool((events == seen.events)[named].all())


def _set_position(
    rules: Rules, seen: Array, table: EngineTable, public: Array, cards: Array, key: int
) -> None:
    """Lay out the typed position that these events begin with."""
    deck, record, events = rules.deck, table.record[0], []
    hands: list[list[str]] = [[] for _ in range(rules.players)]
    discards, rest, drawn = list[str](), cards.tolist()[::-1], 0
    for event in seen.tolist():
        kind, seat, _ = unpacked(event)
        if kind == Event.MOVE:
            break
        if kind in (Event.TOOK, Event.DISCARDED, Event.STARTED):
            card = rest.pop()
            (hands[seat] if kind == Event.TOOK else discards).append(deck.cards[card].name)
            drawn = card if kind == Event.TOOK and seat == 0 else drawn
            event = event & ~(HIDDEN << 8) | card << 8
        events.append(event)
    record["public"] = public[0]
    record["public"]["discards"] = pile_of(deck, discards)
    for seat, hand in enumerate(hands):
        record["hands"][seat] = pile_of(deck, hand)
    table.log[: len(events)], record["log"]["size"] = events, len(events)
    secrets, covered = table.secrets, table.book[0]["of_suit"][public[0]["covered_suit"]]
    secrets["stock"][: len(rest)], secrets["rng"] = rest, key
    secrets["drawn_card"] = int(public[0]["phase"] == Phase.DREW) << drawn
    suspect = hands[public[0]["laid_by"]]
    secrets["bluffed"] = any(covered >> deck.card_number[card] & 1 for card in suspect)
