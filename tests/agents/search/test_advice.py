"""Advice is right where it can be checked, and no surer than it should be."""

import itertools
import random

import forced_wins
import numpy as np
import pytest
from helpers import play, random_move, stacked

from wildsuit import Game, advise, load_agent, make_rules, position
from wildsuit.agents.search.advice import rows
from wildsuit.agents.search.analysis import Analysis


def proved_wins(view):
    return {each.move for each in advise(view, worlds=2) if each.proved and each.win_chance == 1}


def has_a_run(view):
    analysis = Analysis(view)
    return any(map(analysis.run, analysis.moves))


def with_no_stock(hand, theirs, top, **rules):
    rest = [
        card for card in make_rules().all_cards() if card not in f"{hand} {theirs} {top}".split()
    ]
    return position(hand=hand, top=top, opponents=len(theirs.split()), played=rest, **rules)


@pytest.mark.parametrize("kind", [forced_wins.endgames, forced_wins.runs])
def test_forced_wins_come_first_and_show_as_certain(kind):
    for view, winning in itertools.islice(kind(random.Random(0)), 20):
        assert forced_wins.is_right(view, winning), (view, view.rules.changes(), winning)


def test_a_known_endgame_has_exact_points_and_proved_losses():
    best, worst = advise(with_no_stock("JC 4C", "4H", "9C"))
    assert (best.move, best.win_chance, best.points, best.points_margin) == ("JC", 1, 4, 0)
    assert (worst.win_chance, worst.win_margin, worst.proved, worst.points) == (0, 0, True, -10)
    assert worst.reason.startswith("Loses to best play")


def test_an_endgame_too_large_to_solve_is_not_certain():
    cards = make_rules().all_cards()
    random.Random(3).shuffle(cards)
    cards.remove("4C")
    view = with_no_stock(" ".join(cards[:25]), " ".join(cards[25:50]), "4C", draw_freely=True)
    assert all(not each.proved and each.win_margin >= 0.5 for each in advise(view))


SKIP_THEN_OUT = {"hand": "r-skip r5", "top": "r3", "opponents": 3}
DRAW2_THEN_OUT = {"hand": "r+2 r5", "top": "r3", "opponents": 3, "stacking": True}


@pytest.mark.parametrize(
    "typed, winning",
    [
        (SKIP_THEN_OUT, {"red-skip uno"}),
        (SKIP_THEN_OUT | {"jump_in": True}, set()),  # The other red skip is out.
        (SKIP_THEN_OUT | {"jump_in": True, "played": "r-skip"}, {"red-skip uno"}),
        (SKIP_THEN_OUT | {"jump_in": True, "lacks": {1: "red"}}, {"red-skip uno"}),
        (SKIP_THEN_OUT | {"max_moves": 1}, set()),
        (SKIP_THEN_OUT | {"opponents": [3, 3, 3], "teams": True}, set()),
        (SKIP_THEN_OUT | {"hand": "r-skip r7", "seven_zero": True}, {"red-skip uno"}),
        (SKIP_THEN_OUT | {"hand": "r-skip wild", "last_card": "no-wild"}, set()),
        (SKIP_THEN_OUT | {"hand": "r5 g5 b5", "sets": True, "opponents": [1, 1]}, {"red-5"}),
        (SKIP_THEN_OUT | {"hand": "r7 g7 b2", "sets": True, "seven_zero": True}, set()),
        (DRAW2_THEN_OUT, set()),
        (DRAW2_THEN_OUT | {"lacks": {1: "draw2"}}, {"red-draw2 uno"}),
        (DRAW2_THEN_OUT | {"hand": "draw4 b5", "stacking": False, "draw4": "challenge"},
         {"draw4:blue uno"}),
        (DRAW2_THEN_OUT | {"hand": "draw4 r5", "stacking": False, "draw4": "challenge"}, set()),
    ],
)  # fmt: skip
def test_a_run_is_proved_only_if_no_hidden_card_can_stop_it(typed, winning):
    assert proved_wins(position("uno", **typed)) == winning


