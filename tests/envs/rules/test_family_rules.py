"""The rules of official and family play on stacked decks, but for those that make offers."""

import pytest
from helpers import legal, play, stacked

from wildsuit import IllegalMove, observation_slices

THREE = ["r1 b2", "y3 y4", "g5 g6"]


class TestStartCard:
    @pytest.mark.parametrize(
        ("card", "plain", "acts"),
        [
            ("red-5", True, True),
            ("red-skip", False, True),
            ("wild", False, True),
            ("draw4", False, False),
        ],
    )
    def test_which_cards_may_start(self, card, plain, acts):
        assert (stacked("uno", THREE, card).top == card) == plain
        assert (stacked("uno", THREE, card, start_card="acts").top == card) == acts

    def test_a_joker_may_not(self):
        assert stacked("pesten", ["3C", "4C"], "joker", start_card="acts").top != "joker"

    @pytest.mark.parametrize(("value", "hand_sizes"), [("plain", [1, 1]), ("acts", [3, 1])])
    def test_a_penalty_hits_the_leader(self, value, hand_sizes):
        game = stacked("crazy-eights", ["3C", "4C"], "2H", start_card=value)
        assert (game.hand_sizes, game.to_move) == (hand_sizes, 0)

    @pytest.mark.parametrize(
        ("card", "leader", "to_move", "direction", "hand_sizes"),
        [
            ("r-skip", 0, 1, 1, [2, 2, 2]),
            ("r-skip", 2, 0, 1, [2, 2, 2]),
            ("r+2", 1, 2, 1, [2, 4, 2]),
            ("r-rev", 0, 2, -1, [2, 2, 2]),
            ("r-rev", 2, 1, -1, [2, 2, 2]),
        ],
    )
    def test_it_acts_as_the_dealers_card(self, card, leader, to_move, direction, hand_sizes):
        game = stacked("uno-official", THREE, card, leader=leader)
        assert (game.to_move, game.direction, game.hand_sizes) == (to_move, direction, hand_sizes)
        assert (game.move_count, game.covered_suit) == (0, None)

    def test_after_a_reverse_the_dealer_moves_first_of_two(self):
        assert stacked("uno-official", THREE[:2], "r-rev").to_move == 1

    def test_on_a_wild_no_suit_is_in_force_until_a_card_is_laid(self):
        game = stacked("uno-official", THREE, "wild", "g9")
        assert (game.suit, legal(game)) == (None, {"red-1", "blue-2", "draw"})
        play(game, "draw", "pass")
        assert (game.suit, legal(game)) == (None, {"yellow-3", "yellow-4", "draw"})
        assert play(game, "yellow-3 uno").suit == "yellow"

    def test_with_no_suit_in_force_a_draw_4_is_no_bluff(self):
        game = stacked("uno-official", ["draw4 r1 y1 g1 b1", "y2 y3 y4 y5 y6"], "wild")
        assert play(game, "draw4:red", "challenge").hand_sizes == [4, 11]

    def test_a_wild_has_its_effect_too(self):
        game = stacked("uno", THREE, "wild", start_card="acts", effects={"wild": "skip"})
        assert (game.suit, game.to_move) == (None, 1)

    @pytest.mark.parametrize("effect", ["again", "swap", "rotate"])
    def test_other_effects_do_nothing(self, effect):
        game = stacked("uno", THREE, "r9", start_card="acts", effects={"9": effect})
        assert (game.phase, game.to_move, game.hand(0)) == ("turn", 0, ["red-1", "blue-2"])

    def test_its_penalty_can_be_stacked_and_nobody_jumps_in(self):
        game = stacked("uno-party", ["b+2 b1", "y1 y2", "r+2 g1"], "r+2", start_card="acts")
        assert (game.phase, game.to_move, legal(game)) == ("stack", 0, {"blue-draw2", "draw"})
        assert play(game, "blue-draw2 uno").pending_penalty == 4

    def test_what_it_deals_to_a_winners_partner_is_not_counted(self):
        hands = ["b9", "r1", "g5", "b7"]
        game = stacked("uno-official", hands, "r+2", "y8 y9", teams=True, leader=3)
        assert (game.hand_sizes, game.to_move) == ([1, 1, 1, 3], 0)
        play(game, "draw", "pass", "red-1")
        assert (game.winners, game.points[3], game.points[2]) == ([1, 3], 0, -5)


