"""Two views have one information state just when the seat has seen the same things."""

import random
from collections import defaultdict

import pytest
from helpers import play, random_move, stacked

from wildsuit import Game, make_rules, position

SMALL = {"ranks": "2 3 8", "suits": "C D", "hand_size": 1, "decks": 2, "effects": {"2": "draw1"}}


def at_the_table(view):
    """What a person in this seat has before their eyes."""
    shown = view.hand, view.hand_sizes, view.top, view.suit, view.phase, view.to_move, view.winner
    return repr((view.seat, *shown, view.pending_penalty, view.legal_moves()))


@pytest.mark.parametrize(
    "rules",
    [
        {"reshuffle": True},
        {"players": 3, "jump_in": True, "sets": True, "hand_size": 2},
        {"players": 3, "effects": {"3": "swap"}, "hand_size": 2, "uno_call": "caught"},
    ],
)
def test_it_tells_apart_exactly_what_a_witness_does(rules):
    rules, rng = make_rules(**SMALL | rules), random.Random(0)
    states, stories, deals = defaultdict(set), defaultdict(set), defaultdict(set)
    for seed in range(200):
        game, story = Game(rules, seed=seed), ()
        while True:
            view = game.view(0)
            state, now = view.information_state(), (*story, at_the_table(view))
            states[now].add(state)
            stories[state].add(now)
            deals[state].add(seed)
            if game.over or game.move_count == 5:
                break
            turn = game.play(random_move(game, rng, miscalls=0.2))
            story = story if turn.declined and turn.seat != 0 else (*now, turn.seat, turn.text)
    assert all(len(each) == 1 for each in (*states.values(), *stories.values()))
    assert sum(len(seeds) > 1 for seeds in deals.values()) > 40


def test_the_order_of_the_deal_is_not_seen():
    one, other = (stacked("uno", [hand, "b1 b2"], "r5").view(0) for hand in ("r1 g2", "g2 r1"))
    assert one.information_state() == other.information_state()


def test_a_drawn_card_is_told_from_a_fine_that_comes_with_it():
    one, other = (
        play(stacked("uno", ["g1 g2", "b1 b2"], "r5", stock), "draw uno").view(0)
        for stock in ("r1 y1 y2", "y1 r1 y2")
    )
    assert one.hand == other.hand and one.legal_moves() != other.legal_moves()
    assert one.information_state() != other.information_state()


def test_each_typed_fact_counts_and_its_spelling_does_not():
    usual = {"hand": "r5 b+2", "top": "r+2", "opponents": [3], "stacking": True}
    changes = [
        {},
        {"hand": "r5 g+2"},
        {"opponents": [4]},
        {"pending": 2},
        {"drawn": "r5"},
        {"covered": "blue"},
        {"played": "y1"},
        {"stock": 9},
        {"lacks": {1: "green"}},
    ]
    states = [position("uno", **usual | change).information_state() for change in changes]
    assert len(set(states)) == len(changes)
    assert position("uno", **usual | {"hand": "blue-draw2, R5"}).information_state() == states[0]
