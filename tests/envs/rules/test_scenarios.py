"""Each rule and ruling of the two games, on a stacked deck."""

from collections import Counter

import pytest
from helpers import play, stacked

from wildsuit import Game, make_rules


def eights(*args, **keywords):
    return stacked("crazy-eights", *args, **keywords)


def uno(*args, **keywords):
    return stacked("uno", *args, **keywords)


class TestBothGames:
    def test_a_stacked_deck_gives_each_hand_then_the_start_card_then_the_stock(self):
        game = eights(["3C 4C", "5D 6D", "7S 9S"], "KH", "AD")
        assert [game.hand(seat) for seat in range(3)] == [["3C", "4C"], ["5D", "6D"], ["7S", "9S"]]
        assert (game.top, game.suit, game.to_move) == ("KH", "H", 0)
        assert play(game, "draw").hand(0) == ["3C", "4C", "AD"]
        assert game.to_move == 1

    def test_a_card_matches_by_suit_by_rank_or_as_a_wild_that_names_any_suit(self):
        game = eights(["4C 9H 8S 5D", "3C 3D 3H 3S"], "4H")
        assert set(game.legal_moves()) == {"4C", "9H", "8S:C", "8S:D", "8S:H", "8S:S"}

    def test_the_named_suit_replaces_the_wilds_own(self):
        game = play(eights(["8S 5D", "3S 3D"], "4H"), "8S:D")
        assert (game.suit, game.legal_moves()) == ("D", ["3D"])

    def test_a_player_who_can_play_cannot_draw_even_with_only_a_wild(self):
        assert "draw" not in eights(["8S 5D", "3S 3D"], "4H").legal_moves()

    def test_with_nothing_to_draw_a_player_passes(self):
        game = eights(["5D", "3H"], "4H", discard_rest=True)
        assert game.legal_moves() == ["pass"]
        assert play(game, "pass").to_move == 1

    def test_each_loser_pays_the_winner_its_hand(self):
        game = play(eights(["5H", "8D", "KC"], "4H"), "5H")
        assert (game.over, game.to_move, game.winner, game.points) == (
            True,
            None,
            0,
            [60, -50, -10],
        )
        assert game.legal_moves() == []

    def test_a_win_can_be_worth_nothing(self):
        game = play(uno(["r5", "b0"], "r1"), "r5")
        assert (game.winner, game.points) == (0, [0, 0])
        assert game.rewards(for_wins=True) == [1, -1]

    def test_a_blocked_game_goes_to_the_lowest_hand_for_the_difference(self):
        game = play(eights(["9D", "3C", "KS"], "4H", discard_rest=True), "pass", "pass")
        assert not game.over
        game.play("pass")
        assert (game.phase, game.winner, game.points) == ("blocked", 1, [-6, 13, -7])

    def test_a_tie_for_the_lowest_hand_leaves_no_winner(self):
        game = play(eights(["3D", "3C", "KS"], "4H", discard_rest=True), "pass", "pass", "pass")
        assert (game.over, game.winner, game.points) == (True, None, [0, 0, 0])
        assert game.rewards(for_wins=True) == [0, 0, 0]

    def test_a_card_played_starts_the_count_of_passes_again(self):
        game = play(eights(["9D 7D", "3H 5C"], "4H", discard_rest=True), "pass", "3H", "pass")
        assert not game.over
        assert play(game, "pass").phase == "blocked"

    def test_a_pass_after_drawing_does_not_block(self):
        game = play(uno(["b1", "b2"], "r5", "g1 g2"), "draw", "pass", "draw", "pass")
        assert game.to_move == 0

    def test_going_out_on_the_last_allowed_move_is_going_out(self):
        assert play(eights(["5H", "KC"], "4H", max_moves=1), "5H").phase == "went-out"

    @pytest.mark.parametrize("top", ["2H", "JH", "QS"])
    def test_the_start_card_has_no_effect(self, top):
        game = eights(["5H 5S", "6H 6S"], top)
        assert (game.top, game.to_move, game.hand_sizes) == (top, 0, [2, 2])

    @pytest.mark.parametrize(
        ("name", "hands", "refused"),
        [("crazy-eights", ["3C", "4C"], "8H")]
        + [("uno", ["r1", "r2"], c) for c in ("wild", "draw4", "red-skip", "b+2", "g reverse")],
    )
    def test_a_refused_start_card_goes_back_into_the_stock(self, name, hands, refused):
        game = stacked(name, hands, refused)
        rank = game.rules.deck.card(game.top).rank
        assert rank.isdigit() if name == "uno" else rank != "8"
        assert game.discards == [game.top]
        assert game.stock_size == len(game.dealt) - 3
        assert Counter(game.dealt) == Counter(game.rules.all_cards())


