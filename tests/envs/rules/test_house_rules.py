"""Each house rule, off and on, and the mixes that are refused."""

from dataclasses import replace

import pytest
from helpers import legal, play, stacked

from wildsuit import Game, make_rules


@pytest.mark.parametrize(
    ("rule", "hand_sizes", "stock_size"),
    [
        ({}, [7, 7], 37),
        ({"players": 4}, [7] * 4, 23),
        ({"hand_size": 3}, [3, 3], 45),
        ({"decks": 2}, [7, 7], 89),
    ],
)
def test_players_hand_size_and_decks(rule, hand_sizes, stock_size):
    game = Game("crazy-eights", seed=0, **rule)
    assert (game.hand_sizes, game.stock_size) == (hand_sizes, stock_size)


@pytest.mark.parametrize(
    ("on", "empty_stock", "moves"),
    [(False, False, {"5H"}), (True, False, {"5H", "draw"}), (True, True, {"5H", "pass"})],
)
def test_draw_freely(on, empty_stock, moves):
    game = stacked("crazy-eights", ["5H", "6D"], "4H", discard_rest=empty_stock, draw_freely=on)
    assert legal(game) == moves


@pytest.mark.parametrize(("limit", "draws"), [(1, 1), (3, 3), (0, 5)])
def test_draw_limit(limit, draws):
    game = stacked("uno", ["b1", "b2"], "r5", "g1 g2 g3 g4 r9", draw_limit=limit)
    while legal(game) == {"draw"}:
        game.play("draw")
    assert (game.to_move, game.hand_sizes) == (0, [1 + draws, 1])


@pytest.mark.parametrize(
    ("value", "to_move", "moves"),
    [
        ("never", 1, {"6H", "draw"}),
        ("may", 0, {"9H", "pass"}),
        ("must", 0, {"9H"}),
        ("any", 0, {"5H", "9H", "pass"}),
    ],
)
def test_play_drawn(value, to_move, moves):
    game = stacked("crazy-eights", ["5H", "6H"], "4H", "9H", draw_freely=True, play_drawn=value)
    game.play("draw")
    assert (game.to_move, legal(game)) == (to_move, moves)


@pytest.mark.parametrize(("on", "moves"), [(False, {"pass"}), (True, {"draw"})])
@pytest.mark.parametrize(
    "table", [("crazy-eights", ["5D", "6D"], "4H"), ("uno", ["b1", "b2"], "r5")]
)
def test_reshuffle(table, on, moves):
    assert legal(stacked(*table, discard_rest=True, reshuffle=on)) == moves


@pytest.mark.parametrize(("on", "to_move"), [(False, 1), (True, 2)])
def test_penalty_skips(on, to_move):
    game = stacked("crazy-eights", ["2H 3C", "4C 5C", "6C 7C"], "4H", penalty_skips=on)
    assert play(game, "2H").to_move == to_move


class TestStacking:
    def after_a_two(self, **rules):
        return play(stacked("crazy-eights", ["2H 3C 4C", "2S 8C 9H"], "4H", **rules), "2H")

    def test_off_a_penalty_is_dealt_at_once(self):
        assert self.after_a_two().hand_sizes == [2, 5]

    def test_on_it_waits_for_a_card_of_the_same_rank(self):
        game = self.after_a_two(stacking=True)
        assert (game.hand_sizes, game.pending_penalty, legal(game)) == ([2, 3], 2, {"2S", "draw"})

    @pytest.mark.parametrize(("skips", "to_move"), [(False, 0), (True, 1)])
    def test_the_sum_is_taken_with_one_draw(self, skips, to_move):
        game = play(self.after_a_two(stacking=True, penalty_skips=skips), "2S", "draw")
        assert (game.hand_sizes, game.pending_penalty, game.to_move) == ([6, 2], 0, to_move)

    def test_the_same_rank_without_a_penalty_is_no_answer(self):
        game = stacked("crazy-eights", ["QS 3C", "QH 2S"], "4S", stacking=True)
        assert legal(play(game, "QS")) == {"draw"}

    def test_a_last_cards_sum_is_dealt_at_once(self):
        game = stacked("crazy-eights", ["2H 2C", "2S 2D"], "4H", stacking=True)
        play(game, "2H", "2S", "2C")
        assert (game.winner, game.hand_sizes) == (0, [0, 7])

    def test_a_penalty_that_still_waits_at_max_moves_is_not_dealt(self):
        game = self.after_a_two(stacking=True, max_moves=1)
        assert (game.over, game.hand_sizes) == (True, [2, 3])


class TestDraw4:
    def table(self, hand, value):
        return stacked("uno", [hand, "y1 y2 y3", "g1 g2 g3"], "r5", draw4=value)

    @pytest.mark.parametrize(
        ("value", "hand", "allowed"),
        [
            ("any", "draw4 r1 b2", True),
            ("no-suit", "draw4 r1 b2", False),
            ("no-suit", "draw4 b5 wild", True),
        ],
    )
    def test_no_suit(self, value, hand, allowed):
        assert ("draw4" in legal(self.table(hand, value))) == allowed

    @pytest.mark.parametrize(
        ("hand", "answer", "hand_sizes", "to_move"),
        [
            ("draw4 r1 b2", "draw", [2, 7, 3], 2),
            ("draw4 r1 b2", "challenge", [6, 3, 3], 1),
            ("draw4 b5 b2", "challenge", [2, 9, 3], 2),
        ],
    )
    def test_challenge(self, hand, answer, hand_sizes, to_move):
        game = play(self.table(hand, "challenge"), "draw4:blue")
        assert legal(game) == {"draw", "challenge"}
        game.play(answer)
        assert (game.hand_sizes, game.to_move, game.suit) == (hand_sizes, to_move, "blue")

    def test_a_last_card_cannot_be_challenged(self):
        game = play(stacked("uno", ["draw4", "y1"], "r5", draw4="challenge"), "draw4:red")
        assert (game.winner, game.hand_sizes) == (0, [0, 5])


