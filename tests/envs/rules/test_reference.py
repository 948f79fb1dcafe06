"""The engine against two other implementations: our plain-Python one, and OpenSpiel's."""

import random
from collections import Counter

import pytest
from helpers import random_move, random_rules
from reference import Reference

from wildsuit import Game, make_rules


def test_the_engine_agrees_with_the_reference_under_random_rules():
    rng, met = random.Random(0), Counter()
    for seed in range(300):
        rules = random_rules(rng)
        game = Game(rules, seed=seed)
        reference = Reference(rules.as_dict(), game.dealt)
        while not game.over:
            assert game.to_move == reference.mover, rules
            assert set(game.legal_moves()) == reference.legal_moves(), rules
            turn = game.play(random_move(game, rng, miscalls=0.03))
            reference.next_shuffle = game.reshuffles[-1] if turn.reshuffled else None
            reference.play(turn.text)
            for seat, hand in enumerate(reference.hands):
                assert sorted(game.hand(seat)) == sorted(hand), rules
            assert (game.top, game.suit) == (reference.pile[-1], reference.suit), rules
            assert (game.stock_size, game.over) == (len(reference.stock), reference.over), rules
            met.update({game.phase: 1, "reshuffle": turn.reshuffled, "fine": turn.fined})
        assert (game.winner, game.points) == (reference.winner, reference.points), rules
    rare = ("drew", "stack", "challenge", "blocked", "out-of-moves", "reshuffle", "fine")
    assert all(met[event] >= 5 for event in rare), met


SPIEL_CARDS = [rank + suit for rank in [*map(str, range(2, 11)), *"JQKA"] for suit in "CDHS"]
SPIEL_DRAW, SPIEL_PASS, SPIEL_FIRST_SUIT = 52, 53, 54


def moves_for(action):
    """Our moves that begin with this action of OpenSpiel's."""
    if action in (SPIEL_DRAW, SPIEL_PASS):
        return ["draw" if action == SPIEL_DRAW else "pass"]
    card = SPIEL_CARDS[action]
    return [f"{card}:{suit}" for suit in "CDHS"] if card[0] == "8" else [card]


def play_in_openspiel(state, players, hand_size, rng):
    """A random game: its deck in our order, and (our seat, legal moves, move) for each decision."""
    state.apply_action(len(SPIEL_CARDS) + players - 1)  # The last seat deals, so seat 0 starts.
    cards, decisions = [], []
    while not state.is_terminal():
        seat, legal = state.current_player(), state.legal_actions()
        action = rng.choice(legal)
        if state.is_chance_node():
            refused = len(cards) == players * hand_size and SPIEL_CARDS[action][0] == "8"
            cards += [] if refused else [SPIEL_CARDS[action]]
        elif action >= SPIEL_FIRST_SUIT:
            decisions[-1][2] = decisions[-1][2][:-1] + "CDHS"[action - SPIEL_FIRST_SUIT]
        else:
            decisions.append([seat, {m for a in legal for m in moves_for(a)}, moves_for(action)[0]])
        state.apply_action(action)
    hands = [
        card for seat in range(players) for card in cards[seat : players * hand_size : players]
    ]
    unused = [card for card in SPIEL_CARDS if card not in cards]
    return hands + cards[len(hands) :] + unused, decisions


@pytest.mark.extras("pyspiel")
@pytest.mark.parametrize(("players", "games"), [(2, 334), (3, 333), (5, 333)])
def test_openspiel_games_replay_under_the_classic_preset(players, games):
    import pyspiel

    spiel = pyspiel.load_game("crazy_eights", {"players": players})
    rules, rng = make_rules("crazy-eights-classic", players=players), random.Random(players)
    replayed = offered = 0
    for _ in range(games):
        deck, decisions = play_in_openspiel(
            spiel.new_initial_state(), players, rules.hand_size, rng
        )
        game = Game(rules, deck=deck, seed=0)
        for seat, legal, move in decisions:
            if game.phase == "blocked":  # OpenSpiel gives one more turn, which need not be a pass.
                break
            assert (game.to_move, set(game.legal_moves())) == (seat, legal)
            game.play(move)
        assert game.over
        replayed, offered = replayed + game.move_count, offered + len(decisions)
    assert replayed > 0.9 * offered