class TestStacking:
    @pytest.mark.parametrize(
        ("value", "first", "answers"),
        [
            (True, "red-draw2", {"blue-draw2"}),
            ("any", "red-draw2", {"blue-draw2", "draw4"}),
            ("higher", "red-draw2", {"blue-draw2", "draw4"}),
            (True, "draw4:red", {"draw4"}),
            ("any", "draw4:red", {"blue-draw2", "draw4"}),
            ("higher", "draw4:red", {"draw4"}),
        ],
    )
    def test_what_answers_a_penalty(self, value, first, answers):
        game = stacked("uno", ["r+2 draw4 g1", "b+2 draw4 r1"], "r5", stacking=value)
        assert legal(play(game, first)) == answers | {"draw"}

    def test_higher_looks_at_the_top_card_and_not_at_the_sum_or_the_suit(self):
        game = stacked("crazy-eights", ["2H 2C QS", "2D 3D 4D"], "4H", stacking="higher")
        assert legal(play(game, "2H", "2D")) == {"2C", "QS", "draw"}

    def test_no_suit_binds_an_answer(self):
        table = ("uno", ["r+2 g1 g2", "draw4 r1 r2"], "r5")
        assert legal(play(stacked(*table, stacking="any", draw4="no-suit"), "r+2")) == {"draw"}

    @pytest.mark.parametrize(
        ("second", "hand_sizes", "to_move"),
        [("draw4 b1 y1", [2, 10, 3], 2), ("draw4 r1 y1", [2, 2, 13], 0)],
    )
    def test_a_challenge_judges_the_last_draw_4_for_the_whole_sum(
        self, second, hand_sizes, to_move
    ):
        game = stacked("uno-classic", ["draw4 r2 r3", second, "draw4 g1 g2"], "r5", stacking=True)
        play(game, "draw4:blue", "draw4:green")
        assert (game.phase, legal(game)) == ("stack", {"draw4", "draw", "challenge"})
        assert (play(game, "challenge").hand_sizes, game.to_move) == (hand_sizes, to_move)

    def test_a_covered_draw_4_cannot_be_challenged(self):
        game = stacked("uno-classic", ["draw4 r2 r3", "g+2 g1 g2"], "r5", stacking="any")
        assert legal(play(game, "draw4:blue", "green-draw2")) == {"draw"}


class TestLastCard:
    @pytest.mark.parametrize(
        ("value", "may_end"),
        [("any", {"8S", "2H", "5H"}), ("no-wild", {"2H", "5H"}), ("plain", {"5H"})],
    )
    def test_which_cards_may_end_the_game(self, value, may_end):
        for card in ("8S", "2H", "5H"):
            game = stacked("crazy-eights", [card, "6D"], "4H", last_card=value)
            assert legal(game) == ({card} if card in may_end else {"draw"})

    def test_it_can_be_played_once_it_is_not_the_last(self):
        game = stacked(
            "crazy-eights", ["8S", "6D"], "4H", "3C", last_card="plain", play_drawn="any"
        )
        with pytest.raises(IllegalMove, match="8S cannot be your last card"):
            game.play("8S:C")
        assert legal(play(game, "draw")) == {"8S"}

    def test_it_binds_an_answer(self):
        game = stacked("pesten", ["2H 2C", "2S 3S"], "4H")
        assert legal(play(game, "2H", "2S")) == {"draw"}

    @pytest.mark.parametrize(("value", "card", "proved"), [("any", "3C", 1), ("no-wild", "8S", 0)])
    def test_the_draw_proves_no_lack_of_it(self, value, card, proved):
        game = play(stacked("crazy-eights", [card, "6D"], "4H", "9C", last_card=value), "draw")
        column = observation_slices(2, "compact")["opponent1.proved_wild"]
        assert game.view(1).observation("compact")[column].tolist() == [proved]


