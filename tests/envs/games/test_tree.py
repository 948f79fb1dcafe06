"""The game as a tree: its chance nodes are a fair shuffle, and its paths are the engine's games."""

import itertools
import random
from collections import Counter

import pytest

from wildsuit import Game, IllegalMove, make_rules, position
from wildsuit.envs.games import tree
from wildsuit.envs.rules.presets import PRESETS

SHORT_STOCK = {"ranks": "2 3 4 5 8", "hand_size": 3, "reshuffle": True, "max_moves": 80}
MIXES = [
    *(make_rules(name, max_moves=60) for name in PRESETS),
    make_rules("uno-party", players=4, teams=True, sets=True, max_moves=60),
    make_rules("uno-official", players=3, hand_size=2, max_moves=60),
    make_rules("crazy-eights", players=3, uno_call=True, start_card="acts", **SHORT_STOCK),
]


def played(rules, seed, leader=0):
    """Random moves, with the call wrong now and then."""
    game, rng = Game(rules, seed=seed, leader=leader), random.Random(seed)
    while not game.over:
        move = game.view(game.to_move).with_call(rng.choice(game.legal_moves()))
        if rules.uno_call and rng.random() < 0.2:
            move = move.removesuffix(" uno") if move.endswith(" uno") else f"{move} uno"
        game.play(move)
    return game


def node_after(rules, actions):
    node = tree.root(rules)
    for action in actions:
        node = node.child(action)
    return node


def settled(node, odds=1.0):
    """Each game that chance can make of this node, and its probability."""
    if isinstance(node, tree.Decision):
        return [(node.game, odds)]
    return [each for card, p in node.odds.items() for each in settled(node.child(card), odds * p)]


@pytest.mark.parametrize("rules", MIXES, ids=lambda rules: f"{rules.game}-{rules.players}")
def test_every_game_of_the_engine_is_a_path(rules):
    for seed in range(4):
        game = played(rules, seed)
        end = node_after(rules, tree.path_to(game))
        assert end.actions == [] and end.game.history == game.history
        assert end.game.opening == game.opening and end.game.points == game.points


def test_another_leader_becomes_seat_0():
    rules = MIXES[-1]
    game = played(rules, 0, leader=1)
    turned = node_after(rules, tree.path_to(game)).game
    assert [turned.hand(seat) for seat in range(3)] == [game.hand(seat) for seat in (1, 2, 0)]
    assert [turn.text for turn in turned.history] == [turn.text for turn in game.history]


def test_each_deal_is_one_history_and_as_likely_as_from_a_shuffled_deck():
    rules = make_rules("crazy-eights-tiny", ranks="3 4", decks=2, jokers=1, hand_size=3)
    cards, expected = rules.all_cards(), Counter()
    for first in itertools.combinations(range(10), 3):
        for second in itertools.combinations(set(range(10)) - set(first), 3):
            hands = (tuple(cards[place] for place in sorted(hand)) for hand in (first, second))
            hands, rest = tuple(hands), set(range(10)) - {*first, *second}
            starters = [cards[place] for place in rest if cards[place] != "joker"]
            for card in starters:
                expected[*hands, card] += 1 / 120 / 35 / len(starters)
    deals = settled(tree.root(rules))
    found = {(tuple(game.hand(0)), tuple(game.hand(1)), game.top): p for game, p in deals}
    assert len(deals) == len(found) and found == pytest.approx(dict(expected))


def test_a_penalty_empties_the_stock_before_it_takes_from_the_discards():
    rules = make_rules("crazy-eights-tiny", hand_size=2, reshuffle=True, effects={"2": "draw4"})
    game = Game(rules, deck="3C 2C 4C 8D 3D 4D 8C 2D".split())
    for move in ("3C", "4C"):
        game.play(move)
    chance = node_after(rules, [*tree.path_to(game), rules.deck.move_number["2C"]])
    hands = {frozenset(game.hand(1)): p for game, p in settled(chance)}
    stock = {"8D", "4D", "8C", "2D"}
    assert hands == pytest.approx({frozenset({*stock, top}): 1 / 3 for top in ("3D", "3C", "4C")})


def test_what_cannot_happen_is_refused():
    rules = make_rules("crazy-eights-tiny")
    with pytest.raises(IllegalMove, match="card 0 is not among the possible"):
        tree.root(rules).child(0)
    first = node_after(rules, tree.path_to(Game(rules, seed=0)))
    for action in (2, -1, tree.miscalled(rules, first.actions[0])):
        with pytest.raises(IllegalMove, match="is not among the legal"):
            first.child(action)
    with pytest.raises(ValueError, match="typed position"):
        tree.path_to(position("uno", hand="r5", top="r3", opponents=[3]).sample_game(0))
