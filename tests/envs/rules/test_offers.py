"""Sets and jump-ins on stacked decks, and the secrecy of their offers."""

import random

import numpy as np
import pytest
from helpers import legal, play, random_move, random_rules, stacked

from wildsuit import Game, IllegalMove, make_rules
from wildsuit.envs.observations.kinds import OBSERVATION_KINDS
from wildsuit.envs.observations.spaces import observation_space

OTHERS = ["3C 4C 5C 6C", "3D 4D 5D 6D", "3S 4S 5S 6S"]


class TestSets:
    def table(self, effects, players=4, hand="9H 9C 9D KS", sets=True, **rules):
        hands = [hand, *OTHERS[: players - 1]]
        return stacked("crazy-eights", hands, "4H", effects=effects, sets=sets, **rules)

    @pytest.mark.parametrize(
        ("on", "to_move", "moves"), [(False, 1, {"draw"}), (True, 0, {"9C", "9D", "pass"})]
    )
    def test_more_of_the_rank_may_be_laid(self, on, to_move, moves):
        game = play(self.table({}, sets=on), "9H")
        assert (game.to_move, legal(game)) == (to_move, moves)

    def test_each_card_is_a_move_and_the_last_gives_the_suit(self):
        game = play(self.table({}), "9H", "9D", "pass")
        assert (game.suit, game.to_move, game.move_count) == ("D", 1, 2)

    def test_another_rank_is_refused(self):
        with pytest.raises(IllegalMove, match="only another card of the rank of 9H"):
            play(self.table({}), "9H", "KS")

    def test_a_wild_starts_none(self):
        assert play(self.table({}, hand="8H 8C 9D KS"), "8H:C").to_move == 1

    def test_penalties_wait_and_sum(self):
        game = play(self.table({"9": "draw2"}), "9H", "9C")
        assert (game.hand_sizes[1], game.pending_penalty) == (4, 4)
        assert play(game, "9D").hand_sizes[1] == 10

    @pytest.mark.parametrize(
        ("effects", "players", "to_move", "direction"),
        [
            ({"9": "skip"}, 4, 3, 1),
            ({"9": "reverse"}, 4, 1, 1),
            ({"9H": "reverse"}, 4, 3, -1),
            ({"9H": "skip", "9C": "reverse"}, 3, 1, -1),
            ({"9": "skip"}, 2, 0, 1),
            ({"9": "reverse"}, 2, 0, 1),
            ({"9": "again"}, 4, 0, 1),
            ({"9H": "again", "9C": "skip"}, 4, 0, 1),
        ],
    )
    def test_two_cards_effects_add_up(self, effects, players, to_move, direction):
        game = play(self.table(effects, players), "9H", "9C", "pass")
        assert (game.to_move, game.direction) == (to_move, direction)

    @pytest.mark.parametrize(
        ("rules", "to_move", "cards"),
        [({}, 2, 6), ({"penalty_skips": True}, 3, 6), ({"stacking": True}, 1, 4)],
    )
    def test_a_skip_counts_on_from_a_penaltys_victim_unless_it_waits(self, rules, to_move, cards):
        game = play(self.table({"9H": "skip", "9C": "draw2"}, **rules), "9H", "9C", "pass")
        assert (game.to_move, game.hand_sizes[1]) == (to_move, cards)

    def test_hands_move_once_after_the_reverse_and_before_the_penalty(self):
        game = self.table({"9H": "draw2", "9C": "rotate", "9D": "reverse"})
        assert play(game, "9H", "9C", "9D").hand_sizes == [4, 4, 4, 3]
        assert play(self.table({"9": "rotate"}), "9H", "9C", "9D").hand_sizes == [4, 1, 4, 4]

    def test_a_set_that_ends_the_game_deals_its_whole_penalty(self):
        game = stacked("mau-mau", ["7H 7C", "7D 9S"], "9H", "10C QC KC AC", sets=True)
        play(game, "7H uno", "7C")
        assert (game.phase, game.hand_sizes, game.points) == ("went-out", [0, 6], [57, -57])

    def test_a_card_that_may_not_be_last_is_not_offered(self):
        game = stacked("pesten", ["8H 8C", "3C 4C", "3D 4D"], "4H", sets=True)
        assert play(game, "8H").to_move == 2

    def test_the_call_is_judged_first_so_a_fine_can_join_the_set(self):
        game = stacked("uno", ["r1 b2", "y3 y4"], "r5", "g1 g9", sets=True)
        assert legal(play(game, "red-1")) == {"green-1", "pass"}

    def test_none_is_offered_on_the_last_move_allowed(self):
        game = play(self.table({"9": "draw2"}, max_moves=1), "9H")
        assert (game.phase, game.hand_sizes[1]) == ("out-of-moves", 6)