def test_a_reshuffle_in_a_run_can_hand_out_a_twin():
    def wins(stock):
        hand, twins = "r+2 r-skip r5", "r+2 r-skip"
        typed = {"hand": hand, "top": "b+2", "played": twins, "opponents": 3, "stock": stock}
        return proved_wins(position("uno", jump_in=True, **typed))

    assert (wins(stock=5), wins(stock=1)) == ({"red-draw2"}, set())


def test_a_catch_does_not_spoil_a_run():
    game = play(stacked("uno", ["r1 b9", "r-skip r5"], "r3", uno_call="caught"), "r1")
    assert proved_wins(game.view(1)) == {"catch", "red-skip uno"}


def test_a_proved_run_wins_in_the_true_game_whatever_the_others_do():
    rng, proved = random.Random(0), 0
    for seed in range(200):
        rules = make_rules(**rng.choice(forced_wins.RUN_RULES), hand_size=3)
        game = Game(rules, seed=seed)
        while not game.over and game.move_count < 25:
            seat = game.to_move
            if len(game.hand(seat)) in (2, 3, 4) and has_a_run(game.view(seat)):
                proved += 1
                while not game.over:
                    mine = game.to_move == seat
                    best = mine and advise(game.view(seat), worlds=2)[0].move
                    game.play(best or random_move(game, rng))
                assert game.winner == seat
            else:
                game.play(random_move(game, rng, miscalls=0.1))
    assert proved > 20


def test_discards_that_nobody_remembers_prove_nothing():
    view = position(hand="5H 9S 8D QS", top="5S", opponents=3, stock=0)
    ranked = advise(view, worlds=1500)
    assert not any(each.proved for each in ranked)
    good = {each.move for each in ranked if each.loss < 0.05}
    assert len(good) < len(ranked)
    assert {load_agent("expert", seed=seed).choose(view) for seed in range(25)} <= good


def test_a_win_in_every_world_tried_is_not_yet_certain():
    view = position("uno", hand="wild wild", top="r3", opponents=[30], hand_size=2)
    for each in advise(view, worlds=5, objective="points"):
        assert each.win_chance < 1 and each.win_margin > 0.1 and each.points_margin > 0


def test_unfinished_rollouts_leave_the_chance_open():
    penalties = dict.fromkeys(["3", "5", "7", "K"], "draw20")
    game = Game(seed=2, players=3, decks=2, reshuffle=True, effects=penalties, hand_size=12)
    assert all(each.win_margin > 0.3 for each in advise(game.view(0), worlds=40))


@pytest.mark.parametrize("rules", [{}, {"sets": True}])  # With the network's values, and without.
def test_margins_cover_with_few_worlds(rules):
    view = position(hand="5H 9S QS", top="5S", opponents=4, **rules)
    truth = {each.move: each for each in advise(view, worlds=3000, seed=1000)}
    for worlds in (2, 5, 30):
        found = [each for seed in range(40) for each in advise(view, worlds=worlds, seed=seed)]
        for mean, margin in ("win_chance", "win_margin"), ("points", "points_margin"):
            errors = [getattr(each, mean) - getattr(truth[each.move], mean) for each in found]
            assert np.mean(np.abs(errors) <= [getattr(each, margin) for each in found]) > 0.9


def test_equivalent_moves_have_an_entry_each_and_share_a_row():
    ranked = advise(position(hand="8S 8D 4C KH", top="4H", opponents=4), worlds=50)
    assert len(ranked) == 10
    twins = [(first, each) for first in ranked for each in ranked if each.same_as == first.move]
    assert {(a.move, b.move) for a, b in twins} == {(f"8D:{s}", f"8S:{s}") for s in "CDHS"}
    for first, second in twins:
        assert first.win_chance == second.win_chance
        assert any(first in row and second in row for row in rows(ranked))
    unlike = position(hand="8S 8D 4C", top="4H", opponents=4, effects={"8S": "skip"})
    assert not any(each.same_as for each in advise(unlike, worlds=2))


def test_a_wild_takes_one_row_for_the_suits_that_do_not_differ():
    view = position("uno", hand="wild g1 g2", top="r9", opponents=4, lacks={1: "green"})
    suits = [{each.move for each in row} for row in rows(advise(view, worlds=200))]
    assert suits == [{"wild:green"}, {"wild:red", "wild:yellow", "wild:blue"}]
