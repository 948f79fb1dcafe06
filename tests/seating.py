"""Matches for the terminal's tests."""

import re

from helpers import play, stacked

from wildsuit import Game, Match, make_rules
from wildsuit.agents.search.review import Moment, Rated, Review
from wildsuit.controller.controller import Controller
from wildsuit.controller.lineup import Lineup, fill_seats
from wildsuit.controller.seated_match import SeatedMatch
from wildsuit.controller.turn_loop import drew_in_vain
from wildsuit.envs.game_state.history import OFFERS


def seated(game="crazy-eights", people=("You",), bot="simple", seed=1, target=None, **rules):
    """A controller for a seeded match, or for one that starts with the `Game` that is given."""
    dealt = None if isinstance(game, str) else game
    rules = dealt.rules if dealt else make_rules(game, **rules)
    bots = [bot] if len(people) < rules.players else []
    lineup = Lineup(rules, fill_seats(people, bots, rules.players), target)
    return Controller(
        SeatedMatch(lineup, Match.resumed(dealt, [], target=target, seed=seed))
        if dealt
        else SeatedMatch.start(lineup, seed)
    )


def a_win_thrown_away(other_hand="5S 9S"):
    """The Jack moves again, so it would have won on the spot. The 5 leaves it stranded."""
    game = stacked("crazy-eights", ["JH 5H", other_hand], "4H", "KD")
    return play(game, "5H", "5S", "draw", other_hand[-2:])


def first_move(view):
    return view.with_call(view.legal_moves()[0])


def play_on(controller, moves=None):
    """Play to the end or to this move, the people always with their first move. Give what
    they would have to type."""
    typed = []
    while not controller.game.over and controller.game.move_count != moves:
        if controller.bot_to_move:
            controller.play(controller.bots_choice()())
        else:
            view = controller.movers_view()
            typed += [] if drew_in_vain(view) else [first_move(view)]
            controller.play(first_move(view))
    return typed


def cards_named(text, deck):
    return set(re.findall(r"[\w-]+", text)) & set(deck.card_number)


class Shy:
    """Declines every offer, and otherwise makes the first move. `on_offer` hears of each."""

    def __init__(self, on_offer=lambda: None):
        self.offers, self._on_offer = 0, on_offer

    def choose(self, view):
        if view.phase not in OFFERS:
            return first_move(view)
        self.offers += 1
        self._on_offer()
        return "pass"


# Rules, two hands, and the last seat's hand with and without a card that brings it an offer.
SECRET_OFFERS = {
    "jump_in": ({"jump_in": True}, ["r+2 g1 g2", "y1 y2 y3"], "r+2 r3 b8", "b+2 r3 b8"),
    "sets": (
        {"sets": True, "penalty_skips": False},
        ["r5 g1 g2", "y1 y2 y3"],
        "r+2 b+2 b8",
        "r+2 b7 b8",
    ),
}


def with_and_without_an_offer(rule, on_offer=lambda: None):
    """Two matches that a person in seat 0 cannot tell apart, each with its last bot."""
    rules, hands, *last_hands = SECRET_OFFERS[rule]
    for last in last_hands:
        controller = seated(stacked("uno", [*hands, last], "r1", "y4 y6 y7 y8 y9", **rules))
        controller._bots[1], controller._bots[2] = Shy(), Shy(on_offer)
        yield controller, controller._bots[2]


def twin_held_or_not(rule="jump_in"):
    """Two matches of Ann and Bo. In the first only, her red draw 2 brings somebody an offer."""
    for card in "r+2", "b7":
        hands = [f"r+2 {card} g2", "y1 y2 b8"] if rule == "sets" else ["r+2 g1 g2", f"y1 y2 {card}"]
        yield seated(stacked("uno", hands, "r1", "y4 y6 y7", **{rule: True}), ["Ann", "Bo"])


def costing(*costs):
    """A game, and a review of it with one mistake of each cost."""
    game = Game(seed=0)
    view, (played, better, *_) = game.view(0), game.legal_moves()
    moments = (
        Moment(view, n, True, Rated(played, 0.5, False, ""), Rated(better, 0.5 + cost, False, ""))
        for n, cost in enumerate(costs, 1)
    )
    return game, Review.of(game, 0, moments)
