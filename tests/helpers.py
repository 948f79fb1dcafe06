"""Ways to set up and play games that tests on several topics share."""

import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

from wildsuit import Game, make_rules
from wildsuit.envs.engine.log import HIDDEN, Event, logged
from wildsuit.envs.engine.state import Phase
from wildsuit.envs.observations.v0 import cannot_show
from wildsuit.envs.rules.cards import UNO
from wildsuit.envs.rules.notation import parse_cards
from wildsuit.envs.rules.presets import PRESETS, whole_deck
from wildsuit.envs.rules.rulebook import cards_in, pile_of

ENV_IDS = ("wildsuit/CrazyEights-v1", "wildsuit/Uno-v1")
ROOT = Path(__file__).parents[1]
V0_PRESETS = ("crazy-eights", "uno", "crazy-eights-classic", "uno-classic")
FORMATS = ROOT / "tests/formats"
_EFFECTS = ("skip", "reverse", "again", "none", "draw1", "draw2", "draw4", "draw5", "draw20")


def random_rules(rng: random.Random, v0=False):
    """Any allowed mix, often with a short stock or few moves. `v0`: one that version 0 can show."""
    while True:
        with suppress(ValueError):
            rules = _released_mix(rng, rng.choice(V0_PRESETS if v0 else PRESETS))
            if not v0:
                return _with_later_rules(rng, rules) if rng.random() < 0.85 else rules
            if not cannot_show(rules):
                return rules


def _released_mix(rng, game):
    deck, players, decks = whole_deck(game), rng.choice([2, 2, 3, 4, rng.randint(2, 10)]), 1
    decks += rng.random() < 0.25
    largest_hand = (decks * (76 if deck is UNO else 48) - 1) // players
    targets = rng.sample(deck.ranks, rng.randint(0, 6)) + rng.sample(list(deck.card_number), 2)
    choices = {
        "draw_freely": [False, True],
        "draw_limit": [0, 1, 1, 2, 5],
        "play_drawn": ["never", "may", "must", "any"],
        "reshuffle": [False, True],
        "penalty_skips": [False, True],
        "stacking": [False, True],
        "uno_call": [False, True],
        "effects": [{target: rng.choice(_EFFECTS) for target in targets}],
        "max_moves": [1, 10, 60, 300, 300],
        "hand_size": [1, 2, 3, 5, 7, largest_hand, largest_hand],
    }
    if deck is UNO:
        choices |= {"draw4": ["any", "no-suit", "challenge"], "skip_names_suit": [False, True]}
    return make_rules(game, players=players, decks=decks, **_some(rng, choices, 0.6))


def _with_later_rules(rng, rules):
    whole = whole_deck(rules.game)
    ranks = [rank for rank in whole.ranks if rank != "joker"]
    decks = {
        "ranks": [rng.sample(ranks, rng.randint(1, len(ranks)))],
        "suits": [rng.sample(whole.suits, rng.randint(2, 4))],
        "decks": [2],
    }
    if whole is not UNO:
        decks |= {"jokers": range(5), "wild": [*ranks, "none"]}
    rules = _changed_where_allowed(rules, _some(rng, decks, 0.3))

    cards = [card for card in rules.deck.cards if card.copies]
    targets = [
        rng.choice([c.rank, c.rank, c.name]) for c in rng.choices(cards, k=rng.randint(1, 6))
    ]
    effects = (*_EFFECTS, "skip", "reverse", "swap", "swap", "rotate")
    choices = {
        "values": [{target: rng.choice([0, 1, 20, 250]) for target in targets}],
        "effects": [dict(rules.effects) | {target: rng.choice(effects) for target in targets}],
        "start_card": ["acts"],
        "stacking": ["any", "higher"],
        "uno_call": ["caught"],
        "last_card": ["no-wild", "plain"],
        "lead": ["rotate", "winner"],
        "wild_on_wild": [False],
        **{name: [True] for name in ("seven_zero", "sets", "jump_in", "teams")},
    }
    return _changed_where_allowed(rules, _some(rng, choices, 0.4))


def _some(rng, choices, chance):
    return {name: rng.choice(each) for name, each in choices.items() if rng.random() < chance}


def _changed_where_allowed(rules, changes):
    with suppress(ValueError):
        return make_rules(rules, **changes)
    for name, value in changes.items():
        with suppress(ValueError):
            rules = make_rules(rules, **{name: value})
    return rules