class TestSevenZero:
    HANDS = ("r7 r0 b1", "y1 y2 y3", "g1 g2 g3")

    def table(self, players=3, seven_zero=True, **rules):
        return stacked("uno", self.HANDS[:players], "r5", seven_zero=seven_zero, **rules)

    def colours(self, game):
        return "".join(game.hand(seat)[-1][0] for seat in range(game.players))

    @pytest.mark.parametrize("card", ["red-7", "red-0"])
    def test_off_no_hand_moves(self, card):
        game = play(self.table(seven_zero=False), card)
        assert (self.colours(game), game.to_move) == ("byg", 1)

    def test_after_a_7_its_player_picks_a_seat(self):
        game = play(self.table(), "red-7")
        assert (game.phase, game.to_move, game.legal_moves()) == ("swap", 0, ["swap:1", "swap:2"])
        turn = game.play("swap:2")
        assert (self.colours(game), game.to_move, game.move_count) == ("gyb", 1, 2)
        assert (turn.move, turn.swapped) == ("swap:2", (0, 2))

    @pytest.mark.parametrize("move", ["swap:0", "swap:3", "swap", "draw"])
    def test_it_has_to_be_another_seat(self, move):
        with pytest.raises(IllegalMove, match=r"name another seat.*swap:1, swap:2"):
            play(self.table(), "red-7", move)

    def test_a_swaps_action_counts_in_the_order_of_play_and_its_text_names_the_seat(self):
        game = stacked("uno-party", [*THREE[:2], "r7 g6"], "r-rev", start_card="acts")
        view = play(game, "red-7 uno").view(2)
        assert view.with_call(game.rules.deck.move_number["swap:+1"]) == "swap:1"

    def test_two_players_swap_at_once(self):
        game = play(self.table(2), "red-7")
        assert (self.colours(game), game.to_move, game.move_count) == ("yb", 1, 1)

    def test_after_a_0_every_hand_passes_on(self):
        assert self.colours(play(self.table(), "red-0")) == "gby"

    def test_hands_pass_in_the_direction_of_play(self):
        game = stacked("uno-party", self.HANDS, "r-rev", start_card="acts", leader=1)
        assert self.colours(play(game, "red-0")) == "ygb"

    @pytest.mark.parametrize("card", ["red-7", "red-0"])
    def test_a_last_card_wins_and_moves_no_hands(self, card):
        game = play(stacked("uno-party", [card, "y1", "g2"], "r5"), card)
        assert (game.winner, game.points) == (0, [3, -1, -2])

    def test_the_french_deck_has_only_the_swap(self):
        game = stacked("crazy-eights", ["7H 10H", "4C 5C"], "4H", seven_zero=True)
        assert play(game.copy(), "7H").hand(0) == ["4C", "5C"]
        assert play(game, "10H").hand(0) == ["7H"]

    def test_the_cards_given_away_are_known_to_their_giver_alone(self):
        game = play(self.table(), "red-7", "swap:2")
        assert [game.view(seat).known_cards for seat in range(3)] == [
            [[], [], ["red-0", "blue-1"]],
            [[], [], []],
            [["green-1", "green-2", "green-3"], [], []],
        ]

    def test_they_stay_known_until_laid_and_follow_the_hand(self):
        game = play(self.table(), "red-7", "swap:1", "red-0 uno")
        assert game.view(0).known_cards == [[], ["yellow-1", "yellow-2", "yellow-3"], ["blue-1"]]

    def test_a_sampled_game_keeps_them_in_that_hand(self):
        game = play(self.table(), "red-7", "swap:2")
        giver, other = ([game.view(s).sample_game(n).hand(2) for n in range(8)] for s in (0, 1))
        assert giver == [["red-0", "blue-1"]] * 8
        assert ["red-0", "blue-1"] not in other