class TestJumpIn:
    def table(self, card, holders, jump_in=True, **rules):
        hands = [f"{card if seat in holders else 'b9'} y{seat + 1} g{seat + 1}" for seat in (1, 2)]
        hands = [f"{card} y1 g1", *hands, f"{card if 3 in holders else 'b8'} y4 g4"]
        return stacked("uno", hands, "r5", jump_in=jump_in, decks=2, **rules)

    @pytest.mark.parametrize(("on", "phase", "to_move"), [(False, "turn", 1), (True, "jump-in", 2)])
    def test_the_holder_of_the_twin_is_asked(self, on, phase, to_move):
        game = play(self.table("r6", {2}, jump_in=on), "r6")
        assert (game.phase, game.to_move) == (phase, to_move)

    def test_play_goes_on_from_the_jumper(self):
        game = play(self.table("r6", {2}), "r6")
        assert game.legal_moves() == ["red-6", "pass"]
        assert (play(game, "r6").to_move, game.hand_sizes) == (3, [2, 3, 2, 3])

    def test_seats_are_asked_in_order_of_play_and_the_cards_own_player_last(self):
        hands = ["r-rev r-rev y1", "r-rev y2 g2", "b9 y3 g3", "r-rev y4 g4"]
        game, asked = play(stacked("uno", hands, "r5", jump_in=True, decks=2), "r-rev"), []
        while game.phase == "jump-in":
            asked.append(game.play("pass").seat)
        assert (asked, game.to_move, game.move_count) == ([1, 3, 0], 3, 1)

    @pytest.mark.parametrize(
        ("card", "to_move", "hand_sizes"),
        [("r-skip", 0, [2, 3, 2, 3]), ("r-rev", 1, [2, 3, 2, 3]), ("r+2", 0, [2, 3, 2, 5])],
    )
    def test_only_the_jumpers_card_acts(self, card, to_move, hand_sizes):
        game = play(self.table(card, {2}), card, card)
        assert (game.to_move, game.hand_sizes) == (to_move, hand_sizes)

    def test_a_jump_in_on_a_stacked_penalty_replaces_the_covered_share(self):
        hands = ["draw4 y1 g1", "b+2 y2 g2", "y3 g3 g5", "b+2 y4 g4"]
        game = play(stacked("uno-party", hands, "r5"), "draw4:red", "b+2", "b+2")
        assert (game.phase, game.to_move, game.pending_penalty) == ("stack", 0, 6)
        assert play(game, "draw").hand_sizes == [8, 2, 3, 2]

    def test_nobody_jumps_on_a_wild(self):
        assert play(self.table("wild", {2}), "wild:red").to_move == 1

    def test_nobody_jumps_on_a_last_card(self):
        assert play(stacked("uno-party", ["r6", "r6"], "r5"), "r6").winner == 0

    def test_the_set_comes_first_and_its_other_effects_act_from_the_jumper(self):
        hands = ["r+2 b+2 g+2 y1", "r+2 y2 g2 g6", "b+2 y3 g3 g7", "y4 g4 g5 g8"]
        game = play(stacked("uno", hands, "r5", sets=True, jump_in=True), "r+2", "b+2", "pass")
        assert (game.phase, game.to_move) == ("jump-in", 2)
        assert play(game, "b+2").hand_sizes == [2, 4, 3, 8]

    def test_a_deck_without_twins_has_no_offers(self):
        game = stacked("crazy-eights", ["5H 3C", "5D 7D"], "4H", jump_in=True)
        assert play(game, "5H").phase == "turn"


def assert_same_view(view, other):
    assert view.record.tobytes() == other.record.tobytes()
    assert np.array_equal(view._events, other._events)
    assert (view.history, view.information_state()) == (other.history, other.information_state())
    for kind in OBSERVATION_KINDS:
        np.testing.assert_equal(view.observation(kind), other.observation(kind))


