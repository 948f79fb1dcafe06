"""Games dealt anew from what one seat has seen."""

import itertools
import random
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from helpers import play, play_randomly, random_actions, random_rules, stacked

import wildsuit
from wildsuit import Game, IllegalMove, Match, Record, position


def assert_alike(view, sample):
    twin = sample.view(view.seat)
    assert twin.information_state() == view.information_state()
    assert twin.history == view.history
    np.testing.assert_equal(twin.observation("history"), view.observation("history"))


def hands(game):
    return tuple(tuple(game.hand(seat)) for seat in range(game.players))


def cards_of(view, seat, samples=40):
    return {card for seed in range(samples) for card in view.sample_game(seed).hand(seat)}


def test_under_any_rules_it_looks_the_same_replays_as_a_record_and_plays_on(tmp_path):
    rng, phases, changed = random.Random(6), Counter(), 0
    for seed in range(120):
        game = Game(rules := random_rules(rng), seed=seed, leader=rng.randrange(rules.players))
        play_randomly(game, rng, moves=rng.choice([0, 3, 10, 30, 100]), miscalls=0.05)
        view = game.view(rng.randrange(game.players))
        sample = view.sample_game(seed)
        assert_alike(view, sample)
        phases[view.phase] += 1
        changed += hands(sample) != hands(game)
        if seed % 3 == 0:
            Record(sample).save(tmp_path / "game.json")
            assert hands(Record.load(tmp_path / "game.json").game) == hands(sample)
            play_randomly(sample, rng, moves=sample.move_count + 10)
    assert changed > 80
    assert phases.keys() >= {"turn", "drew", "went-out", "out-of-moves"}


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("uno-party", {"players": 4}),
        ("uno-official", {"players": 5}),
        ("uno", {"players": 10, "draw_limit": 0}),
        ("uno", {"players": 3, "draw4": "no-suit", "draw_limit": 0, "play_drawn": "must"}),
    ],
)
def test_long_games_with_reshuffles(game, rules):
    tables, rng = wildsuit.make_tables(game, 32, seed=0, **rules), np.random.default_rng(0)
    turns = tables.reset()
    for _ in range(400):
        turns = tables.step(random_actions(turns.masks, rng))
    for view in sorted(map(turns.view, range(32)), key=lambda view: -view.move_count)[:3]:
        assert sum(turn.reshuffled for turn in view.history) >= 1
        assert_alike(view, view.sample_game(seed=0))


def test_a_seed_repeats_it_and_the_true_deal_plays_no_part():
    one, other = (
        stacked("uno", ["r1 r2 r3", theirs], "r5").view(0) for theirs in ("b1 b2 b3", "g1 g2 g3")
    )
    assert one.sample_game(4).dealt == other.sample_game(4).dealt != other.sample_game(5).dealt
    assert one.sample_game().dealt != one.sample_game().dealt


def test_a_lost_challenge_and_a_won_one():
    def after(card):
        game = stacked("uno-classic", [f"draw4 r7 {card}", "b1 b2 b3"], "y4")
        return play(game, "draw4:red", "challenge").view(1)

    assert not any(card.startswith("yellow") for card in cards_of(after("r1"), 0))
    assert all("yellow" in " ".join(after("y1").sample_game(n).hand(0)) for n in range(40))


def test_cards_known_from_a_swap_stay_where_they_are_for_that_seat_alone():
    game = stacked("uno", ["r7 b1 b2", "g1 g2 g3", "y1 y2 y3"], "r5", seven_zero=True)
    play(game, "red-7", "swap:2")
    assert cards_of(game.view(0), 2) == {"blue-1", "blue-2"}
    assert len(cards_of(game.view(1), 2)) > 20


def test_an_onlooker_knows_only_that_some_seat_has_an_offer():
    game = stacked("uno", ["r3 b1 b2", "g1 g2 g3", "r3 y2 y3"], "r5", jump_in=True)
    view = play(game, "red-3").view(0)
    samples = [view.sample_game(seed) for seed in range(20)]
    assert {(sample.phase, sample.to_move) for sample in samples} == {
        ("jump-in", 1),
        ("jump-in", 2),
    }
    assert_alike(view, samples[0])