class TestCaught:
    def after(self, *moves, hands=THREE, **rules):
        return play(stacked("uno", hands, "r5", "b9", **{"uno_call": "caught"} | rules), *moves)

    @pytest.mark.parametrize(("value", "cards"), [(True, 3), ("caught", 1)])
    def test_a_miss_costs_nothing_by_itself(self, value, cards):
        assert self.after("red-1", uno_call=value).hand_sizes[0] == cards

    def test_a_catch_deals_2_and_keeps_the_turn(self):
        game = self.after("red-1")
        assert (game.exposed, legal(game)) == ([0], {"catch", "draw"})
        game.play("catch")
        assert (game.hand_sizes, game.to_move, game.move_count) == ([3, 2, 2], 1, 2)
        assert legal(game) == {"draw"}

    def test_it_needs_a_real_miss(self):
        with pytest.raises(IllegalMove, match="you cannot catch now"):
            self.after("red-1 uno", "catch")

    def test_it_has_to_come_first(self):
        assert legal(self.after("red-1", "draw")) == {"pass"}

    def test_the_next_to_move_may_catch_and_not_a_skipped_seat(self):
        game = self.after("red-skip", hands=["r-skip b2", *THREE[1:]])
        assert (game.to_move, "catch" in legal(game)) == (2, True)

    def test_an_offender_who_moves_again_is_safe(self):
        game = self.after("red-skip", hands=["r-skip b2", "y3 y4"])
        assert legal(game) == {"draw"}
        assert legal(play(game, "draw", "pass")) == {"draw"}

    def test_the_victim_of_a_waiting_penalty_may_catch_and_then_answer(self):
        game = self.after("draw4:red", "catch", hands=["draw4 b2", "y3 y4"], draw4="challenge")
        assert (game.hand_sizes, legal(game)) == ([3, 2], {"draw", "challenge"})

    def test_a_change_of_hands_ends_the_chance(self):
        game = self.after("red-0", hands=["r0 b2", *THREE[1:]], seven_zero=True)
        assert (game.exposed, legal(game)) == ([], {"draw"})

    def test_an_offer_neither_allows_it_nor_ends_the_chance(self):
        game = self.after("red-1", hands=["r1 b2", "y3 y4", "r1 g6"], jump_in=True)
        assert legal(game) == {"red-1", "pass"}
        assert "catch" in legal(play(game, "pass"))

    def test_after_a_jump_in_one_catch_hits_two(self):
        game = self.after("red-1", "red-1", hands=["r1 b2", "r1 y4", "g5 g6"], jump_in=True)
        assert play(game, "catch").hand_sizes == [3, 3, 2]

    def test_a_false_call_costs_nothing(self):
        assert self.after("red-1 uno", hands=["r1", "y3"]).winner == 0


class TestTeams:
    @pytest.mark.parametrize(
        ("on", "winners", "points"),
        [(False, [0], [15, -3, -5, -7]), (True, [0, 2], [10, -3, 0, -7])],
    )
    def test_partners_win_together(self, on, winners, points):
        game = play(stacked("uno", ["r1", "y3", "g5", "b7"], "r5", teams=on), "red-1")
        assert (game.winner, game.winners, game.points) == (0, winners, points)

    def test_rewards(self):
        game = stacked("uno", ["r1", "y3", "g5", "b7", "b8", "b9"], "r5", teams=True)
        play(game, "red-1")
        assert game.rewards(for_wins=True) == [1, -0.5, -0.5] * 2
        assert game.rewards(for_wins=False) == pytest.approx([0.125, -0.055, -0.07] * 2)

    @pytest.mark.parametrize(
        ("hands", "winners", "points"),
        [
            (["9C", "KC", "6C", "3C"], [1, 3], [-6, 0, -3, 9]),
            (["9C", "3D", "6C", "3C"], [1, 3], [-6, 9, -3, 0]),
            (["3D", "KC", "6C", "3C"], [], [0, 0, 0, 0]),
        ],
    )
    def test_a_blocked_game_goes_to_the_team_of_the_lowest_hand(self, hands, winners, points):
        game = stacked("crazy-eights", hands, "4H", discard_rest=True, teams=True)
        play(game, *["pass"] * 4)
        assert (game.phase, game.winners, game.points) == ("blocked", winners, points)
