"""Matches for the terminal's tests."""

import re

from wildsuit import Match, make_rules
from wildsuit.controller.controller import Controller
from wildsuit.controller.lineup import Lineup, fill_seats
from wildsuit.controller.sitting import Sitting
from wildsuit.controller.turn_loop import drew_in_vain


def seated(game="crazy-eights", people=("You",), bot="simple", seed=1, target=None, **rules):
    """A controller for a seeded match, or for one that starts with the `Game` that is given."""
    dealt = None if isinstance(game, str) else game
    rules = dealt.rules if dealt else make_rules(game, **rules)
    bots = [bot] if len(people) < rules.players else []
    lineup = Lineup(rules, fill_seats(people, bots, rules.players), target)
    return Controller(
        Sitting(lineup, Match.resumed(dealt, [], target=target, seed=seed))
        if dealt
        else Sitting.start(lineup, seed)
    )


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