class TestCrazyEights:
    def test_the_table(self):
        game = Game("crazy-eights", seed=0)
        assert (game.hand_sizes, game.stock_size, len(set(game.dealt))) == ([7, 7], 37, 52)

    def test_a_drawn_card_cannot_be_played_at_once(self):
        game = play(eights(["5D", "6D"], "4H", "9H"), "draw")
        assert (game.hand(0), game.to_move) == (["5D", "9H"], 1)

    def test_after_a_jack_its_player_moves_again_and_draws_if_unable(self):
        game = play(eights(["JH 5D", "6H 6D", "7H 7D"], "4H"), "JH")
        assert (game.to_move, game.legal_moves()) == (0, ["draw"])

    @pytest.mark.parametrize(("card", "top", "taken"), [("2H", "4H", 2), ("QS", "4S", 5)])
    def test_a_penalty_is_dealt_at_once_and_its_victim_moves(self, card, top, taken):
        game = play(eights([f"{card} 5D", "2C 6D"], top), card)
        assert (game.hand_sizes, game.to_move, game.pending_penalty) == ([1, 2 + taken], 1, 0)

    def test_other_queens_are_plain(self):
        assert play(eights(["QH 5D", "2C 6D"], "4H"), "QH").hand_sizes == [1, 2]

    def test_the_queen_of_spades_with_three_cards_in_the_stock(self):
        game = eights(["QS 5D", "6D 7D"], "4S", "AC 3C 4C", discard_rest=True)
        turn = game.play("QS")
        assert (turn.victim, turn.dealt, game.stock_size) == (1, 3, 0)
        assert (game.hand(1), game.legal_moves()) == (["AC", "3C", "4C", "6D", "7D"], ["pass"])

    @pytest.mark.parametrize(("card", "move"), [("JH", "JH"), ("8S", "8S:D")])
    def test_going_out_on_a_jack_or_an_eight(self, card, move):
        game = play(eights([card, "9C"], "4H"), move)
        assert (game.winner, game.points) == (0, [9, -9])

    def test_going_out_on_a_two_deals_the_penalty_and_counts_it(self):
        game = play(eights(["2H", "9C"], "4H", "8D KD"), "2H")
        assert (game.winner, game.points) == (0, [69, -69])

    @pytest.mark.parametrize(
        ("card", "value"),
        [("8C", 50), ("JC", 10), ("QC", 10), ("KC", 10), ("AC", 1), ("10C", 10), ("2C", 2)],
    )
    def test_values(self, card, value):
        assert play(eights(["5H", card], "4H"), "5H").points == [value, -value]