class TestSecrecy:
    """Seat 0 lays a card. Seat 3 watches, and cannot tell who else holds one like it."""

    def table(self, card, *, held_by, like=None):
        extra = ["b3", "b8", "b9", "b4"]
        if held_by is not None:
            extra[held_by] = like or card
        hands = [f"{card} y1 {extra[0]}", *(f"y{n + 1} g{n} {extra[n]}" for n in (1, 2, 3))]
        rules = {"sets": True, "jump_in": True, "seven_zero": True}
        return play(stacked("uno", hands, "r5", "g6 g7 g8 g9", **rules), card)

    @pytest.mark.parametrize("card", ["r6", "r+2", "r-skip", "r-rev", "r7"])
    @pytest.mark.parametrize("held_by", [0, 1, 2])
    def test_a_declined_offer_leaves_no_trace(self, card, held_by):
        unasked, asked = self.table(card, held_by=None), self.table(card, held_by=held_by)
        assert asked.to_move == held_by
        while asked.phase in ("set", "jump-in"):
            assert asked.play("pass").declined
        assert len(asked.history) > len(unasked.history)
        for seat in {0, 1, 2, 3} - {held_by}:
            assert_same_view(asked.view(seat), unasked.view(seat))

    def test_while_it_lasts_no_other_seat_sees_who_is_asked_or_for_what(self):
        games = [self.table("r+2", held_by=seat) for seat in (0, 1, 2)]
        games += [self.table("r+2", held_by=0, like="b+2"), play(games[0].copy(), "pass")]
        assert len({(game.phase, game.to_move) for game in games}) == 4
        for game in games:
            view = game.view(3)
            assert (view.phase, view.to_move, view.legal_moves()) == ("offer", None, [])
            assert_same_view(view, games[0].view(3))

    def test_the_seat_that_was_asked_remembers_it(self):
        game = play(self.table("r6", held_by=2), "pass")
        assert [turn.declined for turn in game.view(2).history] == [False, True]

    def test_a_call_with_a_declined_offer_is_unheard_and_free(self):
        quiet, loud = (play(self.table("r6", held_by=2), move) for move in ("pass", "pass uno"))
        for seat in range(4):
            assert_same_view(quiet.view(seat), loud.view(seat))

    def test_it_counts_in_no_run_of_passes(self):
        hands = ["5H 5C KS", "3D 4D 6D"]
        game = stacked("crazy-eights", hands, "4H", discard_rest=True, sets=True)
        assert not play(game, "5H", "pass", "pass").over


def test_to_decline_every_offer_is_to_play_without_them():
    rng, compared = random.Random(0), 0
    for seed in range(60):
        without = make_rules(random_rules(rng), sets=False, jump_in=False, max_moves=40)
        plain, game = Game(without, seed=seed), Game(without, seed=seed, sets=True, jump_in=True)
        asked = set()
        while not game.over:
            game.play(plain.play(random_move(plain, rng, miscalls=0.05)).text)
            while game.phase in ("set", "jump-in"):
                asked.add(game.play("pass").seat)
            for seat in range(game.players) if asked else ():
                view, other = game.view(seat), plain.view(seat)
                assert view.record.tobytes() == other.record.tobytes(), without
                if seat not in asked:
                    assert view.history == other.history, without
                    compared += 1
    assert compared > 500


@pytest.mark.parametrize(("effect", "cards"), [("skip", 200), ("skip", 201), ("draw20", 1700)])
def test_a_set_that_fines_keep_feeding_overflows_nothing(effect, cards):
    """Each fine reshuffles the card before, so a player who wants to can lay it again."""
    rules = {"ranks": "1 skip", "sets": True, "effects": {"skip": effect}, "penalty_skips": False}
    game = stacked("uno", ["r-skip b-skip", "y1 y1", "g1 g1"], "r1", **rules)
    for _ in range(cards):
        move = game.legal_moves()[0]
        game.play(move if game.hand_sizes[0] == 2 else f"{move} uno")
    assert game.view(0).observation("history") in observation_space(3, OBSERVATION_KINDS["history"])
    assert (game.pending_penalty > 0) == (effect == "draw20")
    assert play(game, "pass").to_move == (1 + cards * (effect == "skip")) % 3
    assert game.view(0).observation("history") in observation_space(3, OBSERVATION_KINDS["history"])
