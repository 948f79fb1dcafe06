"""The hand that a challenge shows, fines as hands move, and a wild on a wild."""

import pytest
from helpers import FORMATS, legal, play, stacked

from wildsuit import IllegalMove, Record, load_rules, make_rules, observation_slices
from wildsuit.agents.networks.shipped import shipped_bot
from wildsuit.envs.narration.events import events_of
from wildsuit.envs.narration.sentences import narrate

OTHERS = ["b1 b2 b3", "g1 g2 g3"]


def known_of(game, holder):
    return [game.view(seat).known_cards[holder] for seat in range(game.players)]


class TestChallenge:
    def challenged(self, hand="draw4 rs r1", top="y4", **rules):
        game = stacked("uno-official", [hand, *OTHERS], top, "y5 y6 y7 y8 y9 b9", **rules)
        return play(game, "draw4:blue", "challenge")

    @pytest.mark.parametrize("top", ["y4", "r4"])
    def test_the_challenger_alone_is_shown_the_hand_before_the_penalty(self, top):
        game = self.challenged(top=top)
        assert known_of(game, 0) == [[], ["red-1", "red-skip"], []]
        columns = observation_slices(3)["opponent2.known"]
        assert game.view(1).observation()[columns].nonzero()[0].tolist() == [1, 10]
        for seat in range(3):
            assert bool(game.view(seat).history[-1].shown) == (seat == 1)
            told = narrate(events_of(game)[-1], game.rules, ["Ann", "Bo", "Cy"], [seat])
            assert any(line[0] == "Ann showed Bo " for line in told) == (seat == 1)

    def test_another_hand_changes_only_the_challengers_information_state(self):
        one, other = self.challenged(), self.challenged("draw4 rs r2")
        assert one.view(1).information_state() != other.view(1).information_state()
        assert one.view(2).information_state() == other.view(2).information_state()

    def test_sampled_games_keep_the_hand_for_the_challenger_alone(self):
        game = self.challenged()
        for seat, kept in (1, True), (2, False):
            hands = [game.view(seat).sample_game(seed).hand(0) for seed in range(5)]
            assert all(hand == game.hand(0) for hand in hands) == kept

    def test_the_cards_stay_known_until_laid_and_follow_the_hand(self):
        game = play(self.challenged("draw4 b7 r1", "r4", seven_zero=True), "blue-1", "draw", "pass")
        assert known_of(play(game, "blue-7", "swap:2"), 2)[1:] == [["red-1"], []]


class TestFine:
    @pytest.mark.parametrize(
        ("hand", "moves"),
        [
            ("r7 y1", ["red-7", "swap:1"]),
            ("r7 y1", ["red-7 uno", "swap:1 uno"]),
            ("r0 y1", ["red-0"]),
            ("r7 y1", ["red-7 uno", "red-7", "swap:0"]),  # A jump-in.
            ("r5 y5", ["red-5 uno", "yellow-5 uno"]),  # A plain card in a set that swaps.
        ],
    )
    def test_none_is_taken_when_hands_are_about_to_move(self, hand, moves):
        third = "r7 g2" if "swap:0" in moves else "g1 g2"
        rules = {"sets": True, "effects": {"red-5": "swap"}}
        game = play(stacked("uno-party", [hand, "b1 b2", third], "r4", **rules), *moves)
        assert any(turn.miscalled for turn in game.history)
        assert not any(turn.taken for turn in game.history)

    def test_an_older_record_replays_samples_and_saves_with_its_fines(self):
        record = Record.load(FORMATS / "record-v2-fine-on-swap.json")
        game = Record.from_dict(record.to_dict()).game
        assert [turn.fined for turn in game.history] == [2, 2]
        assert list(record.replay())[-1].hand_sizes == [2, 2, 5]
        assert game.view(1).sample_game(0).hand_sizes == [2, 2, 5]
        assert game.play("red-0").fined == 2


class TestWildOnWild:
    def test_no_jack_goes_on_a_jack_in_mau_mau(self):
        hands = ["JH 9C 9D", "JS 10H KD"]
        game = play(stacked("mau-mau", hands, "QH"), "JH:H")
        assert legal(game) == {"10H"}
        with pytest.raises(IllegalMove, match="no wild goes on a wild"):
            game.play("JS:S")
        assert "JS" in legal(play(stacked("mau-mau", hands, "QH", wild_on_wild=True), "JH:H"))

    def test_nor_as_an_answer_nor_on_a_start_card(self):
        hands, rules = ["draw4 r1 r2", "draw4 wild b+2"], {"wild_on_wild": False}
        game = play(stacked("uno", hands, "r5", stacking="any", **rules), "draw4:red")
        assert legal(game) == {"blue-draw2", "draw"}
        assert legal(stacked("uno", hands, "wild", start_card="acts", **rules)) == {
            "red-1",
            "red-2",
        }

    def test_a_draw_on_a_wild_proves_no_lack_of_wilds(self):
        game = play(stacked("mau-mau", ["JH 9C 9D", "JS 10C KD"], "QH", "JD"), "JH:H", "draw")
        assert legal(game) == {"pass"}
        seen, parts = game.view(0).observation("compact"), observation_slices(2, "compact")
        assert seen[parts["opponent1.proved_suit"]].tolist() == [0, 0, 3, 0]
        assert seen[parts["opponent1.proved_wild"]] == seen[parts["opponent1.lacks_wild"]] == 0

    def test_a_specialist_still_plays_its_game(self):
        assert shipped_bot(make_rules("uno", wild_on_wild=False)) is shipped_bot(make_rules("uno"))

    def test_files_that_spell_out_every_other_rule_allow_it(self, tmp_path):
        assert "JC" in legal(Record.load(FORMATS / "record-v2-jack-on-jack.json").game)
        assert load_rules(FORMATS / "rules-mau-mau.toml").changes() == ["wild_on_wild"]
        (tmp_path / "ours.toml").write_text('game = "mau-mau"\nplayers = 3')
        assert not load_rules(tmp_path / "ours.toml").wild_on_wild


def test_an_older_records_challenge_shows_the_hand():
    game = Record.load(FORMATS / "record-v2-challenge.json").game
    assert (game.hand_sizes, known_of(game, 0)) == ([6, 3], [[], ["red-1", "red-skip"]])