@pytest.mark.parametrize(("on", "cards"), [(False, 1), (True, 3)])
def test_uno_call(on, cards):
    game = stacked("crazy-eights", ["5H 3C", "6D 7D"], "4H", uno_call=on)
    assert play(game, "5H").hand_sizes[0] == cards


def test_skip_names_suit():
    table = ("uno", ["r-skip b-skip g1", "y1 y2 y3"], "r5")
    assert stacked(*table).legal_moves() == ["red-skip"]
    game = stacked(*table, skip_names_suit=True)
    assert game.legal_moves() == [f"red-skip:{c}" for c in ("red", "yellow", "green", "blue")]
    play(game, "red-skip:green")
    assert (game.suit, game.to_move) == ("green", 0)


@pytest.mark.parametrize(
    ("effects", "to_move", "next_hand"),
    [
        ({}, 1, 2),
        ({"2": "skip"}, 2, 2),
        ({2: "reverse"}, 3, 2),
        ({"two": "again"}, 0, 2),
        ({"2": "draw2", "2H": "draw5"}, 1, 7),
        ({"2": "draw2", "2H": "none"}, 1, 2),
    ],
)
def test_effects_replace_the_special_cards(effects, to_move, next_hand):
    hands = ["2H 3C", "4C 5C", "6C 7C", "9C KC"]
    game = play(stacked("crazy-eights", hands, "4H", effects=effects), "2H")
    assert (game.to_move, game.hand_sizes[1]) == (to_move, next_hand)


def test_a_wild_with_an_effect_stays_wild():
    game = stacked("crazy-eights", ["8S 3C", "4C 5C"], "4H", effects={"8": "skip"})
    play(game, "8S:C")
    assert (game.suit, game.to_move) == ("C", 0)


@pytest.mark.parametrize(
    ("most", "phase", "points"), [(2, "turn", [0, 0]), (1, "out-of-moves", [10, -10])]
)
def test_max_moves(most, phase, points):
    game = play(stacked("crazy-eights", ["5H 3C", "6D 7D"], "4H", max_moves=most), "5H")
    assert (game.phase, game.points) == (phase, points)


def changes(rules, base):
    return {name: rules.as_dict()[name] for name in rules.differences(make_rules(base))}


def test_the_classic_presets():
    uno = {"hand_size": 7, "draw_freely": True, "draw4": "challenge"}
    assert changes(make_rules("uno-classic"), "uno") == uno
    eights = {"effects": {}, "draw_freely": True, "draw_limit": 5, "play_drawn": "any"}
    assert changes(make_rules("crazy-eights-classic"), "crazy-eights") == eights
    assert make_rules("crazy-eights-classic", players=3).hand_size == 5
    assert make_rules("crazy-eights-classic", players=3, hand_size=6).hand_size == 6


@pytest.mark.parametrize(
    ("game", "rules", "message"),
    [
        ("unno", {}, "did you mean 'uno'"),
        ("uno", {"stackng": True}, "did you mean 'stacking'"),
        ("uno", {"stacking": "yes"}, "stacking must be true or false"),
        ("uno", {"players": 11}, "players must be a whole number from 2 to 10"),
        ("uno", {"players": 2.0}, "players must be a whole number"),
        ("uno", {"hand_size": True}, "hand_size must be a whole number"),
        ("uno", {"hand_size": 3, "Hand-Size": 3}, "hand_size is given twice"),
        ("uno", {"hand_size": 38}, "players=2 with hand_size=38 could leave no start card"),
        ("crazy-eights", {"players": 7}, "could leave no start card.*decks=2"),
        ("crazy-eights", {"draw_limit": 2}, "play_drawn=never.*draw_limit=2"),
        ("crazy-eights", {"draw4": "challenge"}, "crazy-eights has none"),
        ("crazy-eights", {"skip_names_suit": True}, "crazy-eights has none"),
        ("uno-classic", {"effects": {}}, "draw4=challenge needs effects"),
        ("uno", {"effects": {"Q": "skip"}}, "effects: 'q' is not a card or rank of UNO"),
        ("uno", {"effects": {"7": "draw21"}}, "unknown effect 'draw21' for 7"),
        ("uno", {"effects": ["skip"]}, "effects must be a table"),
    ],
)
def test_bad_rules_are_refused_with_the_cause(game, rules, message):
    with pytest.raises(ValueError, match=message):
        make_rules(game, **rules)


@pytest.mark.parametrize(
    "change", [{"players": 50}, {"hand_size": 60}, {"game": "poker"}, {"effects": (1, 2)}]
)
def test_rules_changed_by_hand_are_checked_too(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        replace(make_rules("uno"), **change)