def test_a_game_of_a_match_keeps_its_tally_and_leader():
    match, rng = (
        Match("uno-official", target=5000, seed=0, players=3, hand_size=2),
        random.Random(0),
    )
    play_randomly(match.game, rng)
    view = play_randomly(match.next_game(), rng, moves=3).view(2)
    assert_alike(view, sample := view.sample_game(0))
    assert (sample.tally, sample.target, sample.leader) == (match.tally, 5000, 1)


def every_deal(game, seat):
    """How many orders of the unseen cards lead to each set of hands, by trying them all."""
    view, deck, size = game.view(seat), game.dealt, game.rules.hand_size
    hidden = [n for n in range(len(deck)) if n // size != seat and n != size * game.players]
    found = Counter()
    for cards in itertools.permutations(deck[n] for n in hidden):
        changed = dict(zip(hidden, cards, strict=True))
        dealt = [changed.get(n, card) for n, card in enumerate(deck)]
        other = Game.from_key(game.rules, 0, dealt, game.leader)
        with suppress(IllegalMove):
            play(other, *(turn.text for turn in view.history))
            if other.view(seat).information_state() == view.information_state():
                found[hands(other)] += 1
    return found


def test_it_is_as_good_as_uniform_on_a_deck_small_enough_to_list():
    # Seat 1 lacks diamonds and 2s, draws, and lays 3C. It can hold a 4D only if it was dealt 3C.
    rules = {"ranks": "2 3 4", "suits": "C D H", "wild": "none", "effects": {}}
    game = stacked("crazy-eights", ["3D 2C", "3H 4H"], "2D", "3C", leader=1, **rules)
    exact, view, count = every_deal(play(game, "draw", "3D", "3C"), 0), game.view(0), 1000
    assert len(set(exact.values())) > 1
    drawn = Counter(hands(view.sample_game(seed)) for seed in range(count))
    assert drawn.keys() == exact.keys()
    expected = {deal: count * ways / exact.total() for deal, ways in exact.items()}
    chi_square = sum((drawn[deal] - mean) ** 2 / mean for deal, mean in expected.items())
    assert len(exact) == 9 and chi_square < 26.1  # Chance exceeds it once in a thousand.


class TestTypedPositions:
    @pytest.mark.parametrize(
        "typed",
        [
            {"top": "r+2", "stacking": True, "pending": 2},
            {"top": "r1", "drawn": "red-5"},
            {"top": "r1", "drawn": "green-3", "draw_limit": 0},
            {"top": "r1", "drawn": "red-5", "play_drawn": "any"},
            {"top": "draw4:red", "draw4": "challenge", "pending": 4, "covered": "yellow"},
            {"top": "r1", "lacks": {1: ["green", "5"]}, "played": "y1 y2"},
        ],
    )
    def test_it_is_played_on_and_sampled_again_by_any_seat(self, typed):
        view, rng = position("uno", hand="r5 b+2 g3", opponents=[3, 2], **typed), random.Random(0)
        for seed in range(6):
            assert_alike(view, game := view.sample_game(seed))
            assert game.legal_moves() == view.legal_moves()
            later = play_randomly(game, rng, moves=8).view(seed % 3)
            assert_alike(later, later.sample_game(seed))

    def test_what_a_seat_lacks(self):
        view = position("uno", hand="r5", top="r1", opponents=[9, 9], lacks={1: ["green", "5"]})
        lacked = {card for card in view.rules.all_cards() if "green" in card or card[-2:] == "-5"}
        assert not cards_of(view, 1) & lacked
        assert cards_of(view, 2) & lacked

    def test_a_challenge_goes_by_the_sampled_hand(self):
        typed = {"top": "draw4:red", "pending": 4, "covered": "yellow"}
        view, outcomes = position("uno-classic", hand="r5 g3", opponents=[2], **typed), set()
        for game in map(view.sample_game, range(20)):
            bluffed = "yellow" in " ".join(game.hand(1))
            outcomes.add((bluffed, game.play("challenge").victim))
        assert outcomes == {(True, 1), (False, 0)}

    def test_unknown_discards_are_dealt_too(self):
        view = position(hand="4D 9C", top="4C", opponents=[3], stock=2)
        games = [view.sample_game(seed) for seed in range(5)]
        assert {(game.stock_size, len(game.discards)) for game in games} == {(2, 45)}
        assert len({tuple(game.discards) for game in games}) == 5
