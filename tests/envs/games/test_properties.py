"""What holds in every game, checked over seeded random games and mixes of rules."""

import itertools
import random
from collections import Counter

import gymnasium
import numpy as np
import pytest
from helpers import play_randomly, random_actions, random_move, random_rules, scrambled

from wildsuit import Game, load_agent, observation_slices


def positions(games, seed):
    """Every position of this many random games, each under rules of its own."""
    rng = random.Random(seed)
    for number in range(games):
        game = Game(random_rules(rng), seed=number)
        yield game
        while not game.over and game.move_count < 150:
            game.play(random_move(game, rng, miscalls=0.03))
            yield game


def test_cards_are_conserved():
    for game in positions(60, seed=1):
        hands = [game.hand(seat) for seat in range(game.players)]
        stock = game._names(game._stock[: game.stock_size])
        found = Counter(card for pile in (*hands, game.discards, stock) for card in pile)
        assert found == Counter(game.rules.all_cards()), game.rules
        assert game.hand_sizes == [len(hand) for hand in hands]


def test_points_and_rewards_sum_to_zero_and_only_the_winners_gain():
    rng, paid = random.Random(2), 0
    for seed in range(80):
        game = play_randomly(Game(random_rules(rng), seed=seed), rng)
        for scores in (game.points, game.rewards(for_wins=False), game.rewards(for_wins=True)):
            assert sum(scores) == pytest.approx(0, abs=1e-9)
            assert all(score <= 0 for seat, score in enumerate(scores) if seat not in game.winners)
        paid += any(game.points)
    assert paid > 40


def test_what_a_seat_cannot_see_changes_nothing_that_it_is_given():
    rng, changed, logs = random.Random(3), 0, 0
    for game in itertools.islice(positions(60, seed=3), 0, None, 3):
        seat = rng.choice([game.to_move or 0, rng.randrange(game.players)])
        twin = scrambled(game, seat, rng)
        view, other = game.view(seat), twin.view(seat)
        assert view.record.tobytes() == other.record.tobytes(), game.rules
        for kind in ("v0", "summary", "compact", "history"):
            np.testing.assert_equal(view.observation(kind), other.observation(kind))
        assert view.history == other.history
        assert view.information_state() == other.information_state()
        logs += not np.array_equal(game.table.events, twin.table.events)
        changed += game.hand(seat - 1 if seat else 1) != twin.hand(seat - 1 if seat else 1)
    assert changed > 1000 and logs > 1000


@pytest.mark.parametrize("call", ["auto", "manual"])
def test_the_mask_is_the_legal_moves_and_the_observation_is_the_views(call):
    rng, actions = random.Random(4), np.random.default_rng(4)
    for seed in range(40):
        rules = random_rules(rng)
        env = gymnasium.make("wildsuit/Uno-v1", game=rules, call=call, illegal="raise").unwrapped
        observation, info = env.reset(seed=seed)
        for _ in range(40):
            view, mask = env.batch.view(0), info["action_mask"]
            legal = {rules.deck.moves[action].name for action in view.legal_actions()}
            if call == "manual" and rules.uno_call:
                legal |= {f"{move} uno" for move in legal}
            assert {env.action_names[n] for n in np.flatnonzero(mask)} == (legal or {"pass"})
            assert np.array_equal(mask, env.action_masks())
            assert view.over or np.array_equal(observation, view.observation())
            assert observation in env.observation_space
            observation, _, terminated, truncated, info = env.step(random_actions(mask, actions))
            if terminated or truncated:
                assert observation in env.observation_space
                observation, info = env.reset()


@pytest.mark.parametrize("name", ["crazy-eights", "uno"])
def test_what_the_observation_says_an_opponent_lacks_is_true(name):
    """`simple` never holds a playable card back, so each presumption about it has to be right."""
    agent, slices, told = load_agent("simple", name, seed=0), observation_slices(), 0
    for seed in range(40):
        game = Game(name, seed=seed)
        deck = game.rules.deck
        while not game.over:
            seen, cards = game.view(0).observation(), [deck.card(c) for c in game.hand(1)]
            plain = [card for card in cards if not card.wild]
            most = {
                "lacks_suit": [sum(card.suit == suit for card in plain) for suit in deck.suits],
                "lacks_rank": [
                    sum(card.rank == rank for card in plain) for rank in deck.ranks[:13]
                ],
                "lacks_wild": [len(cards) - len(plain)],
            }
            for part, held in most.items():
                ruled_out = seen[slices[f"opponent1.{part}"]] * 8
                assert (ruled_out + held <= len(cards)).all(), (seed, game.move_count, part)
                told += ruled_out.any()
            game.play(agent.choose(game.view(game.to_move)))
    assert told > 500
