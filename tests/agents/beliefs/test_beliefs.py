"""Sampled hands fit all that a seat has seen, and come as often as Bayes' rule says."""

import random
from collections import Counter

import numpy as np
import pytest
from helpers import random_move, random_rules, stacked

from wildsuit import Game, load_agent, position, sample_hands
from wildsuit.agents.beliefs import beliefs, habits
from wildsuit.agents.beliefs.beliefs import Beliefs
from wildsuit.envs.games.real_table import RealTable
from wildsuit.envs.rules.rulebook import cards_in


def copies(view, seat, wanted, worlds=400):
    """In each world, how many of the seat's cards pass the test."""
    columns = [wanted(card) for card in view.rules.deck.cards]
    return sample_hands(view, worlds)[:, seat, : len(columns)][:, columns].sum(axis=1)


def in_suit(suit):
    return lambda card: card.suit == suit and not card.wild


def without_past(game):
    twin = game.copy()
    twin.table.record[0]["log"]["size"] = 0
    return twin


@pytest.mark.parametrize("has_past", [True, False])
def test_worlds_agree_with_the_view_under_any_rules_and_after_reshuffles(has_past):
    rng, after_reshuffles = random.Random(0), 0
    for seed in range(50):
        game = Game(random_rules(rng), seed=seed)
        deck = game.rules.deck
        while not game.over and game.move_count < 120:
            if game.move_count % 7 == 0:
                view = (game if has_past else without_past(game)).view(game.to_move)
                after_reshuffles += bool(game.reshuffles)
                for table in Beliefs(view, seed).worlds(2)[:, None]:
                    world = Game.from_table(game.rules, game.table._replace(record=table))
                    seen, hands = (
                        world.view(view.seat),
                        [world.hand(s) for s in range(view.players)],
                    )
                    assert (seen.hand, seen.legal_moves()) == (view.hand, view.legal_moves())
                    assert [len(hand) for hand in hands] == view.hand_sizes
                    for known, hand in zip(view.known_cards, hands, strict=True):
                        assert Counter(known) <= Counter(hand)
                    stock = table[0]["secrets"]["stock"][: view.stock_size]
                    stock = [deck.cards[card].name for card in stock]
                    everything = Counter(sum(hands, stock + view.discards))
                    assert everything == Counter(game.rules.all_cards())
                    if game.reshuffles and has_past:
                        assert Counter(stock) <= Counter(game.reshuffles[-1])
            game.play(random_move(game, rng, miscalls=0.05))
    assert after_reshuffles > 25


def test_any_seat_has_beliefs_at_any_time_and_no_hidden_card_sways_them():
    rng = random.Random(2)
    for seed in range(25):
        game = Game(random_rules(rng), seed=seed)
        while not game.over and game.move_count < 3 * seed:
            game.play(random_move(game, rng))
        view = game.view(seat := seed % game.players)
        hands = sample_hands(view, 5, seed)
        assert hands.shape == (5, game.players, 54)
        assert (hands.sum(axis=2) == view.hand_sizes).all()
        own = [game.rules.deck.cards[card].name for card in np.repeat(range(54), hands[0, seat])]
        assert sorted(own) == sorted(view.hand)
        assert (sample_hands(view.sample_game(seed).view(seat), 5, seed) == hands).all()


@pytest.mark.parametrize(
    "rules", [{"draw_freely": True, "hand_size": 4}, {"game": "uno-party", "players": 3}]
)
def test_the_chain_agrees_with_uniform_deals_that_are_weighted_by_their_likelihood(
    rules, monkeypatch
):
    for style in habits.STYLES:
        monkeypatch.setitem(habits.STYLES, style, style == "simple")
    game, bot = Game(seed=4, **rules), load_agent("simple", seed=0)
    while game.move_count < 9:
        game.play(bot.choose(game.view(game.to_move)))
    view, deck = game.view(0), game.rules.deck

    def suits(table):
        hand = [deck.card(card) for card in cards_in(deck, table["hands"][1])]
        return [sum(map(in_suit(suit), hand)) for suit in deck.suits]

    def likelihood(state):
        return state._chain[0]["likelihood"][: len(state._evidence[3])].prod()

    walk = Beliefs(view, 0)
    visited, met = zip(
        *((suits(walk.worlds(1)[0]), likelihood(walk)) for _ in range(3000)), strict=True
    )
    by_chain = np.mean(visited, axis=0)
    monkeypatch.setattr(beliefs, "_BURN_IN", 0)
    counts, weights = [], []
    for key in range(3000):
        uniform = Beliefs(view, key)
        counts.append(suits(uniform.worlds(1, sweeps=0)[0]))
        weights.append(likelihood(uniform))
    assert np.abs(np.mean(counts, axis=0) - by_chain).max() > 0.25  # The moves tell something.
    assert np.average(counts, 0, weights) == pytest.approx(by_chain, abs=0.1)
    # The suits hardly show a chain that is too lax or too strict. How likely its deals are does.
    assert np.average(np.log(weights), 0, weights) == pytest.approx(np.log(met).mean(), abs=0.15)


def test_a_player_who_had_to_draw_holds_at_most_that_one_matching_card():
    game = stacked("crazy-eights", ["5H 6H 7H 9H", "3C 4C 6D 7D"], "KH", "9S")
    game.play("5H"), game.play("draw")
    for each in game, without_past(game):
        matching = copies(each.view(0), 1, lambda card: card.suit == "H" or card.rank in "58")
        assert set(matching) == {0, 1}


def test_a_named_suit_is_likelier_in_its_namers_hand():
    game = stacked("crazy-eights", ["8S 3D 4D", "3C 4S 6H"], "KH")
    game.play("8S:D")
    typed = position(hand="3C 4S 6H", top="8S:D", opponents=2, covered="H")
    for view, seat in (game.view(1), 0), (typed, 1):
        diamonds, clubs, hearts = (copies(view, seat, in_suit(suit)).mean() for suit in "DCH")
        assert diamonds > 2 * clubs > 4 * hearts


def test_a_first_draw_4_is_seldom_taken_for_a_bluff():
    """By chance alone, six cards would have a red one four times in five."""
    facts = {"hand": "b1 b2 y3 y4 g5 g6 g7", "top": "draw4:blue", "opponents": 6}
    view = position("uno-official", **facts, pending=4, covered="red")
    assert (copies(view, 1, in_suit("red")) > 0).mean() < 0.3


def test_a_declined_jump_in_tells_against_the_twin():
    chances = []
    for jump_in in False, True:
        game = stacked("uno", ["r5 g1 g2 g3", "r7 b1 b2 y4"], "r4", jump_in=jump_in)
        game.play("r5")
        chances.append(copies(game.view(0), 1, lambda card: card.name == "red-5", 4000).mean())
    assert chances[1] < 0.7 * chances[0]


def test_a_real_table_has_beliefs_when_somebody_drew_against_the_rules():
    table = RealTable(position(hand="4D 9D KH", top="4C", opponents=2, play_drawn="never"))
    # Two diamonds come from a hand that had none, and has drawn one card since.
    for move in "4D", "draw", "9D", "3D", "draw":
        table.play(move)
    table.got("2S")
    table.play("5D")
    assert sample_hands(table.view, 10).sum(axis=2).tolist() == [table.view.hand_sizes] * 10


@pytest.mark.parametrize(
    ("view", "worlds", "cause"), [(Game(), 5, "takes a view"), (Game().view(0), 0, "worlds")]
)
def test_bad_arguments_are_refused(view, worlds, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        sample_hands(view, worlds)