def random_move(game, rng, miscalls=0.0):
    """A legal move. With the chance `miscalls`, it gets the call wrong."""
    move = rng.choice(game.legal_moves())
    right = game.view(game.to_move).with_call(move)
    if game.rules.uno_call and rng.random() < miscalls:
        return f"{move} uno" if right == move else move
    return right


def play_randomly(game, rng, moves=None, miscalls=0.0):
    """Play on to the end, or until the game has had this many moves."""
    while not game.over and game.move_count != moves:
        game.play(random_move(game, rng, miscalls))
    return game


def scrambled(game, seat, rng: random.Random):
    """A copy that looks the same from this seat, with every secret drawn afresh.

    Its log no longer fits its cards, so it cannot be recorded.
    """
    twin = game.copy()
    scramble(game.rules, twin.table.record[0], twin.table.events, twin.table.known, seat, rng)
    return twin


def scramble(rules, table, events, known, seat, rng: random.Random):
    """Overwrite all that the seat cannot see in the engine's own table, log and memories."""
    deck, public, secrets = rules.deck, table["public"], table["secrets"]
    hands = {n: cards_in(deck, table["hands"][n]) for n in range(rules.players) if n != seat}
    hidden = [deck.cards[number].name for number in secrets["stock"][: public["stock_size"]]]
    hidden += [card for hand in hands.values() for card in hand]
    rng.shuffle(hidden)
    for other, hand in hands.items():
        hands[other] = [hidden.pop() for _ in hand]
        table["hands"][other] = pile_of(deck, hands[other])
        if len(known):
            known[other]["held_by"][seat] = pile_of(deck, hands[other])
    secrets["stock"][: len(hidden)] = [deck.card_number[card] for card in hidden]
    secrets["rng"], secrets["bluffed"] = rng.getrandbits(63), rng.random() < 0.5
    if public["phase"] == Phase.DREW and (mover := int(public["to_move"])) != seat:
        secrets["drawn_card"] = 1 << deck.card_number[rng.choice(hands[mover])]
    for place, event in enumerate(events.tolist()):
        if event & 15 in (Event.TOOK, Event.RECEIVED, Event.SHOWN) and event >> 4 & 15 != seat:
            events[place] = event & ~(HIDDEN << 8) | rng.randrange(len(deck.cards)) << 8


def stacked(game, hands, top, stock="", *, discard_rest=False, leader=0, **house_rules):
    """A game on a stacked deck. Each of `hands`, and the top of the `stock`, is a line of cards.

    With `discard_rest` the stock holds nothing more, as if the other cards had all been played.
    """
    deck = whole_deck(game)
    hands, stock = [parse_cards(deck, hand) for hand in hands], parse_cards(deck, stock)
    (hand_size,) = {len(hand) for hand in hands}
    rules = make_rules(game, players=len(hands), hand_size=hand_size, **house_rules)
    placed = [card for hand in hands for card in hand] + parse_cards(deck, top) + stock
    rest = list((Counter(rules.all_cards()) - Counter(placed)).elements())
    dealt = Game(rules, deck=placed + rest, seed=0, leader=leader)
    if discard_rest:
        public = dealt._public
        dealt._stock[: len(stock)] = dealt._numbers(stock)
        public["discards"] = pile_of(deck, [dealt.top, *rest])
        public["stock_size"], public["discard_size"] = len(stock), len(rest) + 1
        told = logged((Event.DISCARDED, 0, card) for card in dealt._numbers(rest))
        events = np.concatenate([told, dealt.table.events])
        dealt.table.log[: len(events)], dealt.table.record[0]["log"]["size"] = events, len(events)
    return dealt


def play(game, *moves):
    for move in moves:
        game.play(move)
    return game


def legal(game):
    """The legal moves, with a card that names a suit listed once."""
    return {move.partition(":")[0] for move in game.legal_moves()}


def random_actions(masks, rng):
    """A legal action for a mask, or for each row of masks. `rng` is NumPy's."""
    return (rng.random(masks.shape) * masks).argmax(axis=-1)


class FirstMove:
    """An agent written in Python, which keeps the views that it was shown."""

    def __init__(self):
        self.views = []

    def choose(self, view):
        self.views.append(view)
        return view.with_call(view.legal_moves()[0])
