"""The engine against two other implementations: our plain-Python one, and OpenSpiel's."""

import random
from collections import Counter

import pytest
from helpers import random_move, random_rules
from reference import Reference, ReferenceMatch

from wildsuit import Game, Match, make_rules

FACTS = ("phase", "top", "suit", "covered_suit", "direction", "winner")
PHASES = "turn drew stack challenge swap set jump-in went-out blocked out-of-moves".split()
# Short hands full of twins, in which the rules that seldom meet do so often.
CROWDED = {"players": 4, "hand_size": 2, "suits": "red blue", "decks": 2, "jump_in": True}
CROWDED_MIXES = [
    {"ranks": "1 reverse draw2 draw4", "max_moves": 6},
    {"ranks": "7 skip draw2 draw4", "max_moves": 12, "stacking": "any", "seven_zero": True},
    {"ranks": "0 7 draw4", "max_moves": 12, "uno_call": True, "seven_zero": True},
]


def assert_alike(game, reference):
    engine = {name: getattr(game, name) for name in FACTS} | {
        "legal": set(game.legal_moves()),
        "to_move": game.to_move,
        "hands": [sorted(game.hand(seat)) for seat in range(game.players)],
        "counts": (game.stock_size, game.move_count, game.pending_penalty),
        "exposed": set(game.exposed),
    }
    expected = {name: getattr(reference, name) for name in FACTS} | {
        "legal": reference.legal_moves(),
        "to_move": None if reference.over else reference.mover,
        "hands": [sorted(hand) for hand in reference.hands],
        "counts": (len(reference.stock), reference.moves, reference.owed),
        "exposed": reference.exposed,
    }
    viewer = game.move_count % game.players
    engine["known"] = [Counter(cards) for cards in game.view(viewer).known_cards]
    expected["known"] = [of_hand[viewer] for of_hand in reference.known]
    assert engine == expected, (game.rules, game.history[-3:])


def events_of(turn, before, game):
    """Whether each thing that seldom happens did, in this turn from this position."""
    laid = turn.move.partition(":")[0] in game.rules.deck.card_number
    return {
        game.phase: True,
        "reshuffle": turn.reshuffled,
        "fine": turn.fined > 0,
        "declined offer": turn.declined,
        "rotation": turn.rotated,
        "chosen swap": turn.phase == "swap" and turn.move != "catch",
        "swap of two": bool(turn.swapped) and game.players == 2,
        "swap with a false call": turn.phase == "swap" and turn.miscalled,
        "catch": turn.move == "catch",
        "catch before an answer": turn.move == "catch" and turn.phase != "turn",
        "catch of two": turn.move == "catch" and len(turn.victims) > 1,
        "several skips": len(turn.skips) > 1,
        "set with a penalty": turn.phase == "set" and laid and before["owed"] > 0,
        "jump on a penalty": turn.phase == "jump-in" and laid and before["owed"] > 0,
        "out on an offer": turn.phase in ("set", "jump-in") and game.phase == "went-out",
        "stack challenged": turn.move == "challenge" and before["owed"] > 4,
        "card on no suit": laid and before["suit"] is None,
        "last card barred": turn.move == "draw" and before["barred"],
        "team wins unfinished": len(game.winners) == 2 and game.phase != "went-out",
    }


def play_beside_the_reference(game, rng, met):
    reference = Reference(game.rules.as_dict(), game.dealt, game.leader)
    opening = game.opening
    met["start reverse"] += opening.reversed
    met["start skip"] += bool(opening.skips)
    met["start penalty"] += opening.dealt > 0
    met["start stack"] += opening.pending > 0
    assert_alike(game, reference)
    while not game.over:
        first, *others = reference.hands[reference.mover]
        barred = not others and reference.matches(first) and not reference.may_be_last(first)
        before = {"owed": reference.owed, "suit": reference.suit, "barred": barred}
        turn = game.play(random_move(game, rng, 0.8 if game.rules.uno_call == "caught" else 0.1))
        reference.next_shuffle = game.reshuffles[-1] if turn.reshuffled else None
        reference.play(turn.text)
        assert_alike(game, reference)
        met.update(events_of(turn, before, game))
    assert game.points == reference.points, game.rules
    assert game.rewards(for_wins=True) == pytest.approx(reference.rewards_for_wins()), game.rules
    return reference


def test_the_engine_agrees_with_the_reference_under_random_rules():
    rng, met = random.Random(0), Counter()
    for seed in range(250):
        rules = random_rules(rng)
        rules = make_rules(rules, max_moves=min(rules.max_moves, 80))
        play_beside_the_reference(Game(rules, seed=seed, leader=seed % rules.players), rng, met)
    for mix in CROWDED_MIXES:
        rules = make_rules("uno-official", **CROWDED, **mix)
        for seed in range(120):
            play_beside_the_reference(Game(rules, seed=seed), rng, met)
    assert met.keys() >= {*PHASES}
    assert min(met.values()) >= 3, met


def test_matches_agree_with_the_reference():
    rng, met = random.Random(1), Counter()
    for seed in range(50):
        rules, lead = random_rules(rng), rng.choice(["first", "rotate", "winner"])
        teams = rules.players in (4, 6, 8, 10)
        rules = make_rules(rules, max_moves=rng.choice([1, 20]), lead=lead, teams=teams)
        match = Match(rules, target=rng.choice([1, 100, 200]), seed=seed)
        reference = ReferenceMatch(rules.players, match.target)
        while True:
            assert (match.game.leader, match.game.tally) == (reference.leader, reference.tally)
            reference.add(play_beside_the_reference(match.game, rng, Counter()))
            assert (match.tally, match.over) == (reference.tally, reference.over), rules
            if match.over:
                break
            match.next_game()
            met.update([rules.lead, f"teams={rules.teams}"])
        assert set(match.winners) == reference.winners, rules
    assert all(met[each] >= 3 for each in ("first", "rotate", "winner", "teams=True")), met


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