class TestUno:
    def test_the_deck(self):
        expected = {"wild": 4, "draw4": 4}
        for colour in ("red", "yellow", "green", "blue"):
            ranks = [*"123456789", "skip", "reverse", "draw2"]
            expected |= {f"{colour}-0": 1} | {f"{colour}-{rank}": 2 for rank in ranks}
        assert Counter(make_rules("uno").all_cards()) == expected

    @pytest.mark.parametrize("players", [2, 10])
    def test_the_table(self, players):
        game = Game("uno", seed=0, players=players)
        assert (game.hand_sizes, game.stock_size) == ([5] * players, 107 - 5 * players)

    def test_matching_by_colour_number_or_type(self):
        game = uno(["r-skip b5 b-skip g7", "y1 y2 y3 y4"], "r5")
        assert set(game.legal_moves()) == {"red-skip", "blue-5"}
        assert play(game, "red-skip").legal_moves() == ["blue-skip"]

    def test_a_drawn_card_that_matches_may_be_played_or_kept(self):
        game = play(uno(["b1", "b2"], "r5", "r7"), "draw")
        assert (game.to_move, set(game.legal_moves())) == (0, {"red-7", "pass"})

    def test_a_drawn_card_that_does_not_match_still_takes_a_pass(self):
        game = play(uno(["b1", "b2"], "r5", "g7"), "draw")
        assert (game.to_move, game.legal_moves()) == (0, ["pass"])

    def test_the_stock_is_refilled_only_once_a_card_is_needed(self):
        game = play(uno(["b1", "b2"], "r5", "g7", discard_rest=True), "draw", "pass")
        assert (game.stock_size, game.reshuffles) == (0, [])
        assert game.play("draw").reshuffled
        assert (game.discards, game.stock_size) == (["red-5"], 103)

    def test_a_reshuffle_in_the_middle_of_a_draw_4(self):
        game = uno(["draw4 b1 b3", "y1 y2 y3"], "r5", "g0 r0", discard_rest=True)
        under = game.discards
        turn = game.play("draw4:blue")
        (new_stock,) = game.reshuffles
        assert (turn.dealt, sorted(new_stock), game.discards) == (4, sorted(under), ["draw4"])
        held = ["yellow-1", "yellow-2", "yellow-3", "green-0", "red-0", *new_stock[:2]]
        assert (sorted(game.hand(1)), game.suit) == (sorted(held), "blue")

    @pytest.mark.parametrize(
        ("move", "players", "to_move", "next_hand"),
        [
            ("red-skip", 3, 2, 5),
            ("red-reverse", 3, 2, 5),
            ("red-reverse", 2, 0, 5),
            ("red-draw2", 3, 2, 7),
            ("draw4:blue", 3, 2, 9),
            ("wild:blue", 3, 1, 5),
        ],
    )
    def test_special_cards(self, move, players, to_move, next_hand):
        hands = ["r-skip r-reverse r+2 draw4 wild", "y1 y2 y3 y4 y5", "g1 g2 g3 g4 g5"]
        game = play(uno(hands[:players], "r5"), move)
        assert (game.to_move, game.hand_sizes[1]) == (to_move, next_hand)

    def test_play_stays_reversed(self):
        game = uno(["r-reverse b1 b2", "y1 y2 y3", "g1 g2 g3", "r1 r2 r3"], "r5")
        assert play(game, "red-reverse", "red-1").to_move == 2

    def test_a_right_call_costs_nothing(self):
        assert play(uno(["r1 b2", "y1 y2"], "r5"), "red-1 uno").hand_sizes == [1, 2]

    def test_a_missed_call_costs_two_cards_before_the_cards_effect(self):
        game = uno(["r+2 b2", "y1 y2"], "r5", "g1 g2 g3 g4")
        turn = game.play("red-draw2")
        assert (turn.miscalled, turn.fined) == (True, 2)
        assert game.hand(0) == ["green-1", "green-2", "blue-2"]
        assert game.hand(1) == ["yellow-1", "yellow-2", "green-3", "green-4"]

    def test_a_call_too_early_costs_two_cards(self):
        assert play(uno(["r1 b2 b3", "y1 y2 y3"], "r5"), "red-1 uno").hand_sizes == [4, 3]

    def test_a_false_call_with_a_draw_is_paid_after_the_draw(self):
        game = play(uno(["b1", "b2"], "r5", "r1 r2 r3"), "draw uno")
        assert (game.hand_sizes, set(game.legal_moves())) == ([4, 1], {"red-1", "pass"})

    def test_a_drawn_card_needs_the_call_if_it_is_second_to_last(self):
        assert play(uno(["b1", "b2"], "r5", "r1"), "draw", "red-1").hand_sizes == [3, 1]

    def test_a_false_call_on_the_last_card_does_not_win(self):
        game = play(uno(["r1", "b2"], "r5"), "red-1 uno")
        assert (game.over, game.hand_sizes, game.to_move) == (False, [2, 1], 1)

    @pytest.mark.parametrize(
        ("card", "value"),
        [("b8", 8), ("b-skip", 20), ("b-reverse", 20), ("b+2", 20), ("wild", 50), ("draw4", 50)],
    )
    def test_values(self, card, value):
        assert play(uno(["r1", card], "r5"), "red-1").points == [value, -value]
